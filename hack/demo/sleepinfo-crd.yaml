# Enough of a CRD to store kube-green's objects. Nothing acts on them.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: sleepinfos.kube-green.com}
spec:
  group: kube-green.com
  scope: Namespaced
  names: {kind: SleepInfo, plural: sleepinfos}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
