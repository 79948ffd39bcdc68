files: [../template.yaml, ../teams.yaml]
settings: ../values.yaml
cases:
  - name: each team gets the budget of its size
    expect:
      objects:
        - kind: ResourceQuota
          metadata: { name: budget, namespace: payments }
          spec: { hard: { pods: '50' } }
        - kind: ResourceQuota
          metadata: { name: budget, namespace: search }
          spec: { hard: { pods: '10' } }
  - name: a namespace that is no team's may not use the Template
    given:
      - { apiVersion: v1, kind: Namespace, metadata: { name: search } }
    expect:
      errors:
        - { owner: search/baseline, message: not permitted }
      absent:
        - { kind: ConfigMap, metadata: { namespace: search } }
