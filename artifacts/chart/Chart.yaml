apiVersion: v2
name: tdset-controller
description: Scales Kubernetes workloads by the time of day
version: 0.1.0
appVersion: v0.1.0
