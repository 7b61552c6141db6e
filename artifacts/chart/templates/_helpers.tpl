{{- define "name" -}}
{{ ternary .Release.Name (printf "%s-tdset-controller" .Release.Name) (contains "tdset-controller" .Release.Name) | trunc 50 | trimSuffix "-" }}
{{- end }}

{{- /* A selector passes over a Deployment with this name label. */}}
{{- define "labels" -}}
{app.kubernetes.io/name: tdset-controller, app.kubernetes.io/instance: {{ quote .Release.Name }}}
{{- end }}
