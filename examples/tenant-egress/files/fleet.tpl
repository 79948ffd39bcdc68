{{- /* One child for each tenant that has the annotation. An error here stops them all, so nothing is parsed. */}}
{{- range .parameters.tenants }}
{{- $annotations := index .metadata "annotations" | default dict }}
{{- if hasKey $annotations $.parameters.annotation }}
---
apiVersion: templates.v2.stakater.com/v2alpha1
kind: TemplateInstance
metadata:
  name: {{ printf "egress-for-%s" .metadata.name | quote }}
spec:
  templateRef:
    name: egress-policy
    namespace: {{ quote $.instance.namespace }}
  parameters:
    - name: networks
      value: {{ get $annotations $.parameters.annotation | quote }}
    - name: namespaces
      valueFrom:
        objectFieldRef:
          apiVersion: tenantoperator.stakater.com/v1beta3
          kind: Tenant
          name: {{ quote .metadata.name }}
          jsonPath: .status.deployedNamespaces
{{- end }}
{{- end }}
