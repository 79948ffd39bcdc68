# The platform team says once what every team's namespace holds.
apiVersion: v1
kind: Namespace
metadata:
  name: platform
---
apiVersion: templates.v2.stakater.com/v2alpha1
kind: Template
metadata:
  name: team-baseline
  namespace: platform
spec:
  targetNamespaces:
    selector:
      matchLabels:
        example.com/team: 'true'
  sync:
    mode: revert
  parameters:
    - name: contact
      type: string
      required: true
    - name: size
      type: string
      value: small
  gotemplate: |
    {{- $pods := get (dict "small" 10 "large" 50) .parameters.size }}
    {{- if not $pods }}{{ fail "size must be small or large" }}{{ end }}
    apiVersion: v1
    kind: ResourceQuota
    metadata:
      name: budget
    spec:
      hard:
        pods: {{ $pods | quote }}
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: team-info
    data:
      contact: {{ .parameters.contact | quote }}
      dashboard: https://grafana.example.com/d/{{ .instance.namespace }}
    ---
    apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata:
      name: same-namespace-only
    spec:
      podSelector: {}
      ingress:
        - from:
            - podSelector: {}
