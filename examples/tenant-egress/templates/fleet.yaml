apiVersion: templates.v2.stakater.com/v2alpha1
kind: Template
metadata:
  name: egress-fleet
  namespace: {{ .Release.Namespace }}
spec:
  sync:
    mode: revert
  parameters:
    - name: tenants
      type: array
      required: true
    - name: annotation
      value: {{ quote .Values.annotation }}
  gotemplate: |
    {{- .Files.Get "files/fleet.tpl" | nindent 4 }}
  outputs:
    - name: children
      fromAll:
        apiVersion: templates.v2.stakater.com/v2alpha1
        kind: TemplateInstance
      keyTemplate: '{.metadata.name}'
      fields:
        - name: problems
          jsonPath: "{.status.conditions[?(@.status=='False')].message}"
---
apiVersion: templates.v2.stakater.com/v2alpha1
kind: TemplateInstance
metadata:
  name: egress-fleet
  namespace: {{ .Release.Namespace }}
spec:
  templateRef:
    name: egress-fleet
    namespace: {{ .Release.Namespace }}
  parameters:
    - name: tenants
      valueFrom:
        objectFieldRef:
          apiVersion: tenantoperator.stakater.com/v1beta3
          kind: Tenant
          jsonPath: .items
