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
logging:
  format: json
  verbosity: 0
