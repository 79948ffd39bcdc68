files: [..]
cases:
  - name: each namespace gets the quota of its tier
    snapshot: true
  - name: an unknown tier fails only its namespace
    given:
      - apiVersion: v1
        kind: Namespace
        metadata: { name: archive, labels: { example.com/tier: huge } }
    expect:
      errors:
        - { owner: namespace archive, message: must be small or large }
      absent:
        - { kind: ResourceQuota, metadata: { namespace: archive } }
      objects:
        - kind: ResourceQuota
          metadata: { name: tier, namespace: warehouse }
          spec: { hard: { requests.cpu: '32' } }
