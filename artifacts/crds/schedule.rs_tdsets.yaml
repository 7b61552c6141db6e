---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: tdsets.schedule.rs
spec:
  group: schedule.rs
  names:
    kind: TDSet
    listKind: TDSetList
    plural: tdsets
    shortNames:
    - tds
    singular: tdset
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.target
      name: Target
      type: string
    - jsonPath: .status.desiredReplicas
      name: Desired
      type: integer
    - jsonPath: .status.readyReplicas
      name: Ready
      type: integer
    - jsonPath: .status.activeRule
      name: Rule
      type: string
    - jsonPath: .status.nextChangeTime
      name: Next Change
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Status
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: TDSet sets the number of a workload's replicas by the time of
          day.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: What to scale, and the schedule to scale it by.
            properties:
              container:
                description: The container to run. The TDSet owns a Deployment of
                  its own name that runs it.
                properties:
                  args:
                    description: Arguments for the image's entrypoint.
                    items:
                      type: string
                    maxItems: 256
                    type: array
                    x-kubernetes-list-type: atomic
                  env:
                    description: Environment variables, as in a Pod.
                    items:
                      description: EnvVar is an environment variable.
                      properties:
                        name:
                          description: The variable's name.
                          maxLength: 253
                          type: string
                          x-kubernetes-validations:
                          - message: write a name of printable ASCII characters other
                              than =, such as LOG_LEVEL
                            rule: self.matches('^[ -<>-~]+$')
                        value:
                          description: The variable's value. $(OTHER) stands for a
                            variable defined before it.
                          type: string
                        valueFrom:
                          description: Where the value comes from instead.
                          properties:
                            configMapKeyRef:
                              description: A key of a ConfigMap in the same namespace.
                              properties:
                                key:
                                  description: |-
                                    The key to select from the ConfigMap's Data field.
                                    Keys in the BinaryData field are not currently propagated to container env vars.
                                  type: string
                                name:
                                  default: ""
                                  description: |-
                                    Name of the referent.
                                    This field is effectively required, but due to backwards compatibility is
                                    allowed to be empty. Instances of this type with an empty value here are
                                    almost certainly wrong.
                                    More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                  type: string
                                optional:
                                  description: Specify whether the ConfigMap or its
                                    key must be defined
                                  type: boolean
                              required:
                              - key
                              type: object
                              x-kubernetes-map-type: atomic
                            fieldRef:
                              description: A field of the pod, such as metadata.name
                                or status.podIP.
                              properties:
                                apiVersion:
                                  description: Version of the schema the FieldPath
                                    is written in terms of, defaults to "v1".
                                  type: string
                                fieldPath:
                                  description: Path of the field to select in the
                                    specified API version.
                                  type: string
                              required:
                              - fieldPath
                              type: object
                              x-kubernetes-map-type: atomic
                            resourceFieldRef:
                              description: A request or limit of a container.
                              properties:
                                containerName:
                                  description: The container in question; this one
                                    when absent.
                                  type: string
                                divisor:
                                  description: The unit in which to give the value,
                                    such as 1Mi. 1 when absent.
                                  maxLength: 32
                                  pattern: ^[+]?([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9][0-9]?)?$
                                  x-kubernetes-int-or-string: true
                                  x-kubernetes-validations:
                                  - message: write an amount such as 2, 500m, "0.5"
                                      or 64Mi
                                    rule: 'type(self) in [int] ? self >= 0 : size(self)
                                      > 0 && !(self.charAt(size(self) - 1) in [''B'',
                                      ''b''])'
                                resource:
                                  description: The request or limit, such as limits.cpu
                                    or requests.memory.
                                  type: string
                              required:
                              - resource
                              type: object
                            secretKeyRef:
                              description: A key of a Secret in the same namespace.
                              properties:
                                key:
                                  description: The key of the secret to select from.  Must
                                    be a valid secret key.
                                  type: string
                                name:
                                  default: ""
                                  description: |-
                                    Name of the referent.
                                    This field is effectively required, but due to backwards compatibility is
                                    allowed to be empty. Instances of this type with an empty value here are
                                    almost certainly wrong.
                                    More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                  type: string
                                optional:
                                  description: Specify whether the Secret or its key
                                    must be defined
                                  type: boolean
                              required:
                              - key
                              type: object
                              x-kubernetes-map-type: atomic
                          type: object
                          x-kubernetes-validations:
                          - message: write exactly one of configMapKeyRef, secretKeyRef,
                              fieldRef and resourceFieldRef
                            rule: '[has(self.configMapKeyRef), has(self.secretKeyRef),
                              has(self.fieldRef), has(self.resourceFieldRef)].exists_one(given,
                              given)'
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - message: write either value or valueFrom, not both
                        rule: '!has(self.valueFrom) || !has(self.value) || size(self.value)
                          == 0'
                    maxItems: 256
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  image:
                    description: The image to run, such as nginx:1.29.
                    maxLength: 1024
                    type: string
                    x-kubernetes-validations:
                    - message: write an image name without spaces, such as nginx:1.29
                      rule: self.matches('^[^[:space:]]+$')
                  port:
                    description: The TCP port on which the container listens.
                    format: int64
                    maximum: 65535
                    minimum: 1
                    type: integer
                  resources:
                    description: The container's requests and limits, as in a Pod.
                    properties:
                      limits:
                        additionalProperties:
                          description: Quantity is an amount such as 2, 500m, "0.5"
                            or 64Mi.
                          maxLength: 32
                          pattern: ^[+]?([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9][0-9]?)?$
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                          - message: write an amount such as 2, 500m, "0.5" or 64Mi
                            rule: 'type(self) in [int] ? self >= 0 : size(self) >
                              0 && !(self.charAt(size(self) - 1) in [''B'', ''b''])'
                        description: The most that the container may use.
                        maxProperties: 32
                        type: object
                      requests:
                        additionalProperties:
                          description: Quantity is an amount such as 2, 500m, "0.5"
                            or 64Mi.
                          maxLength: 32
                          pattern: ^[+]?([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9][0-9]?)?$
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                          - message: write an amount such as 2, 500m, "0.5" or 64Mi
                            rule: 'type(self) in [int] ? self >= 0 : size(self) >
                              0 && !(self.charAt(size(self) - 1) in [''B'', ''b''])'
                        description: 'What the container is guaranteed, such as cpu:
                          100m or memory: 64Mi.'
                        maxProperties: 32
                        type: object
                    type: object
                required:
                - image
                - port
                type: object
              defaultReplica:
                description: The count when no other rule applies. 0 is allowed. When
                  absent, the workload has its own size then.
                format: int64
                maximum: 100000
                minimum: 0
                type: integer
              exceptions:
                description: Counts for certain dates or times. The first one that
                  covers the instant decides, before any window.
                items:
                  description: Exception is a count for certain dates or times. It
                    beats every window.
                  properties:
                    calendar:
                      description: The name of a Calendar whose dates this exception
                        covers, in place of from and to.
                      maxLength: 253
                      minLength: 1
                      type: string
                    from:
                      description: |-
                        The start: a day such as 2027-12-24, a day of every year such as 12-24, a local time such as
                        2027-11-26T06:00, or an instant such as 2027-11-26T06:00:00Z.
                      maxLength: 40
                      type: string
                      x-kubernetes-validations:
                      - message: write a date that exists, as 2027-12-24, 12-24 (every
                          year), 2027-11-26T06:00 or 2027-11-26T06:00:00Z
                        rule: self.matches(r'^(\d{4}-)?(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])$|^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])[T
                          ]([01]\d|2[0-3]):[0-5]\d(:[0-5]\d([.]\d+)?)?(Z|[+-]\d\d:\d\d)?$')
                          && !self.matches(r'(^|-)(02-3|(04|06|09|11)-31)')
                    maxReplica:
                      description: The maxReplicas of the workload's HPA while this
                        rule decides. Its own when absent.
                      format: int64
                      maximum: 100000
                      minimum: 0
                      type: integer
                    minReplica:
                      description: Run the workload's own size but at least this many,
                        in place of replica. An own size of 0 stays. Not with container.
                      format: int64
                      maximum: 100000
                      minimum: 1
                      type: integer
                    name:
                      description: A name for people to read. An exception's is shown
                        in status.activeRule and in Events.
                      maxLength: 63
                      type: string
                    percent:
                      description: Run this share of the workload's own size, rounded
                        up, in place of replica. With an HPA, of both its bounds.
                        Not with container.
                      format: int32
                      maximum: 1000
                      minimum: 1
                      type: integer
                    release:
                      description: Give the workload its own size back and leave it
                        alone, in place of replica. Not with container.
                      type: boolean
                    replica:
                      description: How many pods run while this rule decides. With
                        an HPA, its minReplicas.
                      format: int64
                      maximum: 100000
                      minimum: 0
                      type: integer
                    to:
                      description: |-
                        The end, in the same form as from. A day is included, and is from's day when absent.
                        A time is excluded, and is required.
                      maxLength: 40
                      type: string
                      x-kubernetes-validations:
                      - message: write a date that exists, as 2027-12-24, 12-24 (every
                          year), 2027-11-26T06:00 or 2027-11-26T06:00:00Z
                        rule: self.matches(r'^(\d{4}-)?(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])$|^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])[T
                          ]([01]\d|2[0-3]):[0-5]\d(:[0-5]\d([.]\d+)?)?(Z|[+-]\d\d:\d\d)?$')
                          && !self.matches(r'(^|-)(02-3|(04|06|09|11)-31)')
                  type: object
                  x-kubernetes-validations:
                  - message: 'write either from, as in from: 2027-12-24, or calendar'
                    rule: has(self.from) != has(self.calendar)
                  - message: 'say either how many pods run, as in replica: 3, or release:
                      true, or one of percent and minReplica'
                    rule: '[has(self.replica), has(self.release) && self.release,
                      has(self.percent), has(self.minReplica)].exists_one(given, given)'
                  - message: write maxReplica beside replica or minReplica, and no
                      lower than it
                    rule: '!has(self.maxReplica) || has(self.replica) && self.maxReplica
                      >= self.replica || has(self.minReplica) && self.maxReplica >=
                      self.minReplica'
                  - message: a from with a time of day needs a to
                    rule: '!has(self.from) || size(self.from) <= 10 || has(self.to)'
                  - message: write from and to in the same form
                    rule: '!has(self.to) || has(self.from) && (size(self.from) > 10
                      ? size(self.to) > 10 : size(self.to) == size(self.from))'
                  - message: 'to is before from: write the earlier date first'
                    rule: '!has(self.to) || !has(self.from) || size(self.from) !=
                      10 || size(self.to) != 10 || self.from <= self.to'
                maxItems: 200
                type: array
                x-kubernetes-list-type: atomic
              gracePeriod:
                description: How long after its creation, or a change of its pod template,
                  a workload is not held below its own size, such as 15m. Up to 24h.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: write a duration of up to 24h, such as 15m
                  rule: self.matches(r'^(\d{1,5}([.]\d+)?[hms]){1,3}$') && duration(self)
                    <= duration('24h')
              intervalMint:
                description: The most minutes that the TDSet goes unchecked; a day
                  when absent. A change of count never waits for it.
                format: int32
                maximum: 1440
                minimum: 1
                type: integer
              kinds:
                description: |-
                  The kinds that selector looks through; Deployment and StatefulSet when absent. "*" adds CronJob, Rollout.argoproj.io,
                  CronWorkflow.argoproj.io, ScaledObject.keda.sh, ScaledJob.keda.sh, Cluster.postgresql.cnpg.io, VirtualMachine.kubevirt.io,
                  Prometheus.monitoring.coreos.com, Alertmanager.monitoring.coreos.com, postgresql.acid.zalan.do and those in the
                  controller's configuration file, if the cluster has them. Any kind with a scale subresource can be named too.
                items:
                  maxLength: 317
                  type: string
                  x-kubernetes-validations:
                  - message: write a kind such as CronJob, a kind and its group such
                      as Rollout.argoproj.io, or "*"
                    rule: self.matches(r'^([*]|[A-Za-z][A-Za-z0-9-]*([.][a-z0-9-]+)*)$')
                maxItems: 50
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              leadTime:
                description: How long before a rise the pods start, such as 5m. Up
                  to 24h.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: write a duration of up to 24h, such as 5m
                  rule: self.matches(r'^(\d{1,5}([.]\d+)?[hms]){1,3}$') && duration(self)
                    <= duration('24h')
              override:
                description: A count that beats the whole schedule until a given instant.
                  kubectl tdset override sets it.
                properties:
                  maxReplica:
                    description: The maxReplicas of the workload's HPA while this
                      rule decides. Its own when absent.
                    format: int64
                    maximum: 100000
                    minimum: 0
                    type: integer
                  minReplica:
                    description: Run the workload's own size but at least this many,
                      in place of replica. An own size of 0 stays. Not with container.
                    format: int64
                    maximum: 100000
                    minimum: 1
                    type: integer
                  percent:
                    description: Run this share of the workload's own size, rounded
                      up, in place of replica. With an HPA, of both its bounds. Not
                      with container.
                    format: int32
                    maximum: 1000
                    minimum: 1
                    type: integer
                  release:
                    description: Give the workload its own size back and leave it
                      alone, in place of replica. Not with container.
                    type: boolean
                  replica:
                    description: How many pods run while this rule decides. With an
                      HPA, its minReplicas.
                    format: int64
                    maximum: 100000
                    minimum: 0
                    type: integer
                  until:
                    description: 'When the override ends: an instant such as 2027-11-26T18:00:00Z.'
                    maxLength: 40
                    type: string
                    x-kubernetes-validations:
                    - message: write an instant with its zone, such as 2027-11-26T18:00:00Z
                      rule: self.matches(r'^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])T([01]\d|2[0-3]):[0-5]\d:[0-5]\d([.]\d+)?(Z|[+-]\d\d:\d\d)$')
                        && !self.matches(r'-(02-3|(04|06|09|11)-31)')
                required:
                - until
                type: object
                x-kubernetes-validations:
                - message: 'say either how many pods run, as in replica: 3, or release:
                    true, or one of percent and minReplica'
                  rule: '[has(self.replica), has(self.release) && self.release, has(self.percent),
                    has(self.minReplica)].exists_one(given, given)'
                - message: write maxReplica beside replica or minReplica, and no lower
                    than it
                  rule: '!has(self.maxReplica) || has(self.replica) && self.maxReplica
                    >= self.replica || has(self.minReplica) && self.maxReplica >=
                    self.minReplica'
              ramp:
                description: Change the count in steps. A rise is complete at its
                  boundary, and a fall begins at it.
                properties:
                  every:
                    description: The time between steps, such as 1m. At least 10s.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: write a duration from 10s to 24h, such as 1m
                      rule: self.matches(r'^(\d{1,5}([.]\d+)?[hms]){1,3}$') && duration(self)
                        >= duration('10s') && duration(self) <= duration('24h')
                  step:
                    description: How many pods are added or removed at a time.
                    format: int32
                    maximum: 100000
                    minimum: 1
                    type: integer
                required:
                - every
                - step
                type: object
              readyTimeout:
                description: How long the pods of a workload that was raised or woken
                  may take to be ready, before the TDSet is Stalled. 10m when absent.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: write a duration of 1s to 24h, such as 10m
                  rule: self.matches(r'^(\d{1,5}([.]\d+)?[hms]){1,3}$') && duration(self)
                    >= duration('1s') && duration(self) <= duration('24h')
              scaleTargetRef:
                description: An existing workload in the same namespace, in place
                  of container. Its kind has a scale subresource, or is one of those
                  that kinds lists.
                properties:
                  apiVersion:
                    description: The object's apiVersion, such as apps/v1.
                    maxLength: 317
                    type: string
                    x-kubernetes-validations:
                    - message: write an apiVersion such as apps/v1
                      rule: self.matches('^([a-z0-9.-]+/)?[a-z0-9-]+$')
                  kind:
                    description: The object's kind, such as Deployment.
                    maxLength: 63
                    type: string
                    x-kubernetes-validations:
                    - message: write a kind such as Deployment
                      rule: self.matches('^[A-Za-z][A-Za-z0-9-]*$')
                  name:
                    description: The object's name.
                    maxLength: 253
                    type: string
                    x-kubernetes-validations:
                    - message: write the name of an object in the TDSet's namespace
                      rule: self.matches('^[^/%[:space:]]+$')
                required:
                - apiVersion
                - kind
                - name
                type: object
              schedulingConfig:
                description: Recurring windows of time, each with its count. The first
                  one that is open decides.
                items:
                  description: Window is a recurring stretch of local time with a
                    count. It belongs to the day on which it starts.
                  properties:
                    days:
                      description: |-
                        The days of the week on which the window opens: English names, short or long, in any letter case,
                        or ranges of them such as Mon-Fri or Fri-Mon. Every day when absent.
                      items:
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: write a day such as Mon or Monday, or a range such
                            as Mon-Fri
                          rule: self.matches('^(?i)(mon(day)?|tue(sday)?|wed(nesday)?|thu(rsday)?|fri(day)?|sat(urday)?|sun(day)?)(-(mon(day)?|tue(sday)?|wed(nesday)?|thu(rsday)?|fri(day)?|sat(urday)?|sun(day)?))?$')
                      maxItems: 14
                      type: array
                      x-kubernetes-list-type: atomic
                    daysOfMonth:
                      description: |-
                        The days of the month on which the window opens: 1 to 31, or -1 (the last) to -31.
                        With days, both must hold: days [Mon] and daysOfMonth 1 to 7 is the first Monday.
                      items:
                        format: int32
                        type: integer
                        x-kubernetes-validations:
                        - message: write 1 to 31, or -1 (the last day of the month)
                            to -31
                          rule: self != 0 && self >= -31 && self <= 31
                      maxItems: 62
                      type: array
                      x-kubernetes-list-type: atomic
                    endTime:
                      anyOf:
                      - type: integer
                      - type: string
                      description: |-
                        When the window shuts, in the same form. 0, 24 or absent is the coming midnight.
                        An end before the start is on the next day.
                      maxLength: 16
                      pattern: ^(([01]?[0-9]|2[0-3])(:[0-5][0-9])?|24(:00)?)$
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write an hour from 0 to 24, or a 24-hour time such
                          as "17:30"
                        rule: 'type(self) in [int] ? self >= 0 && self <= 24 : (size(self)
                          in [1, 2] || size(self) in [4, 5] && self.charAt(size(self)
                          - 3) in ['':''] && self.charAt(size(self) - 2) in [''0'',
                          ''1'', ''2'', ''3'', ''4'', ''5'']) && (size(self) in [1,
                          4] || self.charAt(0) in [''0'', ''1''] || self.charAt(0)
                          in [''2''] && self.charAt(1) in [''0'', ''1'', ''2'', ''3'',
                          ''4''])'
                    maxReplica:
                      description: The maxReplicas of the workload's HPA while this
                        rule decides. Its own when absent.
                      format: int64
                      maximum: 100000
                      minimum: 0
                      type: integer
                    minReplica:
                      description: Run the workload's own size but at least this many,
                        in place of replica. An own size of 0 stays. Not with container.
                      format: int64
                      maximum: 100000
                      minimum: 1
                      type: integer
                    name:
                      description: A name for the window, shown in status.activeRule
                        and in Events.
                      maxLength: 63
                      type: string
                    percent:
                      description: Run this share of the workload's own size, rounded
                        up, in place of replica. With an HPA, of both its bounds.
                        Not with container.
                      format: int32
                      maximum: 1000
                      minimum: 1
                      type: integer
                    release:
                      description: Give the workload its own size back and leave it
                        alone, in place of replica. Not with container.
                      type: boolean
                    replica:
                      description: How many pods run while this rule decides. With
                        an HPA, its minReplicas.
                      format: int64
                      maximum: 100000
                      minimum: 0
                      type: integer
                    startTime:
                      anyOf:
                      - type: integer
                      - type: string
                      description: 'When the window opens: an hour such as 9, or a
                        time such as "08:30". Midnight when absent.'
                      maxLength: 16
                      pattern: ^([01]?[0-9]|2[0-3])(:[0-5][0-9])?$
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write an hour from 0 to 23, or a 24-hour time such
                          as "08:30"
                        rule: 'type(self) in [int] ? self >= 0 && self <= 23 : (size(self)
                          in [1, 2] || size(self) in [4, 5] && self.charAt(size(self)
                          - 3) in ['':''] && self.charAt(size(self) - 2) in [''0'',
                          ''1'', ''2'', ''3'', ''4'', ''5'']) && (size(self) in [1,
                          4] || self.charAt(0) in [''0'', ''1''] || self.charAt(0)
                          in [''2''] && self.charAt(1) in [''0'', ''1'', ''2'', ''3''])'
                  type: object
                  x-kubernetes-validations:
                  - message: 'startTime equals endTime, which is ambiguous: for the
                      whole day write 0 to 24, or leave both out'
                    rule: '!has(self.endTime) || [[has(self.startTime) ? self.startTime
                      : dyn(0), self.endTime].map(t, type(t) == int ? dyn(string(int(t)))
                      : t).map(s, size(s) == 1 ? [''0'', s.charAt(0), ''0'', ''0'']
                      : size(s) == 2 ? [s.charAt(0), s.charAt(1), ''0'', ''0''] :
                      size(s) == 4 ? [''0'', s.charAt(0), s.charAt(2), s.charAt(3)]
                      : size(s) == 5 ? [s.charAt(0), s.charAt(1), s.charAt(3), s.charAt(4)]
                      : [string(size(s))])].all(p, !(p[0] in [p[1]]))'
                  - message: 'say either how many pods run, as in replica: 3, or release:
                      true, or one of percent and minReplica'
                    rule: '[has(self.replica), has(self.release) && self.release,
                      has(self.percent), has(self.minReplica)].exists_one(given, given)'
                  - message: write maxReplica beside replica or minReplica, and no
                      lower than it
                    rule: '!has(self.maxReplica) || has(self.replica) && self.maxReplica
                      >= self.replica || has(self.minReplica) && self.maxReplica >=
                      self.minReplica'
                maxItems: 200
                type: array
                x-kubernetes-list-type: atomic
              selector:
                description: |-
                  The workloads of the namespace to scale, in place of container; {} is all of them.
                  The count is then a cap: each runs the smaller of the count and its own size.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-validations:
                - message: write the operator In or NotIn with values, or Exists or
                    DoesNotExist without
                  rule: '!has(self.matchExpressions) || self.matchExpressions.all(e,
                    has(e.values) && size(e.values) > 0 ? e.operator in [''In'', ''NotIn'']
                    : e.operator in [''Exists'', ''DoesNotExist''])'
              service:
                description: A Service of the TDSet's name in front of the container.
                properties:
                  port:
                    description: The port that the Service offers and forwards to
                      the container's. 0 means no Service.
                    format: int64
                    maximum: 65535
                    minimum: 0
                    type: integer
                required:
                - port
                type: object
              stages:
                description: |-
                  The order in which selected workloads rise, and the reverse of that in which they fall.
                  Those in no stage come after these, and CronJobs and CronWorkflows last.
                items:
                  description: Stage is some of a selector's workloads. A workload
                    is in the first stage that it matches.
                  properties:
                    kinds:
                      description: The kinds of its workloads, written as in spec.kinds.
                        When absent, any but CronJob and CronWorkflow.
                      items:
                        maxLength: 317
                        type: string
                        x-kubernetes-validations:
                        - message: write a kind such as CronJob, a kind and its group
                            such as Rollout.argoproj.io, or "*"
                          rule: self.matches(r'^([*]|[A-Za-z][A-Za-z0-9-]*([.][a-z0-9-]+)*)$')
                      maxItems: 50
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: atomic
                    name:
                      description: The stage's name, shown in status and in Events.
                      maxLength: 63
                      minLength: 1
                      type: string
                      x-kubernetes-validations:
                      - message: 'that is the name of a stage which follows yours:
                          choose another'
                        rule: '!(self in [''other workloads'', ''CronJobs''])'
                    selector:
                      description: The labels of its workloads. Any when absent.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                    timeout:
                      description: How long other stages wait for this one to be ready,
                        or to have stopped. 5m when absent.
                      maxLength: 32
                      type: string
                      x-kubernetes-validations:
                      - message: write a duration of 1s to 24h, such as 5m
                        rule: self.matches(r'^(\d{1,5}([.]\d+)?[hms]){1,3}$') && duration(self)
                          >= duration('1s') && duration(self) <= duration('24h')
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: say which workloads are in the stage, with kinds, selector
                      or both
                    rule: has(self.kinds) || has(self.selector)
                maxItems: 10
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: give each stage a name of its own
                  rule: self.all(a, self.exists_one(b, a.name == b.name))
              suspend:
                description: Scale nothing, except for an override. Status stays current.
                type: boolean
              timeZone:
                description: The IANA time zone in which the schedule is read, such
                  as Europe/Berlin. UTC when absent.
                maxLength: 64
                type: string
            type: object
            x-kubernetes-validations:
            - message: say what to scale with exactly one of container, scaleTargetRef
                and selector
              rule: '[has(self.container), has(self.scaleTargetRef), has(self.selector)].exists_one(given,
                given)'
            - message: 'a TDSet cannot change between container, scaleTargetRef and
                selector: make a new one'
              rule: has(self.container) == has(oldSelf.container) && has(self.selector)
                == has(oldSelf.selector)
            - fieldPath: .service
              message: 'service goes with container only: remove it'
              rule: has(self.container) || !has(self.service) || self.service.port
                == 0
            - fieldPath: .defaultReplica
              message: 'ramp needs defaultReplica, the count to rise from: write for
                example defaultReplica: 1'
              reason: FieldValueRequired
              rule: '!has(self.ramp) || has(self.defaultReplica)'
            - fieldPath: .schedulingConfig
              message: 'release, percent and minReplica do not go with container or
                ramp: write replica instead'
              rule: '!(has(self.container) || has(self.ramp)) || !has(self.schedulingConfig)
                || self.schedulingConfig.all(r, !(has(r.release) && r.release || has(r.percent)
                || has(r.minReplica)))'
            - fieldPath: .exceptions
              message: 'release, percent and minReplica do not go with container or
                ramp: write replica instead'
              rule: '!(has(self.container) || has(self.ramp)) || !has(self.exceptions)
                || self.exceptions.all(r, !(has(r.release) && r.release || has(r.percent)
                || has(r.minReplica)))'
            - fieldPath: .override
              message: 'release, percent and minReplica do not go with container,
                which has no size of its own: write replica instead'
              rule: '!has(self.container) || !has(self.override) || !(has(self.override.release)
                && self.override.release || has(self.override.percent) || has(self.override.minReplica))'
            - fieldPath: .defaultReplica
              message: 'container needs defaultReplica, the count when no window is
                open: write for example defaultReplica: 1'
              reason: FieldValueRequired
              rule: '!has(self.container) || has(self.defaultReplica)'
            - fieldPath: .kinds
              message: 'kinds goes with selector only: remove it'
              rule: '!has(self.kinds) || has(self.selector)'
            - fieldPath: .stages
              message: 'stages goes with selector only: remove it'
              rule: '!has(self.stages) || has(self.selector)'
            - fieldPath: .gracePeriod
              message: 'gracePeriod does not go with container, which has no size
                of its own: remove it'
              rule: '!has(self.gracePeriod) || !has(self.container)'
          status:
            description: What the controller last decided and saw.
            properties:
              activeRule:
                description: 'The rule that decides the count now: its name, else
                  a description of it.'
                type: string
              clusterTDSet:
                description: The ClusterTDSet that made this TDSet. It is noted here
                  too because whoever may edit a TDSet can remove its owner reference.
                type: string
              conditions:
                description: Ready is always present, Reconciling only while pods
                  catch up, and Stalled only while a person must act.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              deploymentName:
                description: The name of the Deployment that the TDSet owns.
                type: string
              desiredRelative:
                description: How the size follows from the workload's own size now,
                  if desiredReplicas is absent and it is not simply that size.
                properties:
                  atLeast:
                    description: The replica of a rule that overlaps.
                    format: int32
                    type: integer
                  minReplica:
                    description: The least size, for a workload whose own size is
                      not 0.
                    format: int32
                    type: integer
                  percent:
                    description: The share of the own size. 100 when absent.
                    format: int32
                    type: integer
                type: object
              desiredReplicas:
                description: The count that the schedule gives now. Absent when it
                  gives none.
                format: int32
                type: integer
              nextChangeTime:
                description: When the count next changes. Absent if it never does.
                format: date-time
                type: string
              nextRelative:
                description: The same as desiredRelative, from nextChangeTime on.
                properties:
                  atLeast:
                    description: The replica of a rule that overlaps.
                    format: int32
                    type: integer
                  minReplica:
                    description: The least size, for a workload whose own size is
                      not 0.
                    format: int32
                    type: integer
                  percent:
                    description: The share of the own size. 100 when absent.
                    format: int32
                    type: integer
                type: object
              nextReplicas:
                description: The count from nextChangeTime on.
                format: int32
                type: integer
              observedGeneration:
                description: The metadata.generation that this status describes.
                format: int64
                type: integer
              readyReplicas:
                description: How many of the workload's pods are ready.
                format: int32
                type: integer
              saved:
                description: The pods that do not run because workloads are held below
                  their own sizes, and what they would request. Absent with container.
                properties:
                  cpu:
                    anyOf:
                    - type: integer
                    - type: string
                    description: The CPU that those pods would request.
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                  memory:
                    anyOf:
                    - type: integer
                    - type: string
                    description: The memory that those pods would request.
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                  replicas:
                    description: The own sizes less the present sizes.
                    format: int64
                    type: integer
                required:
                - cpu
                - memory
                - replicas
                type: object
              serviceName:
                description: The name of the Service that the TDSet owns, if it has
                  one.
                type: string
              stages:
                description: The stages that others are waiting for, or have stopped
                  waiting for. A controller that restarts goes on from these.
                items:
                  description: AwaitedStage is a stage whose workloads are not ready
                    yet, or have not stopped yet.
                  properties:
                    falling:
                      description: It is awaited to fall. Otherwise it is awaited
                        to be ready.
                      type: boolean
                    name:
                      description: The stage's name.
                      type: string
                    since:
                      description: When the wait began. The stage's timeout counts
                        from then.
                      format: date-time
                      type: string
                    timedOut:
                      description: It has had its timeout, and the other stages have
                        gone ahead.
                      type: boolean
                  required:
                  - name
                  - since
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              starting:
                description: The first 50 workloads that were raised or woken and
                  are not ready yet. A controller that restarts goes on waiting for
                  these.
                items:
                  description: StartingWorkload is one whose pods are awaited.
                  properties:
                    failed:
                      description: Its pods cannot be created, or were not ready in
                        time.
                      type: boolean
                    kind:
                      description: The workload's kind, such as Deployment.
                      type: string
                    name:
                      description: The workload's name.
                      type: string
                    readyBefore:
                      description: How many pods were ready before it was lowered,
                        if not all. No more than that have to turn ready.
                      format: int32
                      type: integer
                    since:
                      description: When it was raised. readyTimeout counts from then.
                      format: date-time
                      type: string
                  required:
                  - kind
                  - name
                  - since
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              target:
                description: What the TDSet scales, in a form for people to read.
                type: string
              warnings:
                description: What does not stop the TDSet but deserves a look, such
                  as a Calendar whose dates run out.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              workloads:
                description: How many workloads the selector finds, and what becomes
                  of them.
                properties:
                  held:
                    description: Those that the count holds down, directly or through
                      their HPA.
                    format: int32
                    type: integer
                  leftAlone:
                    description: The first 20 of those that are passed over, by kind
                      and name.
                    items:
                      description: LeftAloneWorkload is one that a selector matches
                        and does not scale.
                      properties:
                        kind:
                          description: The workload's kind, such as Deployment.
                          type: string
                        name:
                          description: The workload's name.
                          type: string
                        reason:
                          description: Why it is left alone, for people to read.
                          type: string
                      required:
                      - kind
                      - name
                      - reason
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  passedOver:
                    description: 'Those that are left alone: excluded, owned or held
                      by another, or the controller itself.'
                    format: int32
                    type: integer
                  selected:
                    description: The workloads that match the selector.
                    format: int32
                    type: integer
                required:
                - held
                - passedOver
                - selected
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
