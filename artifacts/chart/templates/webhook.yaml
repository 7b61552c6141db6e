{{- if include "tdset-controller.webhook" . }}
{{- $name := include "tdset-controller.name" . }}
{{- $webhookName := include "tdset-controller.webhookName" . }}
{{- $host := printf "%s.%s.svc" $name .Release.Namespace }}
{{- $caBundle := "" }}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
spec:
  selector: {{ include "tdset-controller.labels" . }}
  ports:
    - {name: webhook, port: 443, targetPort: 9443}
---
{{- if .Values.webhook.certManager }}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
spec:
  secretName: {{ $webhookName }}-tls
  dnsNames: [{{ $host }}]
  issuerRef: {name: {{ $name }}}
{{- else }}
{{- /* An upgrade keeps the certificate, so that the pods and the API server stay in step. */}}
{{- $data := dig "data" dict (lookup "v1" "Secret" .Release.Namespace (printf "%s-tls" $webhookName)) }}
{{- /* An earlier chart kept it under the name that is cert-manager's now. Reuse it only if Helm made it: cert-manager's would not be renewed. */}}
{{- $earlier := lookup "v1" "Secret" .Release.Namespace (printf "%s-tls" $name) }}
{{- if and (not $data) (eq (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $earlier) .Release.Name) }}
{{- $data = $earlier.data }}
{{- end }}
{{- if not (hasKey $data "ca.crt") }}
{{- $ca := genCA (printf "%s-ca" $name) 3650 }}
{{- $pair := genSignedCert $name nil (list $host) 3650 $ca }}
{{- $data = dict "ca.crt" (b64enc $ca.Cert) "tls.crt" (b64enc $pair.Cert) "tls.key" (b64enc $pair.Key) }}
{{- end }}
{{- $caBundle = get $data "ca.crt" }}
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata:
  name: {{ $webhookName }}-tls
  namespace: {{ quote .Release.Namespace }}
data: {{ toJson $data }}
{{- end }}
{{- range $verb, $kind := dict "mutate" "Mutating" "validate" "Validating" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: {{ $kind }}WebhookConfiguration
metadata:
  name: {{ $webhookName }}
  {{- if not $caBundle }}
  annotations: {cert-manager.io/inject-ca-from: {{ $.Release.Namespace }}/{{ $name }}}
  {{- end }}
webhooks:
  - name: {{ $verb }}.tdsets.schedule.rs
    admissionReviewVersions: [v1]
    sideEffects: None
    # TDSets can be applied while the webhook is down.
    failurePolicy: Ignore
    timeoutSeconds: 5
    rules:
      - {apiGroups: [schedule.rs], apiVersions: [v1], resources: [tdsets{{ if and (eq $verb "validate") (not $.Values.namespaces) }}, clustertdsets{{ end }}], operations: [CREATE, UPDATE]}
    {{- include "tdset-controller.called" (dict "root" $ "path" (printf "/%s-tdset" $verb) "caBundle" $caBundle) }}
  {{- if and $.Values.webhook.guard (eq $verb "mutate") }}
  {{- $kinds := concat (list (dict "apiGroup" "apps" "resource" "deployments") (dict "apiGroup" "apps" "resource" "statefulsets") (dict "apiGroup" "christianb93.github.com" "resource" "books")) $.Values.otherKinds }}
  - name: guard.workloads.schedule.rs
    admissionReviewVersions: [v1]
    sideEffects: None
    # A deploy never waits long for the guard, and never fails for want of it.
    failurePolicy: Ignore
    timeoutSeconds: 3
    rules:
      - {apiGroups: [autoscaling], apiVersions: [v2], resources: [horizontalpodautoscalers], operations: [UPDATE]}
      {{- range $kinds }}
      - {apiGroups: [{{ quote .apiGroup }}], apiVersions: ["*"], resources: [{{ .resource }}, {{ .resource }}/scale], operations: [UPDATE]}
      {{- end }}
      {{- range (include "tdset-controller.kinds" $ | fromYaml).granted }}
      - {apiGroups: [{{ .apiGroup }}], apiVersions: ["*"], resources: [{{ .resource }}{{ if eq .kind "Rollout" }}, {{ .resource }}/scale{{ end }}], operations: [UPDATE]}
      {{- end }}
    matchConditions:
      - name: not-a-controller
        expression: >-
          request.userInfo.username != 'system:serviceaccount:{{ $.Release.Namespace }}:{{ $name }}' &&
          request.userInfo.username != 'system:kube-controller-manager' &&
          request.userInfo.username != 'system:serviceaccount:kube-system:horizontal-pod-autoscaler'
      # A Scale has no annotations. It shows who owns the size, and nobody owns one that is held.
      - name: held
        expression: >-
          oldObject.kind == 'Scale' ? !has(oldObject.metadata.managedFields) :
          has(oldObject.metadata.annotations) && 'schedule.rs/own-size' in oldObject.metadata.annotations ||
          has(oldObject.metadata.labels) && 'schedule.rs/own-size' in oldObject.metadata.labels
    {{- include "tdset-controller.called" (dict "root" $ "path" "/mutate-workload" "caBundle" $caBundle) }}
  {{- end }}
{{- end }}
{{- end }}
