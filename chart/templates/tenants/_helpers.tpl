{{/* A policy's binding, and then the policy as far as its spec's first field. Takes (list $ suffix). */}}
{{- define "tenon.policy" -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "tenon.clusterMetadata" . }}
spec:
  policyName: {{ print (first .).Release.Name (last .) | quote }}
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "tenon.clusterMetadata" . }}
spec:
  failurePolicy: Fail
{{- end }}

{{/* CEL: the caller is the account <release><suffix>. Takes (list $ suffix). */}}
{{- define "tenon.isAccount" -}}
{{- $release := (first .).Release -}}
request.userInfo.username == {{ printf "system:serviceaccount:%s:%s%s" $release.Namespace $release.Name (last .) | toJson }}
{{- end }}

{{/* CEL: the caller is in a bypassed group. */}}
{{- define "tenon.isBypassed" -}}
request.userInfo.?groups.orValue([]).exists(group, group in {{ toJson .Values.bypassedGroups }})
{{- end }}

{{/* A policy's matchConditions: the caller is none of those who keep a Tenant's objects. */}}
{{- define "tenon.unlessKeeper" -}}
matchConditions:
  - name: not-exempt
    expression: >-
      !({{ include "tenon.isAccount" (list . "-tenants") }} ||
      request.userInfo.username in ['system:apiserver', 'system:kube-controller-manager'] ||
      request.userInfo.username.startsWith('system:serviceaccount:kube-system:') ||
      {{ include "tenon.isBypassed" . }} ||
      authorizer.group('*').resource('*').check('*').allowed())
{{- end }}

{{/* A policy for the rules that a Tenant puts on its namespaces, as far as its resourceRules. Takes (list $ suffix). */}}
{{- define "tenon.rulePolicy" -}}
{{ include "tenon.policy" . }}
  matchConditions:
    - name: not-bypassed
      expression: >-
        !{{ include "tenon.isBypassed" (first .) }}
  matchConstraints:
    namespaceSelector:
      matchLabels:
        tenon.dev/tenant-rules: 'true'
{{- end }}

{{/* A validation: every item of `values` is on the list in the namespace's annotation tenon.dev/allowed-<list>. */}}
{{- define "tenon.allowList" -}}
- expression: >-
    !('tenon.dev/allowed-{{ .list }}' in variables.rules) ||
    {{ .values }}.all(name, name in variables.rules['tenon.dev/allowed-{{ .list }}'].split(','))
  messageExpression: >-
    "{{ .what }} '" + {{ .values }}.join("', '") + "' is not allowed for this tenant: use one of '" +
    variables.rules['tenon.dev/allowed-{{ .list }}'].split(',').join("', '") + "'"
  reason: Forbidden
{{- end }}

{{/* An entry for webhooks.yaml. It fails open, since each namespace is capped at the whole budget anyway. */}}
{{- define "tenon.quotaWebhook" -}}
- name: quota.tenon.dev
  {{- include "tenon.webhookClient" (list . "/tenant-quota") | nindent 2 }}
  failurePolicy: Ignore
  sideEffects: NoneOnDryRun
  objectSelector:
    matchExpressions:
      - key: tenon.dev/shared-quota
        operator: Exists
  rules:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [resourcequotas/status]
      operations: [UPDATE]
  # This write is how the API server charges a request. The controller manager's only states what exists.
  matchConditions:
    - name: charging
      expression: request.userInfo.username == 'system:apiserver'
{{- end }}
