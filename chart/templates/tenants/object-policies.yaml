{{- if .Values.tenants.enabled }}
# Keeps tenants from editing their way out of a quota, whatever ClusterRole they are given.
{{ include "tenon.policy" (list . "-tenant-objects") }}
  matchConstraints:
    objectSelector:
      matchExpressions:
        - key: tenon.dev/tenant
          operator: Exists
    resourceRules:
      - apiGroups: ['', rbac.authorization.k8s.io, networking.k8s.io]
        apiVersions: [v1]
        resources: [resourcequotas, resourcequotas/status, limitranges, rolebindings, networkpolicies]
        operations: [UPDATE, DELETE]
  {{- include "tenon.unlessKeeper" . | nindent 2 }}
  validations:
    # A copy has the label too, but the marks of another object.
    - expression: >-
        !oldObject.metadata.?annotations[?'tenon.dev/rendered'].orValue('').contains(
        '/' + request.namespace + '/' + oldObject.metadata.name + '"')
      messageExpression: >-
        "this " + request.kind.kind + " belongs to the Tenant that the namespace's label 'stakater.com/tenant' names: " +
        "ask a cluster administrator to change the Tenant or its Quota"
      reason: Forbidden
---
# The quota webhook sums whatever has this label, so a forged one would use up another tenant's budget.
{{ include "tenon.policy" (list . "-tenant-budgets") }}
  matchConstraints:
    objectSelector:
      matchExpressions:
        - key: tenon.dev/shared-quota
          operator: Exists
    resourceRules:
      - apiGroups: ['']
        apiVersions: [v1]
        resources: [resourcequotas, resourcequotas/status]
        operations: [CREATE, UPDATE]
  {{- include "tenon.unlessKeeper" . | nindent 2 }}
  validations:
    - expression: >-
        !object.metadata.?labels[?'tenon.dev/shared-quota'].hasValue() || oldObject != null &&
        object.metadata.labels[?'tenon.dev/shared-quota'] == oldObject.metadata.?labels[?'tenon.dev/shared-quota']
      message: "the label 'tenon.dev/shared-quota' makes a ResourceQuota part of a Tenant's budget: leave it out"
      reason: Forbidden
---
# Asks the Tenants' ClusterRoles (src/apis/tenants/facts.ts), since the Quota's status lags behind a Tenant's deletion.
{{ include "tenon.policy" (list . "-quota-in-use") }}
  matchConstraints:
    resourceRules:
      - apiGroups: [tenantoperator.stakater.com]
        apiVersions: ['*']
        resources: [quotas]
        operations: [DELETE]
  validations:
    - expression: >-
        {{ include "tenon.isBypassed" . }} ||
        !authorizer.serviceAccount({{ toJson .Release.Namespace }}, {{ print .Release.Name "-tenant-directory" | toJson }})
        .group('tenon.dev').resource('tenancy').name(oldObject.metadata.name).check('use-quota').allowed()
      messageExpression: >-
        "Quota " + oldObject.metadata.name + " is in use: first delete its Tenants, or give them another (" +
        dyn(oldObject).?status.tenants.orValue({}).map(name, string(name)).join(', ') + ")"
      message: 'this Quota is in use: first delete its Tenants, or give them another'
      reason: Forbidden
{{- end }}
