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
  matchConditions:
    - name: not-exempt
      expression: >-
        !({{ include "tenon.isAccount" (list . "-tenants") }} ||
        request.userInfo.username in ['system:apiserver', 'system:kube-controller-manager'] ||
        request.userInfo.username.startsWith('system:serviceaccount:kube-system:') ||
        {{ include "tenon.isBypassed" . }} ||
        authorizer.group('*').resource('*').check('*').allowed())
  validations:
    # A copy has the label too, but the marks of another object.
    - expression: >-
        !oldObject.metadata.?annotations[?'tenon.dev/rendered'].orValue('').contains(
        '/' + request.namespace + '/' + oldObject.metadata.name + '"')
      messageExpression: >-
        "this " + request.kind.kind + " belongs to the Tenant that the namespace's label 'stakater.com/tenant' names: " +
        "ask a cluster administrator to change the Tenant or its Quota"
      reason: Forbidden
{{- end }}
