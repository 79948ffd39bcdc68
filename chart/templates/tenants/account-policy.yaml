{{- if .Values.tenants.enabled }}
# Confines the tenants account. The first rule also makes "never take another's namespace" hold under any race.
{{ include "tenon.policy" (list . "-tenants-account") }}
  matchConstraints:
    resourceRules:
      - apiGroups: ['']
        apiVersions: [v1]
        resources: [namespaces]
        operations: [UPDATE, DELETE]
      - apiGroups: [rbac.authorization.k8s.io]
        apiVersions: [v1]
        resources: [clusterroles, clusterrolebindings]
        operations: [CREATE, UPDATE, DELETE]
  matchConditions:
    - name: is-tenants-account
      expression: {{ include "tenon.isAccount" (list . "-tenants") | quote }}
  variables:
    - name: name
      expression: "(object == null ? oldObject : object).metadata.name"
    - name: tenantBefore
      expression: oldObject.metadata.?labels[?'stakater.com/tenant'].orValue('')
    - name: listedBy
      expression: oldObject.metadata.?annotations[?'tenon.dev/listed-by'].orValue('')
    - name: heldBy
      expression: oldObject.metadata.?labels[?'tenon.dev/tenant'].orValue('')
  validations:
    - expression: >-
        request.kind.kind != 'Namespace' || (object == null ?
        variables.tenantBefore != '' && variables.tenantBefore == variables.heldBy :
        object.metadata.?labels[?'stakater.com/tenant'].orValue('') in
        [variables.tenantBefore, variables.tenantBefore == '' ? variables.listedBy : variables.tenantBefore])
      message: a Tenant cannot take or delete a namespace that does not carry its label 'stakater.com/tenant'
      reason: Forbidden
    # The rule above trusts tenon.dev/listed-by, so that may only repeat the label.
    - expression: >-
        request.kind.kind != 'Namespace' || object == null ||
        [variables.tenantBefore, variables.listedBy, variables.heldBy] != ['', '', ''] &&
        object.metadata.?annotations[?'tenon.dev/listed-by'].orValue('') in ['', variables.listedBy, variables.tenantBefore]
      message: a Tenant cannot change a namespace that does not carry its label 'stakater.com/tenant'
      reason: Forbidden
    - expression: >-
        request.kind.kind == 'Namespace' || variables.name.startsWith({{ print .Release.Name ":tenant:" | toJson }}) &&
        (object == null || dyn(object).?roleRef.name.orValue(variables.name) == variables.name)
      message: the tenants account may write only each Tenant's own ClusterRole, and bind only that cluster-wide
      reason: Forbidden
    - expression: >-
        request.kind.kind != 'ClusterRole' || object == null || !has(dyn(object).aggregationRule) &&
        (dyn(object).rules == null || dyn(object).rules.all(rule,
        rule.apiGroups == ['tenon.dev'] && rule.resources == ['tenancy'] ||
        rule.apiGroups == [''] && rule.resources == ['namespaces'] && rule.verbs == ['create'] ||
        rule.verbs == ['get', 'list', 'watch'] && [rule.apiGroups, rule.resources] in [
        [['storage.k8s.io'], ['storageclasses']], [['networking.k8s.io'], ['ingressclasses']],
        [['scheduling.k8s.io'], ['priorityclasses']]]))
      message: a Tenant's ClusterRole may grant only creating namespaces and reading classes
      reason: Forbidden
---
# It may bind any ClusterRole, which in kube-system or the release's namespace would give it the cluster.
{{ include "tenon.policy" (list . "-tenants-account-bindings") }}
  matchConstraints:
    namespaceSelector:
      matchExpressions:
        - key: stakater.com/tenant
          operator: DoesNotExist
    resourceRules:
      - apiGroups: [rbac.authorization.k8s.io]
        apiVersions: [v1]
        resources: [rolebindings]
        operations: [CREATE, UPDATE]
  validations:
    - expression: {{ printf "!(%s)" (include "tenon.isAccount" (list . "-tenants")) | quote }}
      message: the tenants account may bind roles only in tenants' namespaces
      reason: Forbidden
{{- end }}
