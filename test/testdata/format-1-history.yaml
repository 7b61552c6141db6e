# What the controller of commit 4c264f4 left on Kubernetes 1.34 after two nights, at own sizes of 2 and then 5. It is the
# output of kubectl get --show-managed-fields -o yaml, without the ReplicaSets' owner references. Do not edit or regenerate it.
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  annotations:
    deployment.kubernetes.io/desired-replicas: "0"
    deployment.kubernetes.io/max-replicas: "0"
    deployment.kubernetes.io/revision: "2"
    schedule.rs/held: '{"by":"asleep","kind":"Deployment","wrote":"0"}'
    schedule.rs/own-size: "5"
  creationTimestamp: "2026-12-26T16:32:17Z"
  generation: 2
  labels:
    app: asleep
    pod-template-hash: 78dc9f4bdb
  managedFields:
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:deployment.kubernetes.io/desired-replicas: {}
          f:deployment.kubernetes.io/max-replicas: {}
          f:deployment.kubernetes.io/revision: {}
          f:schedule.rs/held: {}
          f:schedule.rs/own-size: {}
        f:labels:
          .: {}
          f:app: {}
          f:pod-template-hash: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"4874ac61-33db-439c-aeeb-6ce7741c31c3"}: {}
      f:spec:
        f:replicas: {}
        f:selector: {}
        f:template:
          f:metadata:
            f:labels:
              .: {}
              f:app: {}
              f:pod-template-hash: {}
          f:spec:
            f:containers:
              k:{"name":"app"}:
                .: {}
                f:image: {}
                f:imagePullPolicy: {}
                f:name: {}
                f:resources: {}
                f:terminationMessagePath: {}
                f:terminationMessagePolicy: {}
            f:dnsPolicy: {}
            f:restartPolicy: {}
            f:schedulerName: {}
            f:securityContext: {}
            f:terminationGracePeriodSeconds: {}
    manager: kube-controller-manager
    operation: Update
    time: "2026-12-26T16:32:17Z"
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:observedGeneration: {}
        f:replicas: {}
    manager: kube-controller-manager
    operation: Update
    subresource: status
    time: "2026-12-26T16:32:17Z"
  name: asleep-78dc9f4bdb
  namespace: format-1
  resourceVersion: "525"
  uid: dc80a6b8-a4a2-4cf5-b171-952b749f3ef0
spec:
  replicas: 0
  selector:
    matchLabels:
      app: asleep
      pod-template-hash: 78dc9f4bdb
  template:
    metadata:
      labels:
        app: asleep
        pod-template-hash: 78dc9f4bdb
    spec:
      containers:
      - image: app:2
        imagePullPolicy: IfNotPresent
        name: app
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
status:
  observedGeneration: 2
  replicas: 0
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  annotations:
    deployment.kubernetes.io/desired-replicas: "0"
    deployment.kubernetes.io/max-replicas: "0"
    deployment.kubernetes.io/revision: "1"
    schedule.rs/held: '{"by":"asleep","kind":"Deployment","wrote":"0"}'
    schedule.rs/own-size: "2"
  creationTimestamp: "2026-12-26T16:32:17Z"
  generation: 5
  labels:
    app: asleep
    pod-template-hash: c5cf8b7b9
  managedFields:
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:deployment.kubernetes.io/desired-replicas: {}
          f:deployment.kubernetes.io/max-replicas: {}
          f:deployment.kubernetes.io/revision: {}
          f:schedule.rs/held: {}
          f:schedule.rs/own-size: {}
        f:labels:
          .: {}
          f:app: {}
          f:pod-template-hash: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"4874ac61-33db-439c-aeeb-6ce7741c31c3"}: {}
      f:spec:
        f:replicas: {}
        f:selector: {}
        f:template:
          f:metadata:
            f:labels:
              .: {}
              f:app: {}
              f:pod-template-hash: {}
          f:spec:
            f:containers:
              k:{"name":"app"}:
                .: {}
                f:image: {}
                f:imagePullPolicy: {}
                f:name: {}
                f:resources: {}
                f:terminationMessagePath: {}
                f:terminationMessagePolicy: {}
            f:dnsPolicy: {}
            f:restartPolicy: {}
            f:schedulerName: {}
            f:securityContext: {}
            f:terminationGracePeriodSeconds: {}
    manager: kube-controller-manager
    operation: Update
    time: "2026-12-26T16:32:17Z"
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:observedGeneration: {}
        f:replicas: {}
    manager: kube-controller-manager
    operation: Update
    subresource: status
    time: "2026-12-26T16:32:17Z"
  name: asleep-c5cf8b7b9
  namespace: format-1
  resourceVersion: "509"
  uid: 00b22db7-edc7-49b5-87a0-a620bc962a41
spec:
  replicas: 0
  selector:
    matchLabels:
      app: asleep
      pod-template-hash: c5cf8b7b9
  template:
    metadata:
      labels:
        app: asleep
        pod-template-hash: c5cf8b7b9
    spec:
      containers:
      - image: app:1
        imagePullPolicy: IfNotPresent
        name: app
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
status:
  observedGeneration: 5
  replicas: 0
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  annotations:
    deployment.kubernetes.io/desired-replicas: "5"
    deployment.kubernetes.io/max-replicas: "7"
    deployment.kubernetes.io/revision: "2"
    schedule.rs/held: '{"by":"released","kind":"Deployment","wrote":"0"}'
    schedule.rs/own-size: "5"
  creationTimestamp: "2026-12-26T16:32:16Z"
  generation: 3
  labels:
    app: released
    pod-template-hash: 64f8b947b5
  managedFields:
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:deployment.kubernetes.io/desired-replicas: {}
          f:deployment.kubernetes.io/max-replicas: {}
          f:deployment.kubernetes.io/revision: {}
          f:schedule.rs/held: {}
          f:schedule.rs/own-size: {}
        f:labels:
          .: {}
          f:app: {}
          f:pod-template-hash: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"52143d23-987d-4562-ab35-c929d7854492"}: {}
      f:spec:
        f:replicas: {}
        f:selector: {}
        f:template:
          f:metadata:
            f:labels:
              .: {}
              f:app: {}
              f:pod-template-hash: {}
          f:spec:
            f:containers:
              k:{"name":"app"}:
                .: {}
                f:image: {}
                f:imagePullPolicy: {}
                f:name: {}
                f:resources: {}
                f:terminationMessagePath: {}
                f:terminationMessagePolicy: {}
            f:dnsPolicy: {}
            f:restartPolicy: {}
            f:schedulerName: {}
            f:securityContext: {}
            f:terminationGracePeriodSeconds: {}
    manager: kube-controller-manager
    operation: Update
    time: "2026-12-26T16:32:18Z"
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:availableReplicas: {}
        f:fullyLabeledReplicas: {}
        f:observedGeneration: {}
        f:readyReplicas: {}
        f:replicas: {}
    manager: kube-controller-manager
    operation: Update
    subresource: status
    time: "2026-12-26T16:32:18Z"
  name: released-64f8b947b5
  namespace: format-1
  resourceVersion: "598"
  uid: 97e2938a-f50d-4838-a986-d1128a9975ac
spec:
  replicas: 5
  selector:
    matchLabels:
      app: released
      pod-template-hash: 64f8b947b5
  template:
    metadata:
      labels:
        app: released
        pod-template-hash: 64f8b947b5
    spec:
      containers:
      - image: app:2
        imagePullPolicy: IfNotPresent
        name: app
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
status:
  availableReplicas: 5
  fullyLabeledReplicas: 5
  observedGeneration: 3
  readyReplicas: 5
  replicas: 5
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  annotations:
    deployment.kubernetes.io/desired-replicas: "0"
    deployment.kubernetes.io/max-replicas: "0"
    deployment.kubernetes.io/revision: "1"
    schedule.rs/held: '{"by":"released","kind":"Deployment","wrote":"0"}'
    schedule.rs/own-size: "2"
  creationTimestamp: "2026-12-26T16:32:16Z"
  generation: 5
  labels:
    app: released
    pod-template-hash: 7554fd5fb6
  managedFields:
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:deployment.kubernetes.io/desired-replicas: {}
          f:deployment.kubernetes.io/max-replicas: {}
          f:deployment.kubernetes.io/revision: {}
          f:schedule.rs/held: {}
          f:schedule.rs/own-size: {}
        f:labels:
          .: {}
          f:app: {}
          f:pod-template-hash: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"52143d23-987d-4562-ab35-c929d7854492"}: {}
      f:spec:
        f:replicas: {}
        f:selector: {}
        f:template:
          f:metadata:
            f:labels:
              .: {}
              f:app: {}
              f:pod-template-hash: {}
          f:spec:
            f:containers:
              k:{"name":"app"}:
                .: {}
                f:image: {}
                f:imagePullPolicy: {}
                f:name: {}
                f:resources: {}
                f:terminationMessagePath: {}
                f:terminationMessagePolicy: {}
            f:dnsPolicy: {}
            f:restartPolicy: {}
            f:schedulerName: {}
            f:securityContext: {}
            f:terminationGracePeriodSeconds: {}
    manager: kube-controller-manager
    operation: Update
    time: "2026-12-26T16:32:16Z"
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:observedGeneration: {}
        f:replicas: {}
    manager: kube-controller-manager
    operation: Update
    subresource: status
    time: "2026-12-26T16:32:16Z"
  name: released-7554fd5fb6
  namespace: format-1
  resourceVersion: "380"
  uid: 003221a6-f7ba-4742-9623-2c4784d473d0
spec:
  replicas: 0
  selector:
    matchLabels:
      app: released
      pod-template-hash: 7554fd5fb6
  template:
    metadata:
      labels:
        app: released
        pod-template-hash: 7554fd5fb6
    spec:
      containers:
      - image: app:1
        imagePullPolicy: IfNotPresent
        name: app
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
status:
  observedGeneration: 5
  replicas: 0
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    deployment.kubernetes.io/revision: "2"
  creationTimestamp: "2026-12-26T16:32:16Z"
  generation: 6
  labels:
    version: v2
  managedFields:
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:version: {}
      f:spec:
        f:selector: {}
        f:template:
          f:metadata:
            f:labels:
              f:app: {}
          f:spec:
            f:containers:
              k:{"name":"app"}:
                .: {}
                f:image: {}
                f:name: {}
    manager: kubectl
    operation: Apply
    time: "2026-12-26T16:32:16Z"
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:deployment.kubernetes.io/revision: {}
      f:status:
        f:availableReplicas: {}
        f:conditions:
          .: {}
          k:{"type":"Available"}:
            .: {}
            f:lastTransitionTime: {}
            f:lastUpdateTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Progressing"}:
            .: {}
            f:lastTransitionTime: {}
            f:lastUpdateTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:observedGeneration: {}
        f:readyReplicas: {}
        f:replicas: {}
        f:updatedReplicas: {}
    manager: kube-controller-manager
    operation: Update
    subresource: status
    time: "2026-12-26T16:32:18Z"
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:replicas: {}
    manager: tdset-controller
    operation: Update
    time: "2026-12-26T16:32:18Z"
  name: released
  namespace: format-1
  resourceVersion: "599"
  uid: 52143d23-987d-4562-ab35-c929d7854492
spec:
  progressDeadlineSeconds: 600
  replicas: 5
  revisionHistoryLimit: 10
  selector:
    matchLabels:
      app: released
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        app: released
    spec:
      containers:
      - image: app:2
        imagePullPolicy: IfNotPresent
        name: app
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
status:
  availableReplicas: 5
  conditions:
  - lastTransitionTime: "2026-12-26T16:32:16Z"
    lastUpdateTime: "2026-12-26T16:32:16Z"
    message: ReplicaSet "released-64f8b947b5" has successfully progressed.
    reason: NewReplicaSetAvailable
    status: "True"
    type: Progressing
  - lastTransitionTime: "2026-12-26T16:32:18Z"
    lastUpdateTime: "2026-12-26T16:32:18Z"
    message: Deployment has minimum availability.
    reason: MinimumReplicasAvailable
    status: "True"
    type: Available
  observedGeneration: 6
  readyReplicas: 5
  replicas: 5
  updatedReplicas: 5
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    deployment.kubernetes.io/revision: "2"
    schedule.rs/held: '{"by":"asleep","kind":"Deployment","wrote":"0"}'
    schedule.rs/own-size: "5"
  creationTimestamp: "2026-12-26T16:32:17Z"
  generation: 5
  labels:
    version: v2
  managedFields:
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:version: {}
      f:spec:
        f:selector: {}
        f:template:
          f:metadata:
            f:labels:
              f:app: {}
          f:spec:
            f:containers:
              k:{"name":"app"}:
                .: {}
                f:image: {}
                f:name: {}
    manager: kubectl
    operation: Apply
    time: "2026-12-26T16:32:17Z"
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:deployment.kubernetes.io/revision: {}
      f:status:
        f:conditions:
          .: {}
          k:{"type":"Available"}:
            .: {}
            f:lastTransitionTime: {}
            f:lastUpdateTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Progressing"}:
            .: {}
            f:lastTransitionTime: {}
            f:lastUpdateTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:observedGeneration: {}
    manager: kube-controller-manager
    operation: Update
    subresource: status
    time: "2026-12-26T16:32:17Z"
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:schedule.rs/held: {}
          f:schedule.rs/own-size: {}
      f:spec:
        f:replicas: {}
    manager: tdset-controller
    operation: Update
    time: "2026-12-26T16:32:17Z"
  name: asleep
  namespace: format-1
  resourceVersion: "529"
  uid: 4874ac61-33db-439c-aeeb-6ce7741c31c3
spec:
  progressDeadlineSeconds: 600
  replicas: 0
  revisionHistoryLimit: 10
  selector:
    matchLabels:
      app: asleep
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        app: asleep
    spec:
      containers:
      - image: app:2
        imagePullPolicy: IfNotPresent
        name: app
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
status:
  conditions:
  - lastTransitionTime: "2026-12-26T16:32:17Z"
    lastUpdateTime: "2026-12-26T16:32:17Z"
    message: ReplicaSet "asleep-c5cf8b7b9" has successfully progressed.
    reason: NewReplicaSetAvailable
    status: "True"
    type: Progressing
  - lastTransitionTime: "2026-12-26T16:32:17Z"
    lastUpdateTime: "2026-12-26T16:32:17Z"
    message: Deployment has minimum availability.
    reason: MinimumReplicasAvailable
    status: "True"
    type: Available
  observedGeneration: 5
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  creationTimestamp: "2026-12-26T16:32:17Z"
  labels:
    version: v1
  managedFields:
  - apiVersion: autoscaling/v2
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:version: {}
      f:spec:
        f:maxReplicas: {}
        f:scaleTargetRef:
          f:apiVersion: {}
          f:kind: {}
          f:name: {}
    manager: kubectl
    operation: Apply
    time: "2026-12-26T16:32:17Z"
  - apiVersion: autoscaling/v2
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:minReplicas: {}
    manager: tdset-controller
    operation: Update
    time: "2026-12-26T16:32:18Z"
  name: api
  namespace: format-1
  resourceVersion: "557"
  uid: ff08cae8-15e8-4dde-8798-edd7de19da39
spec:
  maxReplicas: 10
  metrics:
  - resource:
      name: cpu
      target:
        averageUtilization: 80
        type: Utilization
    type: Resource
  minReplicas: 2
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: api
status:
  currentMetrics: null
  desiredReplicas: 0
---
apiVersion: schedule.rs/v1
kind: TDSet
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"schedule.rs/v1","kind":"TDSet","metadata":{"annotations":{},"name":"asleep","namespace":"format-1"},"spec":{"defaultReplica":0,"scaleTargetRef":{"apiVersion":"apps/v1","kind":"Deployment","name":"asleep"}}}
  creationTimestamp: "2026-12-26T16:32:17Z"
  finalizers:
  - schedule.rs/release
  generation: 3
  managedFields:
  - apiVersion: schedule.rs/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:kubectl.kubernetes.io/last-applied-configuration: {}
      f:spec:
        .: {}
        f:scaleTargetRef:
          .: {}
          f:apiVersion: {}
          f:kind: {}
          f:name: {}
    manager: kubectl-client-side-apply
    operation: Update
    time: "2026-12-26T16:32:17Z"
  - apiVersion: schedule.rs/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          .: {}
          v:"schedule.rs/release": {}
    manager: tdset-controller
    operation: Update
    time: "2026-12-26T16:32:17Z"
  - apiVersion: schedule.rs/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:activeRule: {}
        f:conditions:
          .: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:desiredReplicas: {}
        f:observedGeneration: {}
        f:readyReplicas: {}
        f:target: {}
    manager: tdset-controller
    operation: Update
    subresource: status
    time: "2026-12-26T16:32:17Z"
  - apiVersion: schedule.rs/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:defaultReplica: {}
    manager: test.test
    operation: Update
    time: "2026-12-26T16:32:17Z"
  name: asleep
  namespace: format-1
  resourceVersion: "530"
  uid: e2b3579a-5d6b-4063-b3cb-8a548fe693c7
spec:
  defaultReplica: 0
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: asleep
status:
  activeRule: default
  conditions:
  - lastTransitionTime: "2026-12-26T16:32:17Z"
    message: 0 of 0 pods are ready.
    observedGeneration: 3
    reason: Reconciled
    status: "True"
    type: Ready
  desiredReplicas: 0
  observedGeneration: 3
  readyReplicas: 0
  target: Deployment/asleep
