{{- if .Values.onboarding.enabled }}
{{- $roles := list "role" "secrets-reader" "secrets-writer" }}
{{- $bindings := list "rolebinding" "secrets-reader-rolebinding" "secrets-writer-rolebinding" }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "tenon.clusterMetadata" (list . "-provisioner") }}
rules:
  - apiGroups: [openbao.org]
    resources: [openbaotenants, openbaoclusters]
    verbs: [get, list, watch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [openbaoclusters.openbao.org]
    verbs: [get, list, watch]
  - apiGroups: ['']
    resources: [namespaces]
    verbs: [get{{ if .Values.onboarding.restrictPodSecurity }}, patch{{ end }}]
  - apiGroups: ['', rbac.authorization.k8s.io]
    resources: [roles, rolebindings, resourcequotas, limitranges]
    verbs: [get, list, watch]
  # `create`, `escalate` and `bind` can be limited by name because these are written by server-side apply.
  {{- range $resource, $names := dict "roles" $roles "rolebindings" $bindings "resourcequotas" (list "quota") "limitranges" (list "limits") }}
  - apiGroups: [{{ hasPrefix "role" $resource | ternary "rbac.authorization.k8s.io" "''" }}]
    resources: [{{ $resource }}]
    resourceNames:
      {{- range $names }}
      - openbao-operator-tenant-{{ . }}
      {{- end }}
    verbs: [create, patch, delete{{ if eq $resource "roles" }}, escalate, bind{{ end }}]
  {{- end }}
---
{{ include "tenon.clusterRoleBinding" (list . "-provisioner" "-provisioner") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: openbaotenant-editor-role
  labels:
    {{- include "tenon.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-admin: 'true'
    rbac.authorization.k8s.io/aggregate-to-edit: 'true'
rules:
  - apiGroups: [openbao.org]
    resources: [openbaotenants]
    verbs: [create, delete, get, list, patch, update, watch]
  - apiGroups: [openbao.org]
    resources: [openbaotenants/status]
    verbs: [get]
{{- end }}
