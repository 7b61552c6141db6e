apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "tdset-controller.name" . }}
  namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "tdset-controller.name" . }}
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
  {{- range (include "tdset-controller.kinds" . | fromYaml).granted }}
  - apiGroups: [{{ .apiGroup }}]
    resources: [{{ .resource }}{{ if .scale }}, {{ .resource }}/scale{{ end }}]
    verbs: [get, list, watch, patch]
  {{- end }}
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
  name: {{ include "tdset-controller.name" . }}-calendars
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
  name: {{ include "tdset-controller.name" . }}-other-kinds
aggregationRule:
  clusterRoleSelectors:
    - matchLabels: {schedule.rs/aggregate-to-controller: "true"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "tdset-controller.name" . }}-election
  namespace: {{ .Release.Namespace | quote }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "tdset-controller.name" . }}-election
  namespace: {{ .Release.Namespace | quote }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ include "tdset-controller.name" . }}-election}
subjects:
  - {kind: ServiceAccount, name: {{ include "tdset-controller.name" . }}, namespace: {{ .Release.Namespace | quote }}}
{{- with .Values.otherKinds }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "tdset-controller.name" $ }}-listed-kinds
  labels: {schedule.rs/aggregate-to-controller: "true"}
rules:
  {{- range . }}
  - apiGroups: [{{ quote .apiGroup }}]
    resources: [{{ .resource }}, {{ .resource }}/scale]
    verbs: [get, list, watch, patch]
  {{- end }}
{{- end }}
{{- /* Calendars and CRDs are cluster-wide. The rest is bound in each listed namespace, if any are. */}}
{{- range $role := list "" "-calendars" "-other-kinds" }}
{{- range $namespace := ternary (list "") $.Values.namespaces (or (empty $.Values.namespaces) (eq $role "-calendars")) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ if not $namespace }}Cluster{{ end }}RoleBinding
metadata:
  name: {{ include "tdset-controller.name" $ }}{{ $role }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ include "tdset-controller.name" $ }}{{ $role }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "tdset-controller.name" $ }}, namespace: {{ quote $.Release.Namespace }}}
{{- end }}
{{- end }}
{{- /* An install that is confined to namespaces serves no ClusterTDSets. */}}
{{- if not .Values.namespaces }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "tdset-controller.name" . }}-clustertdsets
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
  name: {{ include "tdset-controller.name" . }}-clustertdsets
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ include "tdset-controller.name" . }}-clustertdsets}
subjects:
  - {kind: ServiceAccount, name: {{ include "tdset-controller.name" . }}, namespace: {{ quote .Release.Namespace }}}
{{- end }}
