{{- /* A Go template: namespaces as kube-green leaves them at night, with their sizes in its Secrets. */}}
{{- define "pods" }}
  selector: {matchLabels: {app: {{ . }}}}
  template:
    metadata: {labels: {app: {{ . }}}}
    spec:
      containers: [{name: app, image: "app:1", resources: {requests: {cpu: 250m, memory: 512Mi}}}]
{{- end }}
{{- range .Namespaces }}
---
apiVersion: v1
kind: Namespace
metadata: {name: {{ . }}, labels: {env: dev}}
---
apiVersion: kube-green.com/v1alpha1
kind: SleepInfo
metadata: {name: working-hours, namespace: {{ . }}}
spec: {weekdays: 1-5, sleepAt: "20:00", wakeUpAt: "08:00", timeZone: {{ $.Zone }}}
---
apiVersion: v1
kind: Secret
metadata: {name: sleepinfo-working-hours, namespace: {{ . }}}
stringData:
  operation-type: SLEEP
  original-resource-info: '{"Deployment.apps":{"web":"{\"spec\":{\"replicas\":3}}"},"StatefulSet.apps":{"db":"{\"spec\":{\"replicas\":1}}"}}'
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: {{ . }}}
spec:
  replicas: 0
  {{- template "pods" "web" }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, namespace: {{ . }}}
spec:
  replicas: 0
  {{- template "pods" "db" }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: tenant, namespace: team-7}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: tenant}]
