cases:
  - name: a namespace that asks gets the credential
    files: [..]
    expect:
      objects:
        - kind: Secret
          metadata: { name: registry, namespace: builds }
          data: { .dockerconfigjson: eyJhdXRocyI6e319 }
  - name: nothing is copied while the credential is missing
    files: [../managed-resource.yaml]
    given:
      - apiVersion: v1
        kind: Namespace
        metadata: { name: builds, labels: { example.com/registry: private } }
    expect:
      errors:
        - message: Secret default/registry-credentials not found
      absent:
        - kind: Secret
