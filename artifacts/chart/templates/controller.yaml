{{- $config := include "tdset-controller.config" . }}
{{- $webhook := include "tdset-controller.webhook" . }}
{{- with $config }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "tdset-controller.name" $ }}
  namespace: {{ $.Release.Namespace | quote }}
data:
  config.yaml: {{ quote . }}
---
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "tdset-controller.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ include "tdset-controller.labels" . }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{ include "tdset-controller.labels" . }}
  template:
    metadata:
      labels: {{ include "tdset-controller.labels" . }}
      {{- /* The controller reads its configuration once, so a new one has to roll the pods. */}}
      {{- with merge (ternary (dict) (dict "checksum/config" (sha256sum $config)) (empty $config)) (.Values.podAnnotations | default dict) }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      {{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" "priorityClassName" }}
      {{- with get $.Values $key }}
      {{ $key }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      serviceAccountName: {{ include "tdset-controller.name" . }}
      terminationGracePeriodSeconds: 15
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{ include "tdset-controller.labels" . }}
      containers:
        - name: controller
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - --leader-elect
            {{- range .Values.namespaces }}
            - --namespace={{ . }}
            {{- end }}
            {{- if .Values.namespaces }}
            # Deleting a namespace takes the RoleBinding first, and nobody could remove a finalizer.
            - --finalizer=false
            {{- end }}
            {{- if $config }}
            - --config=/etc/tdset-controller/config/config.yaml
            {{- end }}
            {{- range (include "tdset-controller.kinds" . | fromYaml).skipped }}
            - --skip-kind={{ .kind }}.{{ .apiGroup }}
            {{- end }}
            {{- if $webhook }}
            - --webhook-bind-address=:9443
            {{- end }}
            {{- if .Values.openShift }}
            - --book-fixed-user=false
            {{- end }}
            {{- range .Values.args }}
            - {{ quote . }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: probes, containerPort: 8081}
          livenessProbe:
            httpGet: {path: /healthz, port: probes}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: probes}
            periodSeconds: 3
            timeoutSeconds: 3
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      {{- if or $webhook $config }}
          volumeMounts:
            {{- if $webhook }}
            - {name: tls, mountPath: /etc/tdset-controller/tls, readOnly: true}
            {{- end }}
            {{- if $config }}
            - {name: config, mountPath: /etc/tdset-controller/config, readOnly: true}
            {{- end }}
      volumes:
        {{- if $webhook }}
        - name: tls
          secret: {secretName: {{ include "tdset-controller.webhookName" . }}-tls}
        {{- end }}
        {{- if $config }}
        - name: config
          configMap: {name: {{ include "tdset-controller.name" . }}}
        {{- end }}
      {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "tdset-controller.name" . }}
  namespace: {{ .Release.Namespace | quote }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{ include "tdset-controller.labels" . }}
