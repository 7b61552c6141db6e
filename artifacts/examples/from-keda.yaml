# In place of a ScaledObject with minReplicaCount 0 and a cron trigger of
# start "0 6 * * 1-5", end "0 20 * * 1-5" and desiredReplicas "10".
apiVersion: schedule.rs/v1
kind: TDSet
metadata:
  name: from-keda
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  timeZone: Asia/Kolkata
  schedulingConfig:
    - {days: [Mon-Fri], startTime: 6, endTime: 20, replica: 10}
  defaultReplica: 0
