# Every namespace labelled env=dev or env=staging runs on weekdays from 07:00 to 20:00, and sleeps otherwise.
apiVersion: schedule.rs/v1
kind: ClusterTDSet
metadata:
  name: nights
spec:
  namespaceSelector:
    matchExpressions:
      - {key: env, operator: In, values: [dev, staging]}
  selector: {}
  kinds: ["*"]
  timeZone: Europe/Berlin
  schedulingConfig:
    - {name: office, days: [Mon-Fri], startTime: 7, endTime: 20, release: true}
  defaultReplica: 0
  stagger: 10m
  maxOverride: 4h
