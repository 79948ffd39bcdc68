{{- if .Values.tenants.enabled }}
{{- $write := "[get, list, watch, create, patch, delete]" }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "tenon.clusterMetadata" (list . "-tenants") }}
rules:
  - apiGroups: [tenantoperator.stakater.com]
    resources: [tenants, quotas, integrationconfigs]
    verbs: [get, list, watch]
  - apiGroups: ['']
    resources: [namespaces, resourcequotas, limitranges]
    verbs: {{ $write }}
  # The quota webhook narrows a namespace's limit for a moment, to admit part of a batch.
  - apiGroups: ['']
    resources: [resourcequotas/status]
    verbs: [patch]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: {{ $write }}
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [rolebindings, clusterroles, clusterrolebindings]
    verbs: {{ $write }}
  # The IntegrationConfig may name any ClusterRole. Without `escalate`, the API server would read every
  # ClusterRoleBinding from etcd for each Tenant's ClusterRole. account-policy.yaml confines both.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    verbs: [bind, escalate]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
    verbs: [get, list, watch]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
    resourceNames: [{{ .Release.Name }}-namespaces, {{ .Release.Name }}-role-bindings, {{ .Release.Name }}-node-ports]
    verbs: [create, patch, delete]
  - apiGroups: [storage.k8s.io, networking.k8s.io, scheduling.k8s.io]
    resources: [storageclasses, ingressclasses, priorityclasses]
    verbs: [get, list, watch]
---
{{ include "tenon.clusterRoleBinding" (list . "-tenants" "-tenants") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "tenon.metadata" (list . "-tenants") }}
rules:
  - apiGroups: [tenantoperator.stakater.com]
    resources: [integrationconfigs]
    verbs: [create]
  # The quota webhook's ledgers.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "tenon.metadata" (list . "-tenants") }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ .Release.Name }}-tenants
subjects:
  - kind: ServiceAccount
    name: {{ .Release.Name }}-tenants
    namespace: {{ .Release.Namespace | quote }}
---
# Bound to a tenant's owners inside each of its namespaces, where it reaches only that namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "tenon.clusterMetadata" (list . "-namespace-owner") }}
rules:
  - apiGroups: ['']
    resources: [namespaces]
    verbs: [get, update, patch, delete]
{{- range $kind := list "tenant" "quota" "integrationconfig" }}
{{- range $role, $verbs := dict "editor" "[get, list, watch, create, update, patch, delete]" "viewer" "[get, list, watch]" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $kind }}-{{ $role }}-role
  labels: {{- include "tenon.labels" $ | nindent 4 }}
rules:
  - apiGroups: [tenantoperator.stakater.com]
    resources: [{{ $kind }}s]
    verbs: {{ $verbs }}
  - apiGroups: [tenantoperator.stakater.com]
    resources: [{{ $kind }}s/status]
    verbs: [get]
{{- end }}
{{- end }}
{{- end }}
