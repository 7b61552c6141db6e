{{- /* A chart shares the names of its templates with any chart that includes it, so each has a prefix. */}}
{{- define "tdset-controller.name" -}}
{{ ternary .Release.Name (printf "%s-tdset-controller" .Release.Name) (contains "tdset-controller" .Release.Name) | trunc 50 | trimSuffix "-" }}
{{- end }}

{{- /* A selector passes over a Deployment with this name label. */}}
{{- define "tdset-controller.labels" -}}
{app.kubernetes.io/name: tdset-controller, app.kubernetes.io/instance: {{ quote .Release.Name }}}
{{- end }}

{{- /* Not empty if the webhooks are on. The guard is one of them. */}}
{{- define "tdset-controller.webhook" -}}
{{ if or .Values.webhook.enabled .Values.webhook.guard }}on{{ end }}
{{- end }}

{{- /*
The name of the webhook configurations, and with -tls of their Secret. cert-manager owns
that Secret and the caBundle, and Helm refuses to take either over. So each way has its own names.
*/}}
{{- define "tdset-controller.webhookName" -}}
{{ include "tdset-controller.name" . }}{{ if not .Values.webhook.certManager }}-own-ca{{ end }}
{{- end }}

{{- /* For which namespaces a webhook is called, and where. */}}
{{- define "tdset-controller.called" }}
    {{- with .root.Values.namespaces }}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: In, values: {{ toJson . }}}
    {{- end }}
    clientConfig:
      service: {namespace: {{ quote .root.Release.Namespace }}, name: {{ include "tdset-controller.name" .root }}, path: {{ .path }}}
      {{- with .caBundle }}
      caBundle: {{ . }}
      {{- end }}
{{- end }}
