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
                                  x-kubernetes-int-or-string: true
                                  x-kubernetes-validations:
                                  - message: write an amount such as 2, 500m, "0.5"
                                      or 64Mi
                                    rule: string(self).matches('^[+]?([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9][0-9]?)?$')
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
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                          - message: write an amount such as 2, 500m, "0.5" or 64Mi
                            rule: string(self).matches('^[+]?([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9][0-9]?)?$')
                        description: The most that the container may use.
                        maxProperties: 32
                        type: object
                      requests:
                        additionalProperties:
                          description: Quantity is an amount such as 2, 500m, "0.5"
                            or 64Mi.
                          maxLength: 32
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                          - message: write an amount such as 2, 500m, "0.5" or 64Mi
                            rule: string(self).matches('^[+]?([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9][0-9]?)?$')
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
                description: The count when no other rule applies. 0 is allowed.
                format: int64
                maximum: 100000
                minimum: 0
                type: integer
              intervalMint:
                description: The most minutes that the TDSet goes unchecked; a day
                  when absent. A change of count never waits for it.
                format: int32
                maximum: 1440
                minimum: 1
                type: integer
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
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write an hour from 0 to 24, or a 24-hour time such
                          as "17:30"
                        rule: string(self).matches('^(([01]?[0-9]|2[0-3])(:[0-5][0-9])?|24(:00)?)$')
                    name:
                      description: A name for the window, shown in status.activeRule
                        and in Events.
                      maxLength: 63
                      type: string
                    replica:
                      description: How many pods run while this rule decides.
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
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write an hour from 0 to 23, or a 24-hour time such
                          as "08:30"
                        rule: string(self).matches('^([01]?[0-9]|2[0-3])(:[0-5][0-9])?$')
                  type: object
                  x-kubernetes-validations:
                  - message: 'startTime equals endTime, which is ambiguous: for the
                      whole day write 0 to 24, or leave both out'
                    rule: '!has(self.endTime) || (has(self.startTime) ? ![string(self.startTime),
                      ''0'' + string(self.startTime), string(self.startTime) + '':00'',
                      ''0'' + string(self.startTime) + '':00''].exists(t, t in [string(self.endTime),
                      ''0'' + string(self.endTime), string(self.endTime) + '':00'',
                      ''0'' + string(self.endTime) + '':00'']) : !string(self.endTime).matches(''^00?(:00)?$''))'
                  - message: 'say how many pods run in this window, as in replica:
                      3'
                    rule: has(self.replica)
                maxItems: 200
                type: array
                x-kubernetes-list-type: atomic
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
              timeZone:
                description: The IANA time zone in which the schedule is read, such
                  as Europe/Berlin. UTC when absent.
                maxLength: 64
                type: string
            type: object
            x-kubernetes-validations:
            - fieldPath: .container
              message: 'say what to run, as in container: {image: nginx, port: 80}'
              reason: FieldValueRequired
              rule: has(self.container)
            - fieldPath: .defaultReplica
              message: 'container needs defaultReplica, the count when no window is
                open: write for example defaultReplica: 1'
              reason: FieldValueRequired
              rule: '!has(self.container) || has(self.defaultReplica)'
          status:
            description: What the controller last decided and saw.
            properties:
              activeRule:
                description: 'The rule that decides the count now: its name, else
                  a description of it.'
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
              desiredReplicas:
                description: The count that the schedule gives now. Absent when it
                  gives none.
                format: int32
                type: integer
              nextChangeTime:
                description: When the count next changes. Absent if it never does.
                format: date-time
                type: string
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
              serviceName:
                description: The name of the Service that the TDSet owns, if it has
                  one.
                type: string
              target:
                description: What the TDSet scales, in a form for people to read.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
