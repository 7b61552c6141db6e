# No image is published: build one with make image.
image:
  repository: tdset-controller
  # The chart's appVersion when empty.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

replicas: 2
resources:
  requests: {cpu: 50m, memory: 64Mi}
  limits: {memory: 512Mi}
nodeSelector: {}
tolerations: []
priorityClassName: ""
podAnnotations: {}

# Work in, and have rights in, these namespaces only. Empty is all.
namespaces: []
# The kinds of "*". One that is turned off is not granted, and "*" passes over it. Cluster is CloudNativePG's, and postgresql is Zalando's.
kinds:
  CronJob: true
  Rollout: true
  CronWorkflow: true
  ScaledObject: true
  ScaledJob: true
  Cluster: true
  VirtualMachine: true
  Prometheus: true
  Alertmanager: true
  postgresql: true
# Grant further kinds, as in {apiGroup: example.com, resource: widgets}. With kind, an entry is also a row of
# the table in docs/kinds.md, as in {apiGroup: example.com, resource: widgets, kind: Widget, sizeField: spec.size}.
otherKinds: []
# Let the cluster pick the user that serves Books, as OpenShift demands. Elsewhere they would not start.
openShift: false
# Further flags, as in --logging-format=json.
args: []

webhook:
  enabled: false
  # Keep a deploy from changing the size of a held workload, even for a moment. This turns on the other webhooks too.
  guard: false
  # With either of those, have cert-manager make and renew the certificate. Otherwise the chart makes one.
  certManager: false

# A FlowSchema that keeps the Lease from queueing behind the controller's writes on the API server.
flowSchema:
  enabled: false

# A PodMonitor and a PrometheusRule, for the Prometheus operator.
monitoring:
  enabled: false
  labels: {}

# A Grafana dashboard in a ConfigMap, with the label that Grafana's sidecar looks for.
dashboard:
  enabled: false
  # grafana_dashboard: "1" when empty.
  labels: {}
  # The release's namespace when empty.
  namespace: ""
