apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../crds
  - rbac.yaml
  - user-roles.yaml
  - controller.yaml
# No image is published. Name yours here, or in an overlay.
images:
  - {name: tdset-controller, newName: tdset-controller, newTag: v0.1.0}
