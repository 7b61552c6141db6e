{{- define "name" -}}
{{ ternary .Release.Name (printf "%s-tdset-controller" .Release.Name) (contains "tdset-controller" .Release.Name) | trunc 50 | trimSuffix "-" }}
{{- end }}

{{- /* A selector passes over a Deployment with this name label. */}}
{{- define "labels" -}}
{app.kubernetes.io/name: tdset-controller, app.kubernetes.io/instance: {{ quote .Release.Name }}}
{{- end }}

{{- /* Not empty if the webhooks are on. The guard is one of them. */}}
{{- define "webhook" -}}
{{ if or .Values.webhook.enabled .Values.webhook.guard }}on{{ end }}
{{- end }}

{{- /* For which namespaces a webhook is called, and where. */}}
{{- define "called" }}
    {{- with .root.Values.namespaces }}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: In, values: {{ toJson . }}}
    {{- end }}
    clientConfig:
      service: {namespace: {{ quote .root.Release.Namespace }}, name: {{ include "name" .root }}, path: {{ .path }}}
      {{- with .caBundle }}
      caBundle: {{ . }}
      {{- end }}
{{- end }}
