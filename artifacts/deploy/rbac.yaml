# The controller's account, and all that it may do.
apiVersion: v1
kind: Namespace
metadata:
  name: tdset-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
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
    resources: [tdsets]
    verbs: [get, list, watch, patch]
  - apiGroups: [christianb93.github.com]
    resources: [books, books/scale]
    verbs: [get, list, watch, patch]
  # Some clusters ask for finalizers of whoever sets an owner reference.
  - apiGroups: [schedule.rs]
    resources: [tdsets/status, tdsets/finalizers]
    verbs: [update]
  - apiGroups: [christianb93.github.com]
    resources: [books/status, books/finalizers]
    verbs: [update]
  # Those clusters also ask for delete of whoever adopts an object.
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [apps]
    resources: [deployments/scale, statefulsets/scale]
    verbs: [get, update]
  - apiGroups: [""]
    resources: [services, configmaps]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [apps]
    resources: [statefulsets]
    verbs: [list, watch, patch]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [list, watch, patch]
  # The kinds of "*". If you take one out, give the controller --skip-kind for it.
  - apiGroups: [batch]
    resources: [cronjobs]
    verbs: [get, list, watch, patch]
  - apiGroups: [argoproj.io]
    resources: [rollouts, rollouts/scale]
    verbs: [get, list, watch, patch]
  - apiGroups: [argoproj.io]
    resources: [cronworkflows]
    verbs: [get, list, watch, patch]
  - apiGroups: [keda.sh]
    resources: [scaledobjects]
    verbs: [get, list, watch, patch]
  - apiGroups: [keda.sh]
    resources: [scaledjobs]
    verbs: [get, list, watch, patch]
  - apiGroups: [postgresql.cnpg.io]
    resources: [clusters, clusters/scale]
    verbs: [get, list, watch, patch]
  - apiGroups: [kubevirt.io]
    resources: [virtualmachines]
    verbs: [get, list, watch, patch]
  - apiGroups: [monitoring.coreos.com]
    resources: [prometheuses, prometheuses/scale]
    verbs: [get, list, watch, patch]
  - apiGroups: [monitoring.coreos.com]
    resources: [alertmanagers, alertmanagers/scale]
    verbs: [get, list, watch, patch]
  - apiGroups: [acid.zalan.do]
    resources: [postgresqls]
    verbs: [get, list, watch, patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  # To quote why a workload has not started, and to see whether a stage has stopped. These are never watched.
  - apiGroups: [""]
    resources: [pods, events]
    verbs: [list]
  # To tell that a workload which cannot be released is about to go anyway.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tdset-controller-calendars
rules:
  - apiGroups: [schedule.rs]
    resources: [calendars]
    verbs: [list, watch]
  # To see a kind being installed, and to find the field in which it keeps its size.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list, watch]
---
# Collects the rules of every ClusterRole that has this label.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tdset-controller-other-kinds
aggregationRule:
  clusterRoleSelectors:
    - matchLabels: {schedule.rs/aggregate-to-controller: "true"}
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
kind: ClusterRoleBinding
metadata:
  name: tdset-controller-calendars
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: tdset-controller-calendars}
subjects:
  - {kind: ServiceAccount, name: tdset-controller, namespace: tdset-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: tdset-controller-other-kinds
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: tdset-controller-other-kinds}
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
---
# Without these, the controller runs on without ClusterTDSets.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tdset-controller-clustertdsets
rules:
  - apiGroups: [schedule.rs]
    resources: [clustertdsets]
    verbs: [get, list, watch]
  - apiGroups: [schedule.rs]
    resources: [clustertdsets/status, clustertdsets/finalizers]
    verbs: [update]
  - apiGroups: [schedule.rs]
    resources: [tdsets]
    verbs: [create, update, delete]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: tdset-controller-clustertdsets
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: tdset-controller-clustertdsets}
subjects:
  - {kind: ServiceAccount, name: tdset-controller, namespace: tdset-system}
