# All that can sleep in the namespace has its own size in office hours, half of that in the
# evening, and sleeps otherwise. Databases wake first, and CronJobs last.
apiVersion: schedule.rs/v1
kind: TDSet
metadata:
  name: whole-namespace
spec:
  selector: {}
  kinds: ["*"]
  timeZone: Europe/Berlin
  schedulingConfig:
    - {name: office, days: [Mon-Fri], startTime: 8, endTime: 19, release: true}
    - {name: evening, days: [Mon-Fri], startTime: 19, endTime: 22, percent: 50}
  defaultReplica: 0
  leadTime: 10m
  gracePeriod: 15m
  stages:
    - {name: data, kinds: [StatefulSet, Cluster.postgresql.cnpg.io], timeout: 10m}
    - {name: backend, selector: {matchLabels: {tier: backend}}}
