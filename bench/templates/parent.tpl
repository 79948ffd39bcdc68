{{- $home := .parameters.home }}
{{- $enrolled := dict }}
{{- range $tenant := .parameters.tenants }}
{{- $notes := index $tenant.metadata "annotations" | default dict }}
{{- if eq (index $notes "example.com/enrolled" | default "") "true" }}
{{- $_ := set $enrolled $tenant.metadata.name true }}
{{- end }}
{{- end }}
{{- $spaces := dict }}
{{- range $space := .parameters.namespaces }}
{{- $labels := index $space.metadata "labels" | default dict }}
{{- $team := index $labels "example.com/tenant" | default "" }}
{{- if hasKey $enrolled $team }}
{{- $_ := set $spaces $team (append (get $spaces $team | default list) $space.metadata.name) }}
{{- end }}
{{- end }}
{{- range $tenant := .parameters.tenants }}
{{- $team := $tenant.metadata.name }}
{{- if hasKey $enrolled $team }}
{{- $access := index (index $tenant "spec" | default dict) "accessControl" | default dict }}
{{- $owners := index $access "owners" | default dict }}
{{- $admins := concat (index $owners "groups" | default list) (index $owners "users" | default list) }}
---
apiVersion: templates.v2.stakater.com/v2alpha1
kind: TemplateInstance
metadata:
  name: team-{{ $team }}
  namespace: {{ $home }}
spec:
  templateRef:
    name: team
    namespace: {{ $home }}
  parameters:
    - name: team
      value: {{ $team | quote }}
    - name: spaces
      value: {{ get $spaces $team | default list | toJson | quote }}
    - name: admins
      value: {{ $admins | toJson | quote }}
    - name: tags
      value: {{ index $tenant.metadata.annotations "example.com/tags" | default "{}" | quote }}
{{- end }}
{{- end }}
