apiVersion: v1
kind: Namespace
metadata:
  name: shop
  annotations:
    downscaler/uptime: Mon-Fri 08:00-19:00 europe/london, Sat-Sat 10:00-14:00 Europe/London
    downscaler/force-uptime: 2099-11-27T00:00:00+00:00-2099-11-30T00:00:00+00:00
---
# A span over midnight never matches here, so the namespace's uptime alone decides.
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, annotations: {downscaler/downtime: "Mon-Fri 20:00-08:00 Europe/London"}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: batch
  namespace: shop
  annotations: {downscaler/upscale-period: "Mon-Sun 05:00-05:30 UTC", downscaler/downscale-period: "Mon-Sun 09:00-09:30 UTC"}
