apiVersion: apps/v1
kind: Deployment
metadata:
  name: tdset-controller
  namespace: tdset-system
  labels: {app.kubernetes.io/name: tdset-controller, app.kubernetes.io/instance: tdset-controller}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: tdset-controller, app.kubernetes.io/instance: tdset-controller}
  template:
    metadata:
      labels: {app.kubernetes.io/name: tdset-controller, app.kubernetes.io/instance: tdset-controller}
    spec:
      serviceAccountName: tdset-controller
      terminationGracePeriodSeconds: 15
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: tdset-controller, app.kubernetes.io/instance: tdset-controller}
      containers:
        - name: controller
          image: tdset-controller:v0.1.0
          imagePullPolicy: IfNotPresent
          args:
            - --leader-elect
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
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tdset-controller
  namespace: tdset-system
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: tdset-controller, app.kubernetes.io/instance: tdset-controller}
