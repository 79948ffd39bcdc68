# The build renders this, so that the code cache holds what extensions commonly use.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: warm-up }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit }
subjects:
  - { kind: ServiceAccount, name: tenon-template-operator-v2, namespace: tenon-system }
---
apiVersion: templates.v2.stakater.com/v2alpha1
kind: Template
metadata: { name: parent, namespace: tenon-system }
spec:
  sync: { mode: strict, ignoreFields: [metadata.finalizers] }
  parameters:
    - { name: tenants, required: true }
    - { name: namespaces, required: true }
  gotemplate: |
    {{- /* A child for each tenant. */ -}}
    {{- $seen := dict "none" list }}
    {{- range $index, $namespace := .parameters.namespaces }}
    {{- $labels := index $namespace.metadata "labels" | default dict }}
    {{- if and (hasKey $labels "stakater.com/tenant") (ne $index -1) }}
    {{- $_ := set $seen "all" (append (get $seen "all" | default list) $namespace.metadata.name) }}
    {{- else if or (empty $labels) (eq $index 0) }}{{ $index = 0 }}{{ end }}
    {{- end }}
    {{- range .parameters.tenants }}
    ---
    apiVersion: templates.v2.stakater.com/v2alpha1
    kind: TemplateInstance
    metadata:
      name: {{ printf "for-%s-%d" .metadata.name 1 | lower | trunc 63 | trimSuffix "-" }}
    spec:
      templateRef: { name: child, namespace: {{ quote $.instance.namespace }} }
      parameters:
        - name: settings
          value: {{ dict "names" (concat $seen.all list | uniq | sortAlpha) "on" true | toJson | quote }}
        - name: namespaces
          valueFrom:
            objectFieldRef:
              apiVersion: tenantoperator.stakater.com/v1beta3
              kind: Tenant
              name: {{ .metadata.name }}
              jsonPath: .status.deployedNamespaces
    {{- end }}
  outputs:
    - name: children
      fromAll: { apiVersion: templates.v2.stakater.com/v2alpha1, kind: TemplateInstance }
      keyTemplate: '{.metadata.name}'
      fields:
        - name: ready
          jsonPath: "{.status.conditions[?(@.type=='Ready')].status}"
---
apiVersion: templates.v2.stakater.com/v2alpha1
kind: Template
metadata: { name: child, namespace: tenon-system }
spec:
  parameters:
    - { name: settings, value: '{}' }
    - { name: namespaces, required: true }
  gotemplate: |
    {{- $settings := fromJson .parameters.settings }}
    {{- range .parameters.namespaces }}
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: warm-up
      namespace: {{ . }}
      {{- with $settings.names }}
      labels: {{- dict "count" (len . | toString) | toYaml | nindent 4 }}
      {{- end }}
    data:
      names: {{ join "," $settings.names | nospace | splitList "," | compact | first | b64enc | quote }}
      {{- range $key, $value := $settings }}
      {{ $key | replace "a" "b" | upper }}_: {{ not (kindIs "map" $value) | ternary "a" "b" | trim | quote }}
      {{- end }}
      matches: "{{ regexMatch `^(a|[b-d0-9]+)\.\w{1,3}(?:x.*)?$` . }} {{ regexReplaceAll `([a-z]+)-` . "$1" }}"
    {{- end }}
---
apiVersion: templates.v2.stakater.com/v2alpha1
kind: TemplateInstance
metadata: { name: parent, namespace: tenon-system }
spec:
  templateRef: { name: parent, namespace: tenon-system }
  parameters:
    - name: tenants
      valueFrom:
        objectFieldRef: { apiVersion: tenantoperator.stakater.com/v1beta3, kind: Tenant, jsonPath: .items }
    - name: namespaces
      valueFrom:
        objectFieldRef: { apiVersion: v1, kind: Namespace, jsonPath: .items }
