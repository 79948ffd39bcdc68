files: [..]
cases:
  - name: the group edits development and only views production
    expect:
      objects:
        - kind: RoleBinding
          metadata: { namespace: billing-dev }
          roleRef: { name: edit }
          subjects: [{ kind: Group, name: billing }]
        - kind: RoleBinding
          metadata: { namespace: billing-live }
          roleRef: { name: view }
      absent:
        - kind: RoleBinding
          metadata: { namespace: billing-live }
          roleRef: { name: edit }
