import { z } from 'zod';
import {
  atomic,
  conditionColumn,
  conditions,
  type CrdDefinition,
  type CustomObject,
  labelSelector,
  stringMap,
  withRules,
} from '../../kube/crd.ts';
import { limitRangeSpec, resourceList, resourceQuotaSpec } from '../../kube/quota-schemas.ts';

const flag = z.boolean().optional();
const names = z.array(z.string()).optional();
const members = z.object({ users: names, groups: names }).optional();
const metadata = z.object({ labels: stringMap.optional(), annotations: stringMap.optional() });
const namespaceNames = z.array(z.string().regex(/^[a-z0-9]([-a-z0-9]*[a-z0-9])$/)).optional();
const specificMetadata = z.array(metadata.extend({ namespaces: namespaceNames })).optional();
// They travel to the admission policies joined by commas.
const entries = z.array(z.string().regex(/^[^,]*$/)).optional();
const allowList = z.object({ allowed: entries }).describe('An empty list allows everything.').optional();
const available = z.object({ available: z.array(z.object({ name: z.string() })).optional() }).optional();
const ignored = z.looseObject({}).describe('Accepted, and not acted on.').optional();

// The rule holds whenever it can be evaluated, which is when the API server can compile the expression.
const regex = withRules(z.string().max(1024), {
  rule: "''.matches(self) == ''.matches(self)",
  message: 'must be a regular expression in RE2 syntax',
});
const regexes = z.array(regex).max(256).optional();

const tenantSpec = z.object({
  quota: z.string().describe('The name of a Quota.'),
  desc: z.string().optional(),
  accessControl: z.object({ owners: members, editors: members, viewers: members }).optional(),
  namespaces: z
    .object({
      withTenantPrefix: namespaceNames.describe('Each makes the namespace <tenant>-<name>.'),
      withoutTenantPrefix: namespaceNames.describe('Each makes the namespace <name>.'),
      onDeletePurgeNamespaces: flag.describe('Delete all its namespaces when the Tenant is deleted.'),
      sandboxes: z.object({ enabled: flag, private: flag }).optional(),
      metadata: z
        .object({ common: metadata.optional(), sandbox: metadata.optional(), specific: specificMetadata })
        .optional(),
    })
    .optional(),
  storageClasses: allowList,
  ingressClasses: allowList,
  podPriorityClasses: allowList,
  imageRegistries: allowList,
  serviceAccounts: z.object({ denied: entries }).optional(),
  hostValidationConfig: z.object({ allowed: entries, allowedRegex: regex.optional(), denyWildcards: flag }).optional(),
});

const tenantStatus = z.object({
  conditions: conditions.optional(),
  namespaceCount: z.int().describe('How many namespaces it has, with sandboxes and those that joined.').optional(),
  deployedNamespaces: names.describe('The listed namespaces that it has.'),
  deployedSandboxes: atomic(stringMap).describe('Sandbox namespaces by user.').optional(),
  sandboxState: flag,
  namespaces: atomic(
    z.object({
      commonStatus: metadata.optional(),
      sandboxStatus: metadata.optional(),
      specificStatus: specificMetadata,
    }),
  ).optional(),
  storageClasses: available,
  ingressClasses: available,
  podPriorityClasses: available,
  quota: available,
});

const quotaSpec = z.object({
  resourcequota: resourceQuotaSpec.describe("The budget of all of one tenant's namespaces together.").optional(),
  limitrange: limitRangeSpec.describe('A LimitRange for each of those namespaces.').optional(),
});

const quotaStatus = z.object({
  conditions: conditions.optional(),
  tenants: atomic(z.record(z.string(), z.object({ status: z.object({ hard: resourceList, used: resourceList }) })))
    .describe('Usage by tenant, up to a cap; tenantCount counts them all.')
    .optional(),
  tenantCount: z.int().optional(),
});

const clusterRoles = z.object({ clusterRoles: z.array(z.string().regex(/^[^/%]+$/)).optional() }).optional();
const roles = z.object({ owner: clusterRoles, editor: clusterRoles, viewer: clusterRoles });

const configSpec = z.object({
  accessControl: z
    .object({
      rbac: z
        .object({
          tenantRoles: z
            .object({
              default: roles.optional(),
              custom: z.array(roles.extend({ labelSelector: labelSelector.optional() })).optional(),
            })
            .optional(),
        })
        .optional(),
      privileged: z.object({ namespaces: regexes, serviceAccounts: regexes, users: regexes, groups: names }).optional(),
      namespaceAccessPolicy: z.object({ deny: z.object({ privilegedNamespaces: members }).optional() }).optional(),
    })
    .optional(),
  metadata: z
    .object({ namespaces: metadata.optional(), sandboxes: metadata.optional(), groups: metadata.optional() })
    .optional(),
  tenantPolicies: z
    .object({
      network: z
        .object({
          disableIntraTenantNetworking: flag.describe('Block traffic between tenants.'),
          disableNodePortServices: flag,
          disableHostPorts: flag,
        })
        .optional(),
    })
    .optional(),
  components: ignored,
  integrations: ignored,
});

const configStatus = z.object({ conditions: conditions.optional() });

export type Metadata = z.input<typeof metadata>;
export type TenantSpec = z.input<typeof tenantSpec>;
export type ConfigSpec = z.input<typeof configSpec>;
export type Tenant = CustomObject<TenantSpec | undefined, z.input<typeof tenantStatus>>;
export type Quota = CustomObject<z.input<typeof quotaSpec> | undefined, z.input<typeof quotaStatus>>;
export type IntegrationConfig = CustomObject<ConfigSpec | undefined, z.input<typeof configStatus>>;

const group = 'tenantoperator.stakater.com';
const ready = conditionColumn('Ready', 'Ready');
const message = conditionColumn('Message', 'Ready', 'message');

export const crds: CrdDefinition[] = [
  {
    group,
    version: 'v1beta3',
    kind: 'Tenant',
    plural: 'tenants',
    scope: 'Cluster',
    description: 'A team, with its members, namespaces, budget and rules.',
    spec: tenantSpec.optional(),
    status: tenantStatus,
    columns: [
      ready,
      conditionColumn('Reason', 'Ready', 'reason'),
      { name: 'Quota', type: 'string', jsonPath: '.spec.quota' },
      { name: 'Namespaces', type: 'integer', jsonPath: '.status.namespaceCount' },
      { name: 'Description', type: 'string', jsonPath: '.spec.desc', priority: 1 },
      message,
    ],
  },
  {
    group,
    version: 'v1beta1',
    kind: 'Quota',
    plural: 'quotas',
    scope: 'Cluster',
    description: 'A budget. Each Tenant that names it gets one of its own.',
    spec: quotaSpec.optional(),
    status: quotaStatus,
    columns: [ready, { name: 'Tenants', type: 'integer', jsonPath: '.status.tenantCount' }, message],
  },
  {
    group,
    version: 'v1beta1',
    kind: 'IntegrationConfig',
    plural: 'integrationconfigs',
    scope: 'Namespaced',
    description: "What holds for every Tenant. Only tenant-operator-config in the release's namespace is read.",
    spec: configSpec.optional(),
    status: configStatus,
    columns: [ready, message],
  },
];
