{{- $apis := include "tenon.enabledApis" . | fromYaml }}
# What running needs. Whatever is read or written for an owner goes out as one of the accounts in accounts.yaml.
apiVersion: v1
kind: ServiceAccount
{{ include "tenon.metadata" (list . "") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "tenon.clusterMetadata" (list . "") }}
rules:
  {{- range $apis }}
  - apiGroups: [{{ .group }}]
    resources: {{ toJson .resources }}
    verbs: [get, list, watch, patch]
  - apiGroups: [{{ .group }}]
    resources:
      {{- range .resources }}
      - {{ . }}/status
      {{- end }}
    verbs: [patch, update]
  {{- end }}
  - apiGroups: ['']
    resources: [namespaces]
    verbs: [get, list, watch]
  - apiGroups: ['']
    resources: [events]
    verbs: [create]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: [edit]
    verbs: [get, list, watch]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [{{ .Release.Name | quote }}]
    verbs: [get, list, watch, patch]
  {{- if .Values.impersonation.enabled }}
  - apiGroups: ['']
    resources: [serviceaccounts]
    verbs: [get, list, watch, impersonate]
  {{- end }}
---
{{ include "tenon.clusterRoleBinding" (list . "" "") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "tenon.metadata" (list . "") }}
rules:
  {{- with $apis }}
  - apiGroups: ['']
    resources: [serviceaccounts]
    resourceNames:
      {{- range . }}
      - {{ $.Release.Name }}{{ .account }}
      {{- end }}
    verbs: [impersonate]
  {{- end }}
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [{{ .Release.Name }}-settings]
    verbs: [get, list, watch]
  # `create` can be limited by name because these are written by server-side apply.
  - apiGroups: ['']
    resources: [secrets]
    resourceNames: [{{ .Release.Name }}-key, {{ .Release.Name }}-webhook-tls]
    verbs: [get, list, watch, create, patch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ .Release.Name | quote }}]
    verbs: [get, list, watch, update, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "tenon.metadata" (list . "") }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ .Release.Name | quote }}
subjects:
  - kind: ServiceAccount
    name: {{ .Release.Name | quote }}
    namespace: {{ .Release.Namespace | quote }}
