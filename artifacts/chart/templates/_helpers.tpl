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

{{- /* The table's kinds, by the names in the value kinds. Only some have a scale subresource. */}}
{{- define "tdset-controller.table" -}}
kinds:
  - {kind: CronJob, apiGroup: batch, resource: cronjobs}
  - {kind: Rollout, apiGroup: argoproj.io, resource: rollouts, scale: true}
  - {kind: CronWorkflow, apiGroup: argoproj.io, resource: cronworkflows}
  - {kind: ScaledObject, apiGroup: keda.sh, resource: scaledobjects}
  - {kind: ScaledJob, apiGroup: keda.sh, resource: scaledjobs}
  - {kind: Cluster, apiGroup: postgresql.cnpg.io, resource: clusters, scale: true}
  - {kind: VirtualMachine, apiGroup: kubevirt.io, resource: virtualmachines}
  - {kind: Prometheus, apiGroup: monitoring.coreos.com, resource: prometheuses, scale: true}
  - {kind: Alertmanager, apiGroup: monitoring.coreos.com, resource: alertmanagers, scale: true}
  - {kind: postgresql, apiGroup: acid.zalan.do, resource: postgresqls}
{{- end }}

{{- /* The table, split into the lists granted and skipped. An upgrade with --reuse-values has no value kinds. */}}
{{- define "tdset-controller.kinds" -}}
{{- $split := dict "granted" list "skipped" list }}
{{- range (include "tdset-controller.table" . | fromYaml).kinds }}
{{- $list := ternary "granted" "skipped" (dig .kind true ($.Values.kinds | default dict)) }}
{{- $_ := set $split $list (append (get $split $list) .) }}
{{- end }}
{{- toYaml $split }}
{{- end }}

{{- /* The controller's configuration file. It is empty unless one of otherKinds has a kind, and so is a row of the table. */}}
{{- define "tdset-controller.config" -}}
{{- $rows := list }}
{{- range .Values.otherKinds }}
{{- if .kind }}
{{- $rows = append $rows (set (omit . "apiGroup" "resource") "kind" (printf "%s.%s" .kind .apiGroup | trimSuffix ".")) }}
{{- end }}
{{- end }}
{{- with $rows }}
{{- toYaml (dict "apiVersion" "config.schedule.rs/v1alpha1" "kind" "ControllerConfiguration" "kinds" .) }}
{{- end }}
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
