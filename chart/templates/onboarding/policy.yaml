{{- if .Values.onboarding.enabled }}
{{- $rules := list }}
{{- range .Files.Get "files/openbao-tenant-rules.json" | fromJsonArray }}
{{- $rules = append $rules (list .apiGroups .resources .verbs) }}
{{- end }}
# RBAC limits the provisioner to a few names. This pins what it may put under them.
{{ include "tenon.policy" (list . "-provisioner") }}
  matchConstraints:
    resourceRules:
      - apiGroups: [rbac.authorization.k8s.io]
        apiVersions: [v1]
        resources: [roles, rolebindings]
        resourceNames:
          {{- range list "role" "rolebinding" "secrets-reader" "secrets-reader-rolebinding" "secrets-writer" "secrets-writer-rolebinding" }}
          - openbao-operator-tenant-{{ . }}
          {{- end }}
        operations: [CREATE, UPDATE]
      {{- if .Values.onboarding.restrictPodSecurity }}
      - apiGroups: ['']
        apiVersions: [v1]
        resources: [namespaces]
        operations: [UPDATE]
      {{- end }}
  matchConditions:
    - name: is-provisioner
      expression: {{ include "tenon.isAccount" (list . "-provisioner") | quote }}
  variables:
    - name: written
      expression: dyn(object)
    - name: role
      expression: object.metadata.name.replace('tenant-rolebinding', 'tenant-role').replace('-rolebinding', '')
  validations:
    - expression: >-
        request.kind.kind != 'Role' || variables.written.rules == null || variables.written.rules.all(rule,
        variables.role == 'openbao-operator-tenant-role' ? [rule.apiGroups, rule.resources, rule.verbs] in {{ toJson $rules }} :
        rule.apiGroups == [''] && rule.resources == ['secrets'] && (
        variables.role.endsWith('-reader') ? rule.verbs == ['get'] && has(rule.resourceNames) :
        rule.verbs == ['create'] || rule.verbs == ['delete', 'get', 'patch', 'update'] && has(rule.resourceNames)))
      message: the provisioner may write only the rules that the OpenBao controller needs
      reason: Forbidden
    - expression: >-
        request.kind.kind != 'RoleBinding' ||
        variables.written.roleRef.kind == 'Role' && variables.written.roleRef.name == variables.role &&
        variables.written.?subjects.orValue([]).all(subject, subject.kind == 'ServiceAccount' &&
        subject.?namespace.orValue('') == {{ .Values.onboarding.operatorNamespace | default .Release.Namespace | toJson }} &&
        subject.name == {{ toJson .Values.onboarding.controllerServiceAccount }})
      message: the provisioner may bind each of its Roles only to the OpenBao controller's ServiceAccount
      reason: Forbidden
    - expression: >-
        request.kind.kind != 'Namespace' ||
        object.metadata.?annotations == oldObject.metadata.?annotations &&
        object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences &&
        oldObject.metadata.labels.all(key, key in object.metadata.labels) &&
        object.metadata.labels.all(key, object.metadata.labels[?key] == oldObject.metadata.labels[?key] ||
        key.startsWith('pod-security.kubernetes.io/') && object.metadata.labels[key] == 'restricted')
      message: the provisioner may change a namespace only by setting its Pod Security labels to restricted
      reason: Forbidden
---
# A namespace's admin could otherwise bind an empty Role of such a name, and have the provisioner fill it.
{{ include "tenon.policy" (list . "-provisioned-roles") }}
  matchConstraints:
    resourceRules:
      - apiGroups: [rbac.authorization.k8s.io]
        apiVersions: [v1]
        resources: [rolebindings]
        operations: [CREATE, UPDATE]
  validations:
    - expression: >-
        object.roleRef.kind != 'Role' || !object.roleRef.name.matches('^openbao-operator-tenant-(role|secrets-reader|secrets-writer)$') ||
        oldObject != null && object.?subjects == oldObject.?subjects ||
        authorizer.group('rbac.authorization.k8s.io').resource('roles').namespace(request.namespace)
        .name(object.roleRef.name).check('bind').allowed()
      message: "this Role is the OpenBao controller's: bind one of another name"
      reason: Forbidden
{{- end }}
