# The controller's account, and all that it may do.
apiVersion: v1
kind: Namespace
metadata:
  name: tdset-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: tdset-controller
  namespace: tdset-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tdset-controller
rules:
  - apiGroups: [schedule.rs]
    resources: [calendars]
    verbs: [list, watch]
  - apiGroups: [schedule.rs]
    resources: [tdsets]
    verbs: [get, list, watch, patch]
  # Some clusters ask for finalizers of whoever sets an owner reference.
  - apiGroups: [schedule.rs]
    resources: [tdsets/status, tdsets/finalizers]
    verbs: [update]
  - apiGroups: [christianb93.github.com]
    resources: [books, books/scale]
    verbs: [get, list, watch, patch]
  - apiGroups: [christianb93.github.com]
    resources: [books/status, books/finalizers]
    verbs: [update]
  # Those clusters also ask for delete of whoever adopts an object.
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [apps]
    resources: [statefulsets]
    verbs: [list, watch, patch]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [list, watch, patch]
  # To tell that a workload which cannot be released is about to go anyway.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get]
  - apiGroups: [""]
    resources: [services, configmaps]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: tdset-controller
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: tdset-controller}
subjects:
  - {kind: ServiceAccount, name: tdset-controller, namespace: tdset-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: tdset-controller-election
  namespace: tdset-system
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: tdset-controller-election
  namespace: tdset-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: tdset-controller-election}
subjects:
  - {kind: ServiceAccount, name: tdset-controller, namespace: tdset-system}
