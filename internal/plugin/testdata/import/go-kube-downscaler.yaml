apiVersion: apps/v1
kind: Deployment
metadata: {name: go-kube-downscaler, namespace: kube-downscaler}
spec:
  template:
    spec:
      containers:
      - name: downscaler
        image: registry.example.com/caas-team/gokubedownscaler:1.3.4
        args: [--include-resources, "deployments,statefulsets,cronjobs", --grace-period=5m]
        envFrom: [{configMapRef: {name: go-kube-downscaler}}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: go-kube-downscaler, namespace: kube-downscaler}
data: {DEFAULT_UPTIME: "Mon-Fri 07:30-20:30 Europe/Berlin", EXCLUDE_NAMESPACES: "kube-system,kube-downscaler,monitoring"}
---
apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
# This is 00:00 to 06:00 and 20:00 to 24:00 on both days, and not two nights.
apiVersion: v1
kind: Namespace
metadata: {name: weekend, annotations: {downscaler/downtime: "Sat-Sun 20:00-06:00 UTC"}}
---
apiVersion: v1
kind: Namespace
metadata: {name: production, annotations: {downscaler/exclude: "true"}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, annotations: {downscaler/original-replicas: "3"}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: gateway, namespace: shop, annotations: {downscaler/downscale-replicas: "1"}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, namespace: shop, annotations: {downscaler/exclude: "true"}}
