# Closes every application namespace to traffic from outside it. A public one also admits the ingress controller.
apiVersion: automation.kubensync.com/v1alpha1
kind: ManagedResource
metadata:
  name: network-policies
spec:
  namespaceSelector:
    labelSelector:
      matchExpressions:
        - { key: example.com/exposure, operator: In, values: [internal, public] }
  template:
    literal: |
      apiVersion: networking.k8s.io/v1
      kind: NetworkPolicy
      metadata:
        name: default-ingress
      spec:
        podSelector: {}
        policyTypes: [Ingress]
        ingress:
          - from:
              - podSelector: {}
              {{- if eq (index .Namespace.Labels "example.com/exposure") "public" }}
              - namespaceSelector:
                  matchLabels:
                    kubernetes.io/metadata.name: ingress
              {{- end }}
