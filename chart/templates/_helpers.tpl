{{- define "tenon.selectorLabels" -}}
app.kubernetes.io/name: tenon
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "tenon.labels" -}}
{{ include "tenon.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The `metadata` of an object named <release><suffix>. Takes (list $ suffix). */}}
{{- define "tenon.clusterMetadata" -}}
{{- $root := first . -}}
metadata:
  name: {{ print $root.Release.Name (last .) | quote }}
  labels: {{- include "tenon.labels" $root | nindent 4 }}
{{- end }}

{{/* The same, in the release's namespace. */}}
{{- define "tenon.metadata" -}}
{{ include "tenon.clusterMetadata" . }}
  namespace: {{ (first .).Release.Namespace | quote }}
{{- end }}

{{/* Binds the ClusterRole <release><role suffix> to the account <release><account suffix>. Takes (list $ role account). */}}
{{- define "tenon.clusterRoleBinding" -}}
{{- $root := first . -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "tenon.clusterMetadata" (initial .) }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ print $root.Release.Name (index . 1) | quote }}
subjects:
  - kind: ServiceAccount
    name: {{ print $root.Release.Name (last .) | quote }}
    namespace: {{ $root.Release.Namespace | quote }}
{{- end }}

{{/* Each API by its values key: its account's suffix, its group, and the resources that the operator watches. */}}
{{- define "tenon.apis" -}}
templates:
  account: -template-operator-v2
  group: templates.v2.stakater.com
  resources: [templates, templateinstances]
managedResources:
  account: -managed-resources
  group: automation.kubensync.com
  resources: [managedresources]
tenants:
  account: -tenants
  group: tenantoperator.stakater.com
  resources: [tenants, quotas, integrationconfigs]
onboarding:
  account: -provisioner
  group: openbao.org
  resources: [openbaotenants]
{{- end }}

{{/* Those of the above that are switched on. Read it with fromYaml. */}}
{{- define "tenon.enabledApis" -}}
{{- $enabled := dict }}
{{- range $key, $api := include "tenon.apis" . | fromYaml }}
{{- if (get $.Values $key).enabled }}{{ $_ := set $enabled $key $api }}{{ end }}
{{- end }}
{{- toYaml $enabled }}
{{- end }}

{{/* The user names of the operator and of its APIs' accounts, as a list that is both JSON and CEL. */}}
{{- define "tenon.ownUsers" -}}
{{- $operator := printf "system:serviceaccount:%s:%s" .Release.Namespace .Release.Name }}
{{- $users := list $operator }}
{{- range include "tenon.enabledApis" . | fromYaml }}{{ $users = append $users (print $operator .account) }}{{ end }}
{{- toJson $users }}
{{- end }}

{{/* How the API server calls a route of the operator. Takes (list $ path). The operator fills in caBundle. */}}
{{- define "tenon.webhookClient" -}}
{{- $root := first . -}}
admissionReviewVersions: [v1]
timeoutSeconds: {{ $root.Values.webhook.timeoutSeconds }}
clientConfig:
  {{- with $root.Values.webhook.url }}
  url: {{ print (trimSuffix "/" .) (last $) | quote }}
  {{- else }}
  service:
    name: {{ $root.Release.Name | quote }}
    namespace: {{ $root.Release.Namespace | quote }}
    path: {{ last . }}
  {{- end }}
{{- end }}

{{/* Like tenon.metadata, with more labels. Takes (list $ suffix labels). */}}
{{- define "tenon.labelledMetadata" -}}
{{- merge (include "tenon.metadata" (initial .) | fromYaml) (dict "metadata" (dict "labels" (last .))) | toYaml }}
{{- end }}
