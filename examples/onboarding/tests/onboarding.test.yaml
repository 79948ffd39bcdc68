files: [..]
cases:
  - name: both targets are granted, and one gets a quota
    expect:
      objects:
        - { kind: RoleBinding, metadata: { namespace: ledger } }
        - { kind: RoleBinding, metadata: { namespace: payroll } }
        - { kind: ResourceQuota, metadata: { namespace: payroll }, spec: { hard: { pods: '10' } } }
  - name: a team may not onboard another's namespace
    given:
      - apiVersion: openbao.org/v1alpha1
        kind: OpenBaoTenant
        metadata: { name: openbao, namespace: ledger }
        spec: { targetNamespace: payroll }
    expect:
      errors:
        - { owner: ledger/openbao, message: security violation }
