// One fleet, as Tenon's objects and as values for the chart beside this file.
const each = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join('');
const stages = (count) => JSON.stringify(Array.from({ length: count }, (_, index) => `stage${index}`));

export const values = (count, namespaces) =>
  `tenants:\n${each(count, (index) => `  - name: team${index}\n    owner: lead${index}@example.com\n    stages: ${stages(namespaces)}\n`)}`;

export const tenants = (count, namespaces) => `apiVersion: tenantoperator.stakater.com/v1beta1
kind: Quota
metadata:
  name: standard
spec:
  resourcequota:
    hard:
      pods: '20'
${each(
  count,
  (index) => `---
apiVersion: tenantoperator.stakater.com/v1beta3
kind: Tenant
metadata:
  name: team${index}
spec:
  quota: standard
  accessControl:
    owners:
      users: [lead${index}@example.com]
  namespaces:
    withTenantPrefix: ${stages(namespaces)}
`,
)}`;

/** A parent makes a child for each tenant, and the child a ConfigMap in each of the tenant's namespaces. */
export const extension = `apiVersion: templates.v2.stakater.com/v2alpha1
kind: Template
metadata: { name: child, namespace: tenon-system }
spec:
  sync: { mode: revert }
  parameters:
    - { name: tenant, required: true }
    - { name: namespaces, required: true }
  gotemplate: |
    {{- range splitList "," .parameters.namespaces }}
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: tenant-info
      namespace: {{ quote . }}
    data:
      tenant: {{ quote $.parameters.tenant }}
    {{- end }}
---
apiVersion: templates.v2.stakater.com/v2alpha1
kind: Template
metadata: { name: parent, namespace: tenon-system }
spec:
  sync: { mode: revert }
  parameters:
    - { name: tenants, required: true }
  gotemplate: |
    {{- range .parameters.tenants }}
    ---
    apiVersion: templates.v2.stakater.com/v2alpha1
    kind: TemplateInstance
    metadata:
      name: {{ quote .metadata.name }}
    spec:
      templateRef:
        name: child
        namespace: tenon-system
      parameters:
        - name: tenant
          value: {{ quote .metadata.name }}
        - name: namespaces
          value: {{ join "," .status.deployedNamespaces | quote }}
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
`;
