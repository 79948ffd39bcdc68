files: [.., ../sample.yaml]
cases:
  - name: each namespace of the tenant may reach its networks
    expect:
      objects:
        - kind: NetworkPolicy
          metadata: { name: tenant-egress, namespace: maps-dev }
        - kind: NetworkPolicy
          metadata: { name: tenant-egress, namespace: maps-live }
          spec:
            egress:
              - to: [{ namespaceSelector: {} }, { ipBlock: { cidr: 192.0.2.0/24 } }]
  - name: a tenant without the annotation is left alone
    set: [annotation=example.com/other]
    expect:
      absent:
        - kind: NetworkPolicy
  - name: a bad network fails only its tenant
    given:
      - apiVersion: tenantoperator.stakater.com/v1beta3
        kind: Tenant
        metadata: { name: docs, annotations: { egress.example.com/allow: everywhere } }
        spec: { quota: modest, namespaces: { withTenantPrefix: [dev] } }
    expect:
      errors:
        - { owner: egress-for-docs, message: is not an IPv4 network }
      objects:
        - { kind: NetworkPolicy, metadata: { namespace: maps-dev } }
      absent:
        - { kind: NetworkPolicy, metadata: { namespace: docs-dev } }
