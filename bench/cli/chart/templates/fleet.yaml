{{- range $tenant := .Values.tenants }}
{{- $name := .name }}
{{- $namespaces := list }}
{{- range .stages }}
{{- $namespace := printf "%s-%s" $name . }}
{{- $namespaces = append $namespaces $namespace }}
---
apiVersion: v1
kind: Namespace
metadata:
  name: {{ $namespace }}
  annotations:
    stakater.com/current-tenant: {{ $name }}
    tenon.dev/listed-by: {{ $name }}
  labels:
    stakater.com/quota: standard
    stakater.com/tenant: {{ $name }}
    tenon.dev/tenant: {{ $name }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: tenant-info
  namespace: {{ $namespace }}
  annotations:
    templates.v2.stakater.com/instance-ref: tenon-system/{{ $name }}
  labels:
    templates.v2.stakater.com/instance: {{ $name }}
    templates.v2.stakater.com/instance-name: {{ $name }}
    templates.v2.stakater.com/instance-namespace: tenon-system
data:
  tenant: {{ $name }}
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: tenant-quota
  namespace: {{ $namespace }}
  labels:
    tenon.dev/shared-quota: {{ $name }}
    tenon.dev/tenant: {{ $name }}
spec:
  hard:
    pods: "20"
{{- range list "admin" "tenon-namespace-owner" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: tenon:owner:{{ . }}
  namespace: {{ $namespace }}
  labels:
    tenon.dev/tenant: {{ $name }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ . }}
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: User
    name: {{ $tenant.owner }}
{{- end }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tenon:tenant:{{ $name }}
  labels:
    tenon.dev/tenant: {{ $name }}
rules:
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [create]
  - apiGroups: [tenon.dev]
    resources: [tenancy]
    verbs: [own]
    resourceNames: [(any), {{ $name }}]
  - apiGroups: [tenon.dev]
    resources: [tenancy]
    verbs: [use-quota]
    resourceNames: [standard]
  - apiGroups: [tenon.dev]
    resources: [tenancy]
    verbs: [list-namespace]
    resourceNames:
      {{- range $namespaces }}
      - {{ . }}
      {{- end }}
      {{- range $namespaces }}
      - {{ $name }}/{{ . }}
      {{- end }}
  - apiGroups: [tenon.dev]
    resources: [tenancy]
    verbs: [set]
    resourceNames:
      - {{ $name }}//annotations/stakater.com/current-tenant={{ $name }}
      - {{ $name }}//labels/stakater.com/quota=standard
  - apiGroups: [tenon.dev]
    resources: [tenancy]
    verbs: [include]
    resourceNames:
      {{- range $namespaces }}
      - {{ $name }}/Namespace/{{ . }}
      {{- end }}
      - {{ $name }}/User/{{ .owner }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: tenon:tenant:{{ $name }}
  labels:
    tenon.dev/tenant: {{ $name }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: tenon:tenant:{{ $name }}
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: User
    name: {{ .owner }}
  - kind: ServiceAccount
    name: tenon-tenant-directory
    namespace: tenon-system
---
apiVersion: templates.v2.stakater.com/v2alpha1
kind: TemplateInstance
metadata:
  name: {{ $name }}
  namespace: tenon-system
  annotations:
    templates.v2.stakater.com/instance-ref: tenon-system/parent
  labels:
    templates.v2.stakater.com/instance: parent
    templates.v2.stakater.com/instance-name: parent
    templates.v2.stakater.com/instance-namespace: tenon-system
spec:
  templateRef:
    name: child
    namespace: tenon-system
  parameters:
    - name: tenant
      value: {{ $name }}
    - name: namespaces
      value: {{ join "," $namespaces }}
{{- end }}
