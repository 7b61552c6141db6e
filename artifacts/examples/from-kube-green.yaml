# In place of a SleepInfo with weekdays "1-5", sleepAt "20:00" and wakeUpAt
# "08:00" that excludes the workloads labelled tier: data.
apiVersion: schedule.rs/v1
kind: TDSet
metadata:
  name: from-kube-green
spec:
  selector:
    matchExpressions:
      - {key: tier, operator: NotIn, values: [data]}
  timeZone: Europe/Rome
  schedulingConfig:
    - {name: awake, days: [Mon-Fri], startTime: 8, endTime: 20, release: true}
  defaultReplica: 0
