---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: calendars.schedule.rs
spec:
  group: schedule.rs
  names:
    kind: Calendar
    listKind: CalendarList
    plural: calendars
    singular: calendar
  scope: Cluster
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: Calendar is a list of dates, such as holidays, that the exceptions
          of many TDSets can share.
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
            description: The dates.
            properties:
              dates:
                description: The dates, which are read in the time zone of each TDSet
                  that names the Calendar.
                items:
                  description: Dates is a stretch of days or of time.
                  properties:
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
                    name:
                      description: A name for people to read. An exception's is shown
                        in status.activeRule and in Events.
                      maxLength: 63
                      type: string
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
                  - message: 'say which day, as in from: 2027-12-24'
                    rule: has(self.from)
                  - message: a from with a time of day needs a to
                    rule: '!has(self.from) || size(self.from) <= 10 || has(self.to)'
                  - message: write from and to in the same form
                    rule: '!has(self.to) || has(self.from) && (size(self.from) > 10
                      ? size(self.to) > 10 : size(self.to) == size(self.from))'
                  - message: 'to is before from: write the earlier date first'
                    rule: '!has(self.to) || !has(self.from) || size(self.from) !=
                      10 || size(self.to) != 10 || self.from <= self.to'
                maxItems: 2000
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
