# Objects of format 1, as the controller of commit 4c264f4 left them on Kubernetes 1.34:
# the output of kubectl get --show-managed-fields -o yaml. Do not edit or regenerate it.
apiVersion: schedule.rs/v1
kind: TDSet
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"schedule.rs/v1","kind":"TDSet","metadata":{"annotations":{},"name":"autoscaled","namespace":"format-1"},"spec":{"defaultReplica":4,"scaleTargetRef":{"apiVersion":"apps/v1","kind":"Deployment","name":"autoscaled"}}}
  creationTimestamp: "2026-12-26T09:30:31Z"
  finalizers:
  - schedule.rs/release
  generation: 1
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
        f:defaultReplica: {}
        f:scaleTargetRef:
          .: {}
          f:apiVersion: {}
          f:kind: {}
          f:name: {}
    manager: kubectl-client-side-apply
    operation: Update
    time: "2026-12-26T09:30:31Z"
  - apiVersion: schedule.rs/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          .: {}
          v:"schedule.rs/release": {}
    manager: tdset-controller
    operation: Update
    time: "2026-12-26T09:30:31Z"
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
    time: "2026-12-26T09:30:31Z"
  name: autoscaled
  namespace: format-1
  resourceVersion: "464"
  uid: c6fce7be-97e9-4b00-a4c4-a9863e20cafa
spec:
  defaultReplica: 4
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: autoscaled
status:
  activeRule: default
  conditions:
  - lastTransitionTime: "2026-12-26T09:30:31Z"
    message: 4 of 4 pods are ready.
    observedGeneration: 1
    reason: Reconciled
    status: "True"
    type: Ready
  desiredReplicas: 4
  observedGeneration: 1
  readyReplicas: 4
  target: Deployment/autoscaled
---
apiVersion: schedule.rs/v1
kind: TDSet
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"schedule.rs/v1","kind":"TDSet","metadata":{"annotations":{},"name":"parked","namespace":"format-1"},"spec":{"defaultReplica":3,"scaleTargetRef":{"apiVersion":"apps/v1","kind":"Deployment","name":"parked"}}}
  creationTimestamp: "2026-12-26T09:30:31Z"
  finalizers:
  - schedule.rs/release
  generation: 2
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
    time: "2026-12-26T09:30:31Z"
  - apiVersion: schedule.rs/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          .: {}
          v:"schedule.rs/release": {}
    manager: tdset-controller
    operation: Update
    time: "2026-12-26T09:30:31Z"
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
    time: "2026-12-26T09:30:32Z"
  - apiVersion: schedule.rs/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:defaultReplica: {}
    manager: test.test
    operation: Update
    time: "2026-12-26T09:30:32Z"
  name: parked
  namespace: format-1
  resourceVersion: "586"
  uid: da8a4344-2b26-4d81-aac3-13af6e84c900
spec:
  defaultReplica: 0
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: parked
status:
  activeRule: default
  conditions:
  - lastTransitionTime: "2026-12-26T09:30:32Z"
    message: 0 of 0 pods are ready.
    observedGeneration: 2
    reason: Reconciled
    status: "True"
    type: Ready
  desiredReplicas: 0
  observedGeneration: 2
  readyReplicas: 0
  target: Deployment/parked
---
apiVersion: schedule.rs/v1
kind: TDSet
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"schedule.rs/v1","kind":"TDSet","metadata":{"annotations":{},"name":"raised","namespace":"format-1"},"spec":{"defaultReplica":4,"scaleTargetRef":{"apiVersion":"apps/v1","kind":"Deployment","name":"raised"}}}
  creationTimestamp: "2026-12-26T09:30:31Z"
  finalizers:
  - schedule.rs/release
  generation: 1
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
        f:defaultReplica: {}
        f:scaleTargetRef:
          .: {}
          f:apiVersion: {}
          f:kind: {}
          f:name: {}
    manager: kubectl-client-side-apply
    operation: Update
    time: "2026-12-26T09:30:31Z"
  - apiVersion: schedule.rs/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          .: {}
          v:"schedule.rs/release": {}
    manager: tdset-controller
    operation: Update
    time: "2026-12-26T09:30:31Z"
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
    time: "2026-12-26T09:30:31Z"
  name: raised
  namespace: format-1
  resourceVersion: "497"
  uid: 3b65790d-df5e-48fa-8e21-4925ca197031
spec:
  defaultReplica: 4
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: raised
status:
  activeRule: default
  conditions:
  - lastTransitionTime: "2026-12-26T09:30:31Z"
    message: 4 of 4 pods are ready.
    observedGeneration: 1
    reason: Reconciled
    status: "True"
    type: Ready
  desiredReplicas: 4
  observedGeneration: 1
  readyReplicas: 4
  target: Deployment/raised
---
apiVersion: schedule.rs/v1
kind: TDSet
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"schedule.rs/v1","kind":"TDSet","metadata":{"annotations":{},"name":"rest","namespace":"format-1"},"spec":{"defaultReplica":1,"selector":{}}}
  creationTimestamp: "2026-12-26T09:30:31Z"
  finalizers:
  - schedule.rs/release
  generation: 1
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
        f:defaultReplica: {}
        f:selector: {}
    manager: kubectl-client-side-apply
    operation: Update
    time: "2026-12-26T09:30:31Z"
  - apiVersion: schedule.rs/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          .: {}
          v:"schedule.rs/release": {}
    manager: tdset-controller
    operation: Update
    time: "2026-12-26T09:30:31Z"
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
        f:workloads:
          .: {}
          f:held: {}
          f:passedOver: {}
          f:selected: {}
    manager: tdset-controller
    operation: Update
    subresource: status
    time: "2026-12-26T09:30:31Z"
  name: rest
  namespace: format-1
  resourceVersion: "523"
  uid: 9abe1c6a-c8a5-4626-b474-6885c13c43c9
spec:
  defaultReplica: 1
  selector: {}
status:
  activeRule: default
  conditions:
  - lastTransitionTime: "2026-12-26T09:30:31Z"
    message: 7 workloads are selected, 2 held and 5 passed over.
    observedGeneration: 1
    reason: Reconciled
    status: "True"
    type: Ready
  desiredReplicas: 1
  observedGeneration: 1
  readyReplicas: 2
  target: all workloads
  workloads:
    held: 2
    passedOver: 5
    selected: 7
---
apiVersion: schedule.rs/v1
kind: TDSet
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"schedule.rs/v1","kind":"TDSet","metadata":{"annotations":{},"name":"shop","namespace":"format-1"},"spec":{"container":{"image":"shop:1","port":8000},"defaultReplica":2}}
  creationTimestamp: "2026-12-26T09:30:31Z"
  finalizers:
  - schedule.rs/release
  generation: 1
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
        f:container:
          .: {}
          f:image: {}
          f:port: {}
        f:defaultReplica: {}
    manager: kubectl-client-side-apply
    operation: Update
    time: "2026-12-26T09:30:31Z"
  - apiVersion: schedule.rs/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          .: {}
          v:"schedule.rs/release": {}
    manager: tdset-controller
    operation: Update
    time: "2026-12-26T09:30:31Z"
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
        f:deploymentName: {}
        f:desiredReplicas: {}
        f:observedGeneration: {}
        f:readyReplicas: {}
        f:target: {}
    manager: tdset-controller
    operation: Update
    subresource: status
    time: "2026-12-26T09:30:31Z"
  name: shop
  namespace: format-1
  resourceVersion: "541"
  uid: 6f8b4379-6c9e-4d73-9772-a46ab9ec5a5b
spec:
  container:
    image: shop:1
    port: 8000
  defaultReplica: 2
status:
  activeRule: default
  conditions:
  - lastTransitionTime: "2026-12-26T09:30:31Z"
    message: 2 of 2 pods are ready.
    observedGeneration: 1
    reason: Reconciled
    status: "True"
    type: Ready
  deploymentName: shop
  desiredReplicas: 2
  observedGeneration: 1
  readyReplicas: 2
  target: Deployment/shop
---
apiVersion: schedule.rs/v1
kind: TDSet
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"schedule.rs/v1","kind":"TDSet","metadata":{"annotations":{},"name":"w","namespace":"format-1"},"spec":{"defaultReplica":0,"scaleTargetRef":{"apiVersion":"format-1.test/v1","kind":"Widget","name":"w"}}}
    schedule.rs/held-kinds: '[{"kind":"Widget","apiVersion":"format-1.test/v1"}]'
  creationTimestamp: "2026-12-26T09:30:31Z"
  finalizers:
  - schedule.rs/release
  generation: 1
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
        f:defaultReplica: {}
        f:scaleTargetRef:
          .: {}
          f:apiVersion: {}
          f:kind: {}
          f:name: {}
    manager: kubectl-client-side-apply
    operation: Update
    time: "2026-12-26T09:30:31Z"
  - apiVersion: schedule.rs/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:schedule.rs/held-kinds: {}
        f:finalizers:
          .: {}
          v:"schedule.rs/release": {}
    manager: tdset-controller
    operation: Update
    time: "2026-12-26T09:30:31Z"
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
    time: "2026-12-26T09:30:31Z"
  name: w
  namespace: format-1
  resourceVersion: "540"
  uid: 2dd6ca2f-0c33-4641-a7e2-caec623c3462
spec:
  defaultReplica: 0
  scaleTargetRef:
    apiVersion: format-1.test/v1
    kind: Widget
    name: w
status:
  activeRule: default
  conditions:
  - lastTransitionTime: "2026-12-26T09:30:31Z"
    message: 0 of 0 pods are ready.
    observedGeneration: 1
    reason: Reconciled
    status: "True"
    type: Ready
  desiredReplicas: 0
  observedGeneration: 1
  readyReplicas: 0
  target: Widget/w
---
apiVersion: schedule.rs/v1
kind: TDSet
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"schedule.rs/v1","kind":"TDSet","metadata":{"annotations":{},"name":"web","namespace":"format-1"},"spec":{"defaultReplica":0,"scaleTargetRef":{"apiVersion":"apps/v1","kind":"Deployment","name":"web"}}}
  creationTimestamp: "2026-12-26T09:30:31Z"
  finalizers:
  - schedule.rs/release
  generation: 1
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
        f:defaultReplica: {}
        f:scaleTargetRef:
          .: {}
          f:apiVersion: {}
          f:kind: {}
          f:name: {}
    manager: kubectl-client-side-apply
    operation: Update
    time: "2026-12-26T09:30:31Z"
  - apiVersion: schedule.rs/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          .: {}
          v:"schedule.rs/release": {}
    manager: tdset-controller
    operation: Update
    time: "2026-12-26T09:30:31Z"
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
    time: "2026-12-26T09:30:31Z"
  name: web
  namespace: format-1
  resourceVersion: "460"
  uid: b52cc40d-0f3e-43ed-aa6d-622ad74cfe1b
spec:
  defaultReplica: 0
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: web
status:
  activeRule: default
  conditions:
  - lastTransitionTime: "2026-12-26T09:30:31Z"
    message: 0 of 0 pods are ready.
    observedGeneration: 1
    reason: Reconciled
    status: "True"
    type: Ready
  desiredReplicas: 0
  observedGeneration: 1
  readyReplicas: 0
  target: Deployment/web
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    deployment.kubernetes.io/revision: "1"
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{},"labels":{"app":"autoscaled"},"name":"autoscaled","namespace":"format-1"},"spec":{"replicas":4,"selector":{"matchLabels":{"app":"autoscaled"}},"template":{"metadata":{"labels":{"app":"autoscaled"}},"spec":{"containers":[{"image":"app:1","name":"app"}]}}}}
  creationTimestamp: "2026-12-26T09:30:30Z"
  generation: 1
  labels:
    app: autoscaled
  managedFields:
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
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
    time: "2026-12-26T09:30:30Z"
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:labels:
          .: {}
          f:app: {}
      f:spec:
        f:progressDeadlineSeconds: {}
        f:replicas: {}
        f:revisionHistoryLimit: {}
        f:selector: {}
        f:strategy:
          f:rollingUpdate:
            .: {}
            f:maxSurge: {}
            f:maxUnavailable: {}
          f:type: {}
        f:template:
          f:metadata:
            f:labels:
              .: {}
              f:app: {}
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
    manager: kubectl-client-side-apply
    operation: Update
    time: "2026-12-26T09:30:30Z"
  name: autoscaled
  namespace: format-1
  resourceVersion: "385"
  uid: 68f586a7-590a-46eb-a0e4-448e346b7359
spec:
  progressDeadlineSeconds: 600
  replicas: 4
  revisionHistoryLimit: 10
  selector:
    matchLabels:
      app: autoscaled
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        app: autoscaled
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
  availableReplicas: 4
  conditions:
  - lastTransitionTime: "2026-12-26T09:30:30Z"
    lastUpdateTime: "2026-12-26T09:30:30Z"
    message: Deployment has minimum availability.
    reason: MinimumReplicasAvailable
    status: "True"
    type: Available
  - lastTransitionTime: "2026-12-26T09:30:30Z"
    lastUpdateTime: "2026-12-26T09:30:30Z"
    message: ReplicaSet "autoscaled-84679654dd" has successfully progressed.
    reason: NewReplicaSetAvailable
    status: "True"
    type: Progressing
  observedGeneration: 1
  readyReplicas: 4
  replicas: 4
  updatedReplicas: 4
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    deployment.kubernetes.io/revision: "1"
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{},"labels":{"app":"capped"},"name":"capped","namespace":"format-1"},"spec":{"replicas":5,"selector":{"matchLabels":{"app":"capped"}},"template":{"metadata":{"labels":{"app":"capped"}},"spec":{"containers":[{"image":"app:1","name":"app"}]}}}}
    schedule.rs/held: '{"by":"rest","kind":"Deployment","wrote":"1"}'
    schedule.rs/own-size: "5"
  creationTimestamp: "2026-12-26T09:30:30Z"
  generation: 2
  labels:
    app: capped
  managedFields:
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:labels:
          .: {}
          f:app: {}
      f:spec:
        f:progressDeadlineSeconds: {}
        f:revisionHistoryLimit: {}
        f:selector: {}
        f:strategy:
          f:rollingUpdate:
            .: {}
            f:maxSurge: {}
            f:maxUnavailable: {}
          f:type: {}
        f:template:
          f:metadata:
            f:labels:
              .: {}
              f:app: {}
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
    manager: kubectl-client-side-apply
    operation: Update
    time: "2026-12-26T09:30:30Z"
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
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
    time: "2026-12-26T09:30:31Z"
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
    time: "2026-12-26T09:30:31Z"
  name: capped
  namespace: format-1
  resourceVersion: "500"
  uid: f0266700-74b2-4620-a65a-92483c7fa661
spec:
  progressDeadlineSeconds: 600
  replicas: 1
  revisionHistoryLimit: 10
  selector:
    matchLabels:
      app: capped
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        app: capped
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
  availableReplicas: 1
  conditions:
  - lastTransitionTime: "2026-12-26T09:30:30Z"
    lastUpdateTime: "2026-12-26T09:30:30Z"
    message: Deployment has minimum availability.
    reason: MinimumReplicasAvailable
    status: "True"
    type: Available
  - lastTransitionTime: "2026-12-26T09:30:30Z"
    lastUpdateTime: "2026-12-26T09:30:30Z"
    message: ReplicaSet "capped-7d4dd96d" has successfully progressed.
    reason: NewReplicaSetAvailable
    status: "True"
    type: Progressing
  observedGeneration: 2
  readyReplicas: 1
  replicas: 1
  updatedReplicas: 1
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    deployment.kubernetes.io/revision: "1"
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{},"labels":{"app":"parked"},"name":"parked","namespace":"format-1"},"spec":{"replicas":2,"selector":{"matchLabels":{"app":"parked"}},"template":{"metadata":{"labels":{"app":"parked"}},"spec":{"containers":[{"image":"app:1","name":"app"}]}}}}
    schedule.rs/held: '{"by":"parked","kind":"Deployment","wrote":"0"}'
    schedule.rs/own-size: "3"
  creationTimestamp: "2026-12-26T09:30:30Z"
  generation: 3
  labels:
    app: parked
  managedFields:
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:labels:
          .: {}
          f:app: {}
      f:spec:
        f:progressDeadlineSeconds: {}
        f:revisionHistoryLimit: {}
        f:selector: {}
        f:strategy:
          f:rollingUpdate:
            .: {}
            f:maxSurge: {}
            f:maxUnavailable: {}
          f:type: {}
        f:template:
          f:metadata:
            f:labels:
              .: {}
              f:app: {}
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
    manager: kubectl-client-side-apply
    operation: Update
    time: "2026-12-26T09:30:30Z"
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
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
    time: "2026-12-26T09:30:32Z"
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
    time: "2026-12-26T09:30:32Z"
  name: parked
  namespace: format-1
  resourceVersion: "582"
  uid: 0950be21-abf3-42fd-b441-fca7f5c51924
spec:
  progressDeadlineSeconds: 600
  replicas: 0
  revisionHistoryLimit: 10
  selector:
    matchLabels:
      app: parked
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        app: parked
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
  conditions:
  - lastTransitionTime: "2026-12-26T09:30:30Z"
    lastUpdateTime: "2026-12-26T09:30:30Z"
    message: ReplicaSet "parked-7d4b8cb6bd" has successfully progressed.
    reason: NewReplicaSetAvailable
    status: "True"
    type: Progressing
  - lastTransitionTime: "2026-12-26T09:30:32Z"
    lastUpdateTime: "2026-12-26T09:30:32Z"
    message: Deployment has minimum availability.
    reason: MinimumReplicasAvailable
    status: "True"
    type: Available
  observedGeneration: 3
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    deployment.kubernetes.io/revision: "1"
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{},"labels":{"app":"raised"},"name":"raised","namespace":"format-1"},"spec":{"replicas":2,"selector":{"matchLabels":{"app":"raised"}},"template":{"metadata":{"labels":{"app":"raised"}},"spec":{"containers":[{"image":"app:1","name":"app"}]}}}}
    schedule.rs/held: '{"by":"raised","kind":"Deployment","wrote":"4"}'
    schedule.rs/own-size: "2"
  creationTimestamp: "2026-12-26T09:30:30Z"
  generation: 2
  labels:
    app: raised
  managedFields:
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:labels:
          .: {}
          f:app: {}
      f:spec:
        f:progressDeadlineSeconds: {}
        f:revisionHistoryLimit: {}
        f:selector: {}
        f:strategy:
          f:rollingUpdate:
            .: {}
            f:maxSurge: {}
            f:maxUnavailable: {}
          f:type: {}
        f:template:
          f:metadata:
            f:labels:
              .: {}
              f:app: {}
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
    manager: kubectl-client-side-apply
    operation: Update
    time: "2026-12-26T09:30:30Z"
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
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
    time: "2026-12-26T09:30:31Z"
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
    time: "2026-12-26T09:30:31Z"
  name: raised
  namespace: format-1
  resourceVersion: "491"
  uid: 6190def7-c3a1-4326-a932-4e3a9b676109
spec:
  progressDeadlineSeconds: 600
  replicas: 4
  revisionHistoryLimit: 10
  selector:
    matchLabels:
      app: raised
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        app: raised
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
  availableReplicas: 4
  conditions:
  - lastTransitionTime: "2026-12-26T09:30:30Z"
    lastUpdateTime: "2026-12-26T09:30:30Z"
    message: ReplicaSet "raised-f8b8b49b7" has successfully progressed.
    reason: NewReplicaSetAvailable
    status: "True"
    type: Progressing
  - lastTransitionTime: "2026-12-26T09:30:31Z"
    lastUpdateTime: "2026-12-26T09:30:31Z"
    message: Deployment has minimum availability.
    reason: MinimumReplicasAvailable
    status: "True"
    type: Available
  observedGeneration: 2
  readyReplicas: 4
  replicas: 4
  updatedReplicas: 4
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    deployment.kubernetes.io/revision: "1"
  creationTimestamp: "2026-12-26T09:30:31Z"
  generation: 1
  labels:
    app.kubernetes.io/created-by: controller-manager
    app.kubernetes.io/instance: shop
    app.kubernetes.io/managed-by: tdset-controller
    app.kubernetes.io/name: TDSet
    app.kubernetes.io/part-of: tdset-operator
    app.kubernetes.io/version: v1
  managedFields:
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
    time: "2026-12-26T09:30:31Z"
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:app.kubernetes.io/created-by: {}
          f:app.kubernetes.io/instance: {}
          f:app.kubernetes.io/managed-by: {}
          f:app.kubernetes.io/name: {}
          f:app.kubernetes.io/part-of: {}
          f:app.kubernetes.io/version: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"6f8b4379-6c9e-4d73-9772-a46ab9ec5a5b"}: {}
      f:spec:
        f:progressDeadlineSeconds: {}
        f:replicas: {}
        f:revisionHistoryLimit: {}
        f:selector: {}
        f:strategy:
          f:rollingUpdate:
            .: {}
            f:maxSurge: {}
            f:maxUnavailable: {}
          f:type: {}
        f:template:
          f:metadata:
            f:labels:
              .: {}
              f:app.kubernetes.io/created-by: {}
              f:app.kubernetes.io/instance: {}
              f:app.kubernetes.io/name: {}
              f:app.kubernetes.io/part-of: {}
              f:app.kubernetes.io/version: {}
          f:spec:
            f:containers:
              k:{"name":"shop"}:
                .: {}
                f:image: {}
                f:imagePullPolicy: {}
                f:name: {}
                f:ports:
                  .: {}
                  k:{"containerPort":8000,"protocol":"TCP"}:
                    .: {}
                    f:containerPort: {}
                    f:name: {}
                    f:protocol: {}
                f:resources: {}
                f:terminationMessagePath: {}
                f:terminationMessagePolicy: {}
            f:dnsPolicy: {}
            f:restartPolicy: {}
            f:schedulerName: {}
            f:securityContext: {}
            f:terminationGracePeriodSeconds: {}
    manager: tdset-controller
    operation: Update
    time: "2026-12-26T09:30:31Z"
  name: shop
  namespace: format-1
  ownerReferences:
  - apiVersion: schedule.rs/v1
    blockOwnerDeletion: true
    controller: true
    kind: TDSet
    name: shop
    uid: 6f8b4379-6c9e-4d73-9772-a46ab9ec5a5b
  resourceVersion: "539"
  uid: bd280602-5d8b-46b4-af16-7b8de498ed13
spec:
  progressDeadlineSeconds: 600
  replicas: 2
  revisionHistoryLimit: 10
  selector:
    matchLabels:
      app.kubernetes.io/created-by: controller-manager
      app.kubernetes.io/instance: shop
      app.kubernetes.io/name: TDSet
      app.kubernetes.io/part-of: tdset-operator
      app.kubernetes.io/version: v1
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        app.kubernetes.io/created-by: controller-manager
        app.kubernetes.io/instance: shop
        app.kubernetes.io/name: TDSet
        app.kubernetes.io/part-of: tdset-operator
        app.kubernetes.io/version: v1
    spec:
      containers:
      - image: shop:1
        imagePullPolicy: IfNotPresent
        name: shop
        ports:
        - containerPort: 8000
          name: tdset
          protocol: TCP
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
status:
  availableReplicas: 2
  conditions:
  - lastTransitionTime: "2026-12-26T09:30:31Z"
    lastUpdateTime: "2026-12-26T09:30:31Z"
    message: Deployment has minimum availability.
    reason: MinimumReplicasAvailable
    status: "True"
    type: Available
  - lastTransitionTime: "2026-12-26T09:30:31Z"
    lastUpdateTime: "2026-12-26T09:30:31Z"
    message: ReplicaSet "shop-547597b9d6" has successfully progressed.
    reason: NewReplicaSetAvailable
    status: "True"
    type: Progressing
  observedGeneration: 1
  readyReplicas: 2
  replicas: 2
  updatedReplicas: 2
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    deployment.kubernetes.io/revision: "1"
    schedule.rs/held: '{"by":"web","kind":"Deployment","wrote":"0"}'
    schedule.rs/own-size: "3"
  creationTimestamp: "2026-12-26T09:30:30Z"
  generation: 2
  labels:
    app: web
  managedFields:
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:app: {}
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
    manager: helm
    operation: Apply
    time: "2026-12-26T09:30:30Z"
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
    time: "2026-12-26T09:30:31Z"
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
    time: "2026-12-26T09:30:31Z"
  name: web
  namespace: format-1
  resourceVersion: "452"
  uid: fa2377d6-e9f6-4b37-a96f-e9058dd3cbd4
spec:
  progressDeadlineSeconds: 600
  replicas: 0
  revisionHistoryLimit: 10
  selector:
    matchLabels:
      app: web
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        app: web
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
  conditions:
  - lastTransitionTime: "2026-12-26T09:30:30Z"
    lastUpdateTime: "2026-12-26T09:30:30Z"
    message: Deployment has minimum availability.
    reason: MinimumReplicasAvailable
    status: "True"
    type: Available
  - lastTransitionTime: "2026-12-26T09:30:30Z"
    lastUpdateTime: "2026-12-26T09:30:30Z"
    message: ReplicaSet "web-56f8bf5dcc" has successfully progressed.
    reason: NewReplicaSetAvailable
    status: "True"
    type: Progressing
  observedGeneration: 2
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"apps/v1","kind":"StatefulSet","metadata":{"annotations":{},"labels":{"app":"db"},"name":"db","namespace":"format-1"},"spec":{"replicas":2,"selector":{"matchLabels":{"app":"db"}},"template":{"metadata":{"labels":{"app":"db"}},"spec":{"containers":[{"image":"app:1","name":"app"}]}}}}
    schedule.rs/held: '{"by":"rest","kind":"StatefulSet","wrote":"1"}'
    schedule.rs/own-size: "2"
  creationTimestamp: "2026-12-26T09:30:30Z"
  generation: 2
  labels:
    app: db
  managedFields:
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:labels:
          .: {}
          f:app: {}
      f:spec:
        f:persistentVolumeClaimRetentionPolicy:
          .: {}
          f:whenDeleted: {}
          f:whenScaled: {}
        f:podManagementPolicy: {}
        f:revisionHistoryLimit: {}
        f:selector: {}
        f:template:
          f:metadata:
            f:labels:
              .: {}
              f:app: {}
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
        f:updateStrategy:
          f:rollingUpdate:
            .: {}
            f:partition: {}
          f:type: {}
    manager: kubectl-client-side-apply
    operation: Update
    time: "2026-12-26T09:30:30Z"
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:availableReplicas: {}
        f:collisionCount: {}
        f:currentReplicas: {}
        f:currentRevision: {}
        f:observedGeneration: {}
        f:readyReplicas: {}
        f:replicas: {}
        f:updateRevision: {}
        f:updatedReplicas: {}
    manager: kube-controller-manager
    operation: Update
    subresource: status
    time: "2026-12-26T09:30:31Z"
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
    time: "2026-12-26T09:30:31Z"
  name: db
  namespace: format-1
  resourceVersion: "493"
  uid: eb5b5042-afd5-4997-84eb-6bc31dee8a70
spec:
  persistentVolumeClaimRetentionPolicy:
    whenDeleted: Retain
    whenScaled: Retain
  podManagementPolicy: OrderedReady
  replicas: 1
  revisionHistoryLimit: 10
  selector:
    matchLabels:
      app: db
  serviceName: ""
  template:
    metadata:
      labels:
        app: db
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
  updateStrategy:
    rollingUpdate:
      partition: 0
    type: RollingUpdate
status:
  availableReplicas: 1
  collisionCount: 0
  currentReplicas: 1
  currentRevision: db-c6b6fcfb6
  observedGeneration: 2
  readyReplicas: 1
  replicas: 1
  updateRevision: db-c6b6fcfb6
  updatedReplicas: 1
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"autoscaling/v2","kind":"HorizontalPodAutoscaler","metadata":{"annotations":{},"name":"autoscaled","namespace":"format-1"},"spec":{"maxReplicas":10,"minReplicas":2,"scaleTargetRef":{"apiVersion":"apps/v1","kind":"Deployment","name":"autoscaled"}}}
    schedule.rs/held: '{"by":"autoscaled","kind":"HorizontalPodAutoscaler","wrote":"4-10"}'
    schedule.rs/own-size: 2-10
  creationTimestamp: "2026-12-26T09:30:30Z"
  managedFields:
  - apiVersion: autoscaling/v2
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:kubectl.kubernetes.io/last-applied-configuration: {}
      f:spec:
        f:maxReplicas: {}
        f:metrics: {}
        f:scaleTargetRef:
          f:apiVersion: {}
          f:kind: {}
          f:name: {}
    manager: kubectl-client-side-apply
    operation: Update
    time: "2026-12-26T09:30:30Z"
  - apiVersion: autoscaling/v2
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:schedule.rs/held: {}
          f:schedule.rs/own-size: {}
      f:spec:
        f:minReplicas: {}
    manager: tdset-controller
    operation: Update
    time: "2026-12-26T09:30:31Z"
  - apiVersion: autoscaling/v2
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:conditions:
          .: {}
          k:{"type":"AbleToScale"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"ScalingActive"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:currentMetrics: {}
        f:currentReplicas: {}
    manager: kube-controller-manager
    operation: Update
    subresource: status
    time: "2026-12-26T09:30:32Z"
  name: autoscaled
  namespace: format-1
  resourceVersion: "542"
  uid: 0b32eeec-4bf2-4946-804e-02da11c22712
spec:
  maxReplicas: 10
  metrics:
  - resource:
      name: cpu
      target:
        averageUtilization: 80
        type: Utilization
    type: Resource
  minReplicas: 4
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: autoscaled
status:
  conditions:
  - lastTransitionTime: "2026-12-26T09:30:32Z"
    message: the HPA controller was able to get the target's current scale
    reason: SucceededGetScale
    status: "True"
    type: AbleToScale
  - lastTransitionTime: "2026-12-26T09:30:32Z"
    message: 'the HPA was unable to compute the replica count: failed to get cpu utilization:
      unable to get metrics for resource cpu: unable to fetch metrics from resource
      metrics API: the server could not find the requested resource (get pods.metrics.k8s.io)'
    reason: FailedGetResourceMetric
    status: "False"
    type: ScalingActive
  currentMetrics:
  - type: ""
  currentReplicas: 4
  desiredReplicas: 0
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"autoscaling/v2","kind":"HorizontalPodAutoscaler","metadata":{"annotations":{},"name":"parked","namespace":"format-1"},"spec":{"maxReplicas":8,"minReplicas":2,"scaleTargetRef":{"apiVersion":"apps/v1","kind":"Deployment","name":"parked"}}}
    schedule.rs/held: '{"by":"parked","kind":"HorizontalPodAutoscaler","wrote":"3-8"}'
    schedule.rs/own-size: 2-8
  creationTimestamp: "2026-12-26T09:30:30Z"
  managedFields:
  - apiVersion: autoscaling/v2
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:kubectl.kubernetes.io/last-applied-configuration: {}
      f:spec:
        f:maxReplicas: {}
        f:metrics: {}
        f:scaleTargetRef:
          f:apiVersion: {}
          f:kind: {}
          f:name: {}
    manager: kubectl-client-side-apply
    operation: Update
    time: "2026-12-26T09:30:30Z"
  - apiVersion: autoscaling/v2
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:schedule.rs/held: {}
          f:schedule.rs/own-size: {}
      f:spec:
        f:minReplicas: {}
    manager: tdset-controller
    operation: Update
    time: "2026-12-26T09:30:31Z"
  - apiVersion: autoscaling/v2
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:conditions:
          .: {}
          k:{"type":"AbleToScale"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:currentReplicas: {}
        f:desiredReplicas: {}
        f:lastScaleTime: {}
    manager: kube-controller-manager
    operation: Update
    subresource: status
    time: "2026-12-26T09:30:32Z"
  name: parked
  namespace: format-1
  resourceVersion: "548"
  uid: 616c0ee4-385d-401a-b3e6-0b4e49dfc219
spec:
  maxReplicas: 8
  metrics:
  - resource:
      name: cpu
      target:
        averageUtilization: 80
        type: Utilization
    type: Resource
  minReplicas: 3
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: parked
status:
  conditions:
  - lastTransitionTime: "2026-12-26T09:30:32Z"
    message: the HPA controller was able to update the target scale to 3
    reason: SucceededRescale
    status: "True"
    type: AbleToScale
  currentMetrics: null
  currentReplicas: 2
  desiredReplicas: 3
  lastScaleTime: "2026-12-26T09:30:32Z"
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"autoscaling/v2","kind":"HorizontalPodAutoscaler","metadata":{"annotations":{},"name":"shop","namespace":"format-1"},"spec":{"maxReplicas":9,"minReplicas":1,"scaleTargetRef":{"apiVersion":"apps/v1","kind":"Deployment","name":"shop"}}}
    schedule.rs/held: '{"by":"shop","kind":"HorizontalPodAutoscaler","wrote":"2-9"}'
    schedule.rs/own-size: 1-9
  creationTimestamp: "2026-12-26T09:30:30Z"
  managedFields:
  - apiVersion: autoscaling/v2
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:kubectl.kubernetes.io/last-applied-configuration: {}
      f:spec:
        f:maxReplicas: {}
        f:metrics: {}
        f:scaleTargetRef:
          f:apiVersion: {}
          f:kind: {}
          f:name: {}
    manager: kubectl-client-side-apply
    operation: Update
    time: "2026-12-26T09:30:30Z"
  - apiVersion: autoscaling/v2
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:schedule.rs/held: {}
          f:schedule.rs/own-size: {}
      f:spec:
        f:minReplicas: {}
    manager: tdset-controller
    operation: Update
    time: "2026-12-26T09:30:31Z"
  - apiVersion: autoscaling/v2
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:conditions:
          .: {}
          k:{"type":"AbleToScale"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"ScalingActive"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:currentMetrics: {}
        f:currentReplicas: {}
    manager: kube-controller-manager
    operation: Update
    subresource: status
    time: "2026-12-26T09:30:32Z"
  name: shop
  namespace: format-1
  resourceVersion: "587"
  uid: fb55d409-4e81-4579-815c-2566203b995f
spec:
  maxReplicas: 9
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
    name: shop
status:
  conditions:
  - lastTransitionTime: "2026-12-26T09:30:32Z"
    message: the HPA controller was able to get the target's current scale
    reason: SucceededGetScale
    status: "True"
    type: AbleToScale
  - lastTransitionTime: "2026-12-26T09:30:32Z"
    message: 'the HPA was unable to compute the replica count: failed to get cpu utilization:
      unable to get metrics for resource cpu: unable to fetch metrics from resource
      metrics API: the server could not find the requested resource (get pods.metrics.k8s.io)'
    reason: FailedGetResourceMetric
    status: "False"
    type: ScalingActive
  currentMetrics:
  - type: ""
  currentReplicas: 2
  desiredReplicas: 0
---
apiVersion: format-1.test/v1
kind: Widget
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"format-1.test/v1","kind":"Widget","metadata":{"annotations":{},"name":"w","namespace":"format-1"},"spec":{"size":5}}
    schedule.rs/held: '{"by":"w","kind":"Widget","wrote":"0"}'
    schedule.rs/own-size: "5"
  creationTimestamp: "2026-12-26T09:30:30Z"
  generation: 2
  managedFields:
  - apiVersion: format-1.test/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:kubectl.kubernetes.io/last-applied-configuration: {}
      f:spec: {}
    manager: kubectl-client-side-apply
    operation: Update
    time: "2026-12-26T09:30:30Z"
  - apiVersion: format-1.test/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:schedule.rs/held: {}
          f:schedule.rs/own-size: {}
    manager: tdset-controller
    operation: Update
    time: "2026-12-26T09:30:31Z"
  name: w
  namespace: format-1
  resourceVersion: "532"
  uid: 54332fdc-24c8-4786-bfa4-074084d36461
spec:
  size: 0
