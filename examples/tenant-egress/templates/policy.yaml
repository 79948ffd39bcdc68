apiVersion: templates.v2.stakater.com/v2alpha1
kind: Template
metadata:
  name: egress-policy
  namespace: {{ .Release.Namespace }}
spec:
  sync:
    mode: strict
  parameters:
    - name: networks
      type: string
    - name: namespaces
      type: array
      required: true
  gotemplate: |
    {{- .Files.Get "files/policy.tpl" | nindent 4 }}
