# For Argo CD or Flux: the Deployment in Git has no replicas, so a sync has
# nothing to put back, and the TDSet gives the size at all times.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: api}
    spec:
      containers:
        - {name: api, image: "nginx:1.29"}
---
apiVersion: schedule.rs/v1
kind: TDSet
metadata:
  name: api
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: api}
  schedulingConfig:
    - {name: day, startTime: 6, endTime: 22, replica: 4}
  defaultReplica: 2
