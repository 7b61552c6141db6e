# Every namespace labelled env=dev runs on weekdays from 07:00 to 20:00, and sleeps otherwise.
apiVersion: schedule.rs/v1
kind: ClusterTDSet
metadata:
  name: nights
spec:
  namespaceSelector:
    matchLabels: {env: dev}
  selector: {}
  kinds: ["*"]
  timeZone: Europe/Berlin
  schedulingConfig:
    - {name: office, days: [Mon-Fri], startTime: 7, endTime: 20, release: true}
  defaultReplica: 0
  stagger: 10m
  maxOverride: 4h
