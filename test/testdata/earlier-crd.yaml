# Admits what the earlier operator's CRD admits: among other things any port, any
# count in a window, a start equal to its end, and no spec at all.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: tdsets.schedule.rs}
spec:
  group: schedule.rs
  scope: Namespaced
  names: {kind: TDSet, plural: tdsets}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
