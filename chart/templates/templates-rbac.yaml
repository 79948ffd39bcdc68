{{- if .Values.templates.enabled }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "tenon.clusterMetadata" (list . "-template-operator-v2") }}
rules:
  - apiGroups: [templates.v2.stakater.com]
    resources: [templates, templateinstances]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: ['']
    resources: [namespaces]
    verbs: [get, list, watch]
---
{{ include "tenon.clusterRoleBinding" (list . "-template-operator-v2" "-template-operator-v2") }}
{{- /* Roles for people, under the names that template-operator-v2 gives them. */}}
{{- $read := list "get" "list" "watch" }}
{{- $levels := dict "admin" (list "*") "editor" (concat $read (list "create" "update" "patch" "delete")) "viewer" $read }}
{{- range $kind := list "template" "templateinstance" }}
{{- range $level, $verbs := $levels }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: template-operator-v2-{{ $kind }}-{{ $level }}-role
  labels: {{- include "tenon.labels" $ | nindent 4 }}
rules:
  - apiGroups: [templates.v2.stakater.com]
    resources: [{{ $kind }}s]
    verbs: {{ toJson $verbs }}
  - apiGroups: [templates.v2.stakater.com]
    resources: [{{ $kind }}s/status]
    verbs: [get]
{{- end }}
{{- end }}
{{- end }}
