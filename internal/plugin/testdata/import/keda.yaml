apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: web, namespace: shop}
spec:
  scaleTargetRef: {name: web}
  minReplicaCount: 1
  maxReplicaCount: 20
  triggers:
  - {type: cron, metadata: {timezone: Asia/Kolkata, start: 0 6 * * 1-5, end: 0 20 * * 1-5, desiredReplicas: "10"}}
  - {type: cron, metadata: {timezone: Asia/Kolkata, start: 30 11 * * *, end: 0 14 * * *, desiredReplicas: "50"}}
  - {type: cron, metadata: {timezone: Asia/Kolkata, start: 0 22 1 * *, end: 0 4 2 * *, desiredReplicas: "5"}}
---
# It has no schedule, so it is none of the import's business.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: worker, namespace: shop}
spec: {scaleTargetRef: {name: worker}, triggers: [{type: cpu, metadata: {value: "60"}}]}
