{{- if (.Values.flowSchema).enabled }}
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: {{ include "tdset-controller.name" . }}-election
spec:
  # The level of Kubernetes's own Leases. Their schemas have precedence 100 and 200.
  priorityLevelConfiguration: {name: leader-election}
  matchingPrecedence: 300
  distinguisherMethod: {type: ByUser}
  rules:
    - subjects:
        - kind: ServiceAccount
          serviceAccount: {name: {{ include "tdset-controller.name" . }}, namespace: {{ quote .Release.Namespace }}}
      resourceRules:
        - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update], namespaces: [{{ quote .Release.Namespace }}]}
{{- end }}
