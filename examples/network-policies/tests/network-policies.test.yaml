files: [..]
cases:
  - name: only a public namespace admits the ingress controller
    snapshot: true
    expect:
      objects:
        - kind: NetworkPolicy
          metadata: { name: default-ingress, namespace: ledger }
          spec:
            ingress:
              - from: [{ podSelector: {} }]
  - name: a namespace without the label is left open
    given:
      - { apiVersion: v1, kind: Namespace, metadata: { name: tools } }
    expect:
      absent:
        - { kind: NetworkPolicy, metadata: { namespace: tools } }
