# main.go fills in where the webhooks listen, and their certificate.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: monkeys.chaos.iximiuz.com
spec:
  group: chaos.iximiuz.com
  scope: Namespaced
  names: {kind: Monkey, plural: monkeys}
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions: [v1]
      clientConfig: {url: "$URL/convert-monkey", caBundle: $CA}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [count]
              properties:
                count: {type: integer, minimum: 1}
                selector: {type: string, maxLength: 1024}
    - name: v2
      served: true
      storage: false
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [count]
              properties:
                count: {type: integer, minimum: 1}
                selector:
                  type: object
                  properties:
                    matchLabels: {type: object, additionalProperties: {type: string}}
                    matchExpressions:
                      type: array
                      items:
                        type: object
                        required: [key, operator]
                        properties:
                          key: {type: string}
                          operator: {type: string}
                          values: {type: array, items: {type: string}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: monkeys
webhooks:
  - name: mutate.chaos.iximiuz.com
    admissionReviewVersions: [v1]
    sideEffects: None
    rules:
      - {apiGroups: [chaos.iximiuz.com], apiVersions: [v1, v2], resources: [monkeys], operations: [CREATE, UPDATE]}
    clientConfig: {url: "$URL/mutate-monkey", caBundle: $CA}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: monkeys
webhooks:
  - name: validate.chaos.iximiuz.com
    admissionReviewVersions: [v1]
    sideEffects: None
    rules:
      - {apiGroups: [chaos.iximiuz.com], apiVersions: [v1, v2], resources: [monkeys], operations: [CREATE, UPDATE]}
    clientConfig: {url: "$URL/validate-monkey", caBundle: $CA}
