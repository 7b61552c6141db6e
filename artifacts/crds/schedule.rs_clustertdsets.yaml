---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: clustertdsets.schedule.rs
spec:
  group: schedule.rs
  names:
    kind: ClusterTDSet
    listKind: ClusterTDSetList
    plural: clustertdsets
    shortNames:
    - ctds
    singular: clustertdset
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.namespaces.selected
      name: Namespaces
      type: integer
    - jsonPath: .status.namespaces.overridden
      name: Overridden
      type: integer
    - jsonPath: .status.activeRule
      name: Rule
      type: string
    - jsonPath: .status.nextChangeTime
      name: Next Change
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: ClusterTDSet gives many namespaces one schedule. It owns a TDSet
          of its own name in each.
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
            description: The namespaces, and the spec of the TDSet in each.
            properties:
              defaultReplica:
                description: The count when no other rule applies. 0 is allowed. When
                  absent, workloads have their own sizes then.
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
                  a workload is not held below its own size. Up to 24h.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: write a duration of up to 24h, such as 15m
                  rule: self.matches(r'^(\d{1,5}([.]\d+)?[hms]){1,3}$') && duration(self)
                    <= duration('24h')
              intervalMint:
                description: The most minutes that each TDSet goes unchecked; a day
                  when absent.
                format: int32
                maximum: 1440
                minimum: 1
                type: integer
              kinds:
                description: The kinds that selector looks through, as in a TDSet;
                  Deployment and StatefulSet when absent.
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
                  to 24h, together with stagger.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: write a duration of up to 24h, such as 5m
                  rule: self.matches(r'^(\d{1,5}([.]\d+)?[hms]){1,3}$') && duration(self)
                    <= duration('24h')
              maxOverride:
                description: An override that ends later than this from now, such
                  as 4h, is cut back to it. No limit when absent.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: write a duration in hours, minutes or seconds, such as
                    4h
                  rule: self.matches(r'^(\d{1,5}([.]\d+)?[hms]){1,3}$')
              namespaceSelector:
                description: The namespaces; {} is all of them. Those named kube-*
                  and the controller's own are never selected.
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
                  may take to be ready. 10m when absent.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: write a duration of 1s to 24h, such as 10m
                  rule: self.matches(r'^(\d{1,5}([.]\d+)?[hms]){1,3}$') && duration(self)
                    >= duration('1s') && duration(self) <= duration('24h')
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
                description: The workloads of each namespace to scale; {} is all of
                  them. Each runs the smaller of the count and its own size.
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
              stages:
                description: The order in which the workloads of one namespace rise,
                  and the reverse of that in which they fall.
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
              stagger:
                description: Each namespace gets a stable share of this as further
                  leadTime, so that they do not all start at once. Up to 1h.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: write a duration of up to 1h, such as 10m
                  rule: self.matches(r'^(\d{1,5}([.]\d+)?[hms]){1,3}$') && duration(self)
                    <= duration('1h')
              suspend:
                description: Scale nothing in any namespace, except for an override.
                  Status stays current.
                type: boolean
              timeZone:
                description: The IANA time zone in which the schedule is read, such
                  as Europe/Berlin. UTC when absent.
                maxLength: 64
                type: string
            required:
            - namespaceSelector
            - selector
            type: object
            x-kubernetes-validations:
            - fieldPath: .defaultReplica
              message: 'ramp needs defaultReplica, the count to rise from: write for
                example defaultReplica: 1'
              reason: FieldValueRequired
              rule: '!has(self.ramp) || has(self.defaultReplica)'
            - fieldPath: .schedulingConfig
              message: 'release, percent and minReplica do not go with ramp: write
                replica instead'
              rule: '!has(self.ramp) || !has(self.schedulingConfig) || self.schedulingConfig.all(r,
                has(r.replica))'
            - fieldPath: .exceptions
              message: 'release, percent and minReplica do not go with ramp: write
                replica instead'
              rule: '!has(self.ramp) || !has(self.exceptions) || self.exceptions.all(r,
                has(r.replica))'
          status:
            description: The sum of what those TDSets report.
            properties:
              activeRule:
                description: The rule that decides the count now, apart from stagger
                  and overrides.
                type: string
              conditions:
                description: Ready is always present, Reconciling only while a namespace
                  catches up, and Stalled only while a person must act.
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
              namespaces:
                description: How many namespaces are selected, and what has become
                  of them.
                properties:
                  conflicts:
                    description: Those in which someone else's TDSet has the name.
                    format: int32
                    type: integer
                  overridden:
                    description: Those in which an override applies.
                    format: int32
                    type: integer
                  selected:
                    description: The namespaces that namespaceSelector matches.
                    format: int32
                    type: integer
                  stalled:
                    description: Those whose TDSet is Stalled.
                    format: int32
                    type: integer
                required:
                - conflicts
                - overridden
                - selected
                - stalled
                type: object
              nextChangeTime:
                description: When that count next changes. Absent if it never does.
                format: date-time
                type: string
              observedGeneration:
                description: The metadata.generation that this status describes.
                format: int64
                type: integer
              saved:
                description: The pods that do not run in all those namespaces, and
                  what they would request.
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
              warnings:
                description: What does not stop the schedule but deserves a look,
                  such as a Calendar whose dates run out.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
