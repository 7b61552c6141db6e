# Every Deployment and StatefulSet of the namespace has its own size on weekdays
# from 07:00 to 20:00, and sleeps otherwise.
apiVersion: schedule.rs/v1
kind: TDSet
metadata:
  name: nights
spec:
  selector: {}
  timeZone: Europe/Paris
  schedulingConfig:
    - {name: working-hours, days: [Mon-Fri], startTime: 7, endTime: 20, release: true}
  defaultReplica: 0
