{{- if .Values.monitoring.enabled }}
{{- /* Each release is a job of its own, and alerts on that alone. So a live shard cannot hide a dead one. */}}
{{- $job := printf "%s/%s" .Release.Namespace (include "tdset-controller.name" .) }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "tdset-controller.name" . }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{ toJson .Values.monitoring.labels }}
spec:
  selector:
    matchLabels: {{ include "tdset-controller.labels" . }}
  podMetricsEndpoints:
    # The label namespace is the TDSet's, not the pod's.
    - port: metrics
      honorLabels: true
      relabelings: [{action: replace, targetLabel: job, replacement: {{ quote $job }}}]
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "tdset-controller.name" . }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{ toJson .Values.monitoring.labels }}
spec:
  {{- .Files.Get "alerts.yaml" | replace `job=~".+"` (printf "job=%q" $job) | fromYaml | toYaml | nindent 2 }}
{{- end }}
{{- /* helm upgrade --reuse-values from a release without this value leaves it unset. */}}
{{- if (.Values.dashboard).enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "tdset-controller.name" . }}-dashboard
  namespace: {{ .Values.dashboard.namespace | default .Release.Namespace | quote }}
  labels: {{ .Values.dashboard.labels | default (dict "grafana_dashboard" "1") | toJson }}
data:
  tdset-controller.json: {{ .Files.Get "dashboard.json" | quote }}
{{- end }}
