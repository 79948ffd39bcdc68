# Copies one registry credential into every namespace that asks for it, and follows its rotation.
apiVersion: automation.kubensync.com/v1alpha1
kind: ManagedResource
metadata:
  name: pull-secrets
spec:
  namespaceSelector:
    labelSelector:
      matchLabels:
        example.com/registry: private
  template:
    data:
      - name: registry
        type: Secret
        ref: { namespace: default, name: registry-credentials }
        watch: true
    literal: |
      apiVersion: v1
      kind: Secret
      metadata:
        name: registry
      type: kubernetes.io/dockerconfigjson
      data:
        .dockerconfigjson: {{ index .Data.registry ".dockerconfigjson" | base64Encode | quote }}
