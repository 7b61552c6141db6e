# What Kubernetes's own view, edit and admin roles gain.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "tdset-controller.name" . }}-view
  labels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}
rules:
  - apiGroups: [schedule.rs]
    resources: [tdsets, clustertdsets, calendars]
    verbs: [get, list, watch]
  - apiGroups: [christianb93.github.com]
    resources: [books, books/scale]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "tdset-controller.name" . }}-edit
  labels: {rbac.authorization.k8s.io/aggregate-to-edit: "true"}
rules:
  - apiGroups: [schedule.rs]
    resources: [tdsets]
    verbs: [create, update, patch, delete, deletecollection]
  - apiGroups: [christianb93.github.com]
    resources: [books, books/scale]
    verbs: [create, update, patch, delete, deletecollection]
