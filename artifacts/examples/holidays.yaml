# One list of holidays, which any number of TDSets can name.
apiVersion: schedule.rs/v1
kind: Calendar
metadata:
  name: holidays
spec:
  dates:
    - {name: Christmas to New Year, from: 12-24, to: 01-01}
    - {name: Easter Monday, from: 2027-03-29}
---
apiVersion: schedule.rs/v1
kind: TDSet
metadata:
  name: office
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  timeZone: Europe/Berlin
  exceptions:
    - {calendar: holidays, replica: 1}
  schedulingConfig:
    - {name: office, days: [Mon-Fri], startTime: 8, endTime: 18, replica: 4}
  defaultReplica: 1
