apiVersion: templates.v2.stakater.com/v2alpha1
kind: Template
metadata:
  name: welcome
  namespace: tenon-system
spec:
  sync:
    mode: revert
  parameters:
    - name: namespaces
      type: array
    - name: helpdesk
      required: true
  gotemplate: |
    {{- range .parameters.namespaces }}
    {{- if dig "labels" "stakater.com/tenant" "" .metadata }}
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: welcome
      namespace: {{ quote .metadata.name }}
    data:
      helpdesk: {{ quote $.parameters.helpdesk }}
    {{- end }}
    {{- end }}
---
apiVersion: templates.v2.stakater.com/v2alpha1
kind: TemplateInstance
metadata:
  name: welcome
  namespace: tenon-system
spec:
  templateRef:
    name: welcome
    namespace: tenon-system
  parameters:
    - name: helpdesk
      value: help@example.com
    - name: namespaces
      valueFrom:
        objectFieldRef:
          apiVersion: v1
          kind: Namespace
          jsonPath: .items
