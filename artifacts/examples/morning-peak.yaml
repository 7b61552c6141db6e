# The HPA of the Deployment web gets a high floor ten minutes before the peak,
# and a low ceiling at night.
apiVersion: schedule.rs/v1
kind: TDSet
metadata:
  name: morning-peak
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  timeZone: America/New_York
  schedulingConfig:
    - {name: peak, days: [Mon-Fri], startTime: 8, endTime: 11, replica: 10, maxReplica: 40}
    - {name: night, startTime: 23, endTime: 6, replica: 1, maxReplica: 4}
  defaultReplica: 3
  leadTime: 10m
