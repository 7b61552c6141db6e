# Thirty pods for a sale, added and removed five at a time.
apiVersion: schedule.rs/v1
kind: TDSet
metadata:
  name: sale
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  timeZone: Europe/London
  exceptions:
    - {name: sale, from: "2027-11-26T06:00", to: "2027-11-29T12:00", replica: 30}
  defaultReplica: 5
  ramp: {step: 5, every: 2m}
