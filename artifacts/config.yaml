# For tdset-controller --config. Every key is optional, and flags win.
apiVersion: config.schedule.rs/v1alpha1
kind: ControllerConfiguration
clientConnection:
  kubeconfig: ""
  context: ""
  master: ""
  qps: 0
  burst: 100
leaderElection:
  leaderElect: true
  resourceNamespace: tdset-system
  resourceName: ""
  leaseDuration: 15s
  renewDeadline: 10s
  retryPeriod: 1s
namespaces: [shop, staging]
workers: 16
finalizer: true
bookImage: busybox:1.37.0
bookFixedUser: true
metricsBindAddress: ":8080"
healthProbeBindAddress: ":8081"
webhookBindAddress: "0"
webhookCertDir: /etc/tdset-controller/tls
inspectBindAddress: "0"
# Rows to add to the table of kinds, and kinds to take out of "*".
kinds:
  - {kind: Notebook.example.com, annotation: example.com/stopped, asleep: "true"}
skipKinds: [VirtualMachine.kubevirt.io]
logging:
  format: json
  verbosity: 0
