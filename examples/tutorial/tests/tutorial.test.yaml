files: [..]
cases:
  - name: only the tenant's namespaces are welcomed, listed or not
    given:
      - { apiVersion: v1, kind: Namespace, metadata: { name: tools } }
    expect:
      objects:
        - { kind: ConfigMap, metadata: { name: welcome, namespace: bakery-dev }, data: { helpdesk: help@example.com } }
        - { kind: ConfigMap, metadata: { name: welcome, namespace: bakery-trial } }
      absent:
        - { kind: ConfigMap, metadata: { namespace: tools } }
