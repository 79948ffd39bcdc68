cases:
  - name: production is stricter, and a sandbox is private
    files: [..]
    expect:
      objects:
        - kind: Namespace
          metadata: { name: checkout-dev, labels: { pod-security.kubernetes.io/enforce: baseline } }
        - kind: Namespace
          metadata: { name: checkout-live, labels: { pod-security.kubernetes.io/enforce: restricted } }
        - kind: RoleBinding
          metadata: { namespace: checkout-lead-example-sandbox }
          subjects: [{ name: lead@example.com }]
      absent:
        - kind: RoleBinding
          metadata: { namespace: checkout-lead-example-sandbox }
          subjects: [{ kind: Group }]
  - name: the Tenant waits for its Quota
    files: [../tenant.yaml]
    expect:
      errors:
        - message: waiting for Quota standard
      absent:
        - kind: Namespace
