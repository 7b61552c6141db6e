{{- /* A Go template: the namespace staging, on the evening before its morning fails. */}}
{{- define "pods" }}
  selector: {matchLabels: {app: {{ . }}}}
  template:
    metadata: {labels: {app: {{ . }}}}
    spec:
      containers: [{name: app, image: "app:1", resources: {requests: {cpu: 250m, memory: 512Mi}}}]
{{- end }}
apiVersion: schedule.rs/v1
kind: TDSet
metadata: {name: nights}
spec:
  selector: {}
  timeZone: Europe/Berlin
  schedulingConfig: [{name: office, days: [Mon-Fri], startTime: 8, endTime: 19, release: true}]
  defaultReplica: 0
  readyTimeout: 20s
  # Until the pods are up.
  suspend: true
{{- range words "accounts admin basket billing catalog checkout images invoices orders payments pricing reviews shipping stock users search gateway worker" }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ . }}}
spec:
  replicas: 2
  {{- template "pods" . }}
{{- end }}
{{- range words "postgres redis queue" }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: {{ . }}}
spec:
  replicas: 1
  {{- template "pods" . }}
{{- end }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: gateway}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: gateway}, minReplicas: 2, maxReplicas: 10}
---
# This is the HPA that KEDA would make.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: keda-hpa-worker
  ownerReferences: [{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, name: worker, uid: demo, controller: true}]
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: worker}, minReplicas: 2, maxReplicas: 10}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3
  {{- template "pods" "web" }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {minAvailable: 2, selector: {matchLabels: {app: web}}}
---
# It requests nothing, so the night's quota will refuse its pods.
apiVersion: apps/v1
kind: Deployment
metadata: {name: mailer}
spec:
  replicas: 2
  selector: {matchLabels: {app: mailer}}
  template:
    metadata: {labels: {app: mailer}}
    spec: {containers: [{name: app, image: "app:1"}]}
---
# It is broken already, so it will not stall the morning.
apiVersion: apps/v1
kind: Deployment
metadata: {name: prototype}
spec:
  replicas: 1
  {{- template "pods" "prototype" }}
      nodeSelector: {gpu: "yes"}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: legacy}
spec:
  replicas: 0
  {{- template "pods" "legacy" }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: vpn, annotations: {schedule.rs/exclude: "true"}}
spec:
  replicas: 1
  {{- template "pods" "vpn" }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: cache}
spec:
  replicas: 2
  persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}
  {{- template "pods" "cache" }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: reports}
spec:
  replicas: 4
  {{- template "pods" "reports" }}
---
apiVersion: schedule.rs/v1
kind: TDSet
metadata: {name: reports}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: reports}, defaultReplica: 0}
---
apiVersion: christianb93.github.com/v1
kind: Book
metadata: {name: handbook}
spec: {title: Handbook, author: The platform team}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: docs}
spec:
  replicas: 1
  {{- template "pods" "docs" }}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: logs}
spec:
  {{- template "pods" "logs" }}
---
apiVersion: v1
kind: Pod
metadata: {name: debug}
spec: {containers: [{name: app, image: "app:1", resources: {requests: {cpu: 2, memory: 4Gi}}}]}
---
apiVersion: v1
kind: Namespace
metadata: {name: preview-1, labels: {env: preview}}
---
apiVersion: schedule.rs/v1
kind: ClusterTDSet
metadata: {name: previews}
spec: {namespaceSelector: {matchLabels: {env: preview}}, selector: {}, defaultReplica: 0, gracePeriod: 1h}
