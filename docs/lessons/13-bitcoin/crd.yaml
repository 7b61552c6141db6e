apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: bitcoinnetworks.lessons.example}
spec:
  group: lessons.example
  scope: Namespaced
  names: {kind: BitcoinNetwork, plural: bitcoinnetworks, shortNames: [btc]}
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Nodes, type: integer, jsonPath: .spec.nodes}
        - {name: First Height, type: integer, jsonPath: '.status.nodes[0].height'}
        - {name: Status, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            metadata:
              type: object
              properties:
                # The Service takes this name, and the pods add to it.
                name: {type: string, maxLength: 40, pattern: '^[a-z]([-a-z0-9]*[a-z0-9])?$'}
            spec:
              type: object
              required: [nodes]
              properties:
                nodes: {type: integer, minimum: 0, maximum: 8}
            status:
              type: object
              properties:
                nodes:
                  type: array
                  items:
                    type: object
                    properties:
                      name: {type: string}
                      height: {type: integer, description: How many blocks it has.}
                      peers: {type: array, items: {type: string}, description: The pods that it has connected to.}
                      problem: {type: string, description: Why it could not be asked.}
                conditions:
                  type: array
                  items: {type: object, x-kubernetes-preserve-unknown-fields: true}
