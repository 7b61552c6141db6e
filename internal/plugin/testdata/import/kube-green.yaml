# As kubectl get -o yaml prints it.
apiVersion: v1
kind: List
items:
- apiVersion: kube-green.com/v1alpha1
  kind: SleepInfo
  metadata: {name: working-hours, namespace: shop, resourceVersion: "812", uid: 0b0f, creationTimestamp: "2026-01-05T09:00:00Z"}
  spec:
    weekdays: 1-5
    sleepAt: "20:00"
    wakeUpAt: "08:00"
    timeZone: Europe/Rome
    suspendCronJobs: true
    excludeRef:
    - {apiVersion: apps/v1, kind: Deployment, name: gateway}
    - matchLabels: {tier: data, keep: "yes"}
  status: {lastScheduleTime: "2026-01-05T19:00:00Z", operation: SLEEP}
---
# Both times are on weekdays, so it is awake all weekend.
apiVersion: kube-green.com/v1alpha1
kind: SleepInfo
metadata: {name: small-hours, namespace: search}
spec: {weekdays: 1-5, sleepAt: "01:00", wakeUpAt: "07:00"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: unrelated}
---
apiVersion: kube-green.com/v1alpha1
kind: SleepInfo
metadata: {name: with-a-patch, namespace: billing}
spec:
  weekdays: "*"
  sleepAt: "22:30"
  wakeUpAt: "06:00"
  timeZone: America/New_York
  suspendStatefulSets: false
  patches:
  - target: {group: postgresql.cnpg.io, kind: Cluster}
    patch: '[{op: add, path: /metadata/annotations/cnpg.io~1hibernation, value: "on"}]'
