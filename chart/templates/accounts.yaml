{{- /* One account for each API. The folders tenants/ and onboarding/ grant theirs what they start with. */}}
{{- range $key, $api := include "tenon.enabledApis" . | fromYaml }}
---
apiVersion: v1
kind: ServiceAccount
{{ include "tenon.metadata" (list $ $api.account) }}
automountServiceAccountToken: false
{{- with (get $.Values $key).extraRules }}
{{- $role := print $api.account "-extra" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "tenon.clusterMetadata" (list $ $role) }}
rules: {{- toYaml . | nindent 2 }}
---
{{ include "tenon.clusterRoleBinding" (list $ $role $api.account) }}
{{- end }}
{{- end }}
