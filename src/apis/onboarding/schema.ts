import { z } from 'zod';
import { conditionColumn, conditions, type CrdDefinition, type CustomObject } from '../../kube/crd.ts';
import { limitRangeSpec, resourceQuotaSpec } from '../../kube/quota-schemas.ts';

const spec = z.object({
  targetNamespace: z.string().min(1).describe("Its own namespace, or from the OpenBao operator's namespace, any."),
  quota: resourceQuotaSpec.describe('A ResourceQuota for the target.').optional(),
  limitRange: limitRangeSpec.describe('A LimitRange for the target.').optional(),
});

const status = z.object({
  provisioned: z.boolean().optional(),
  lastError: z.string().optional(),
  grantedNamespaces: z
    .array(z.string())
    .describe('The target, and any earlier target that still has an OpenBaoCluster.')
    .optional(),
  conditions: conditions.optional(),
});

export type OpenBaoTenant = CustomObject<z.input<typeof spec> | undefined, z.input<typeof status>>;

export const crds: CrdDefinition[] = [
  {
    group: 'openbao.org',
    version: 'v1alpha1',
    kind: 'OpenBaoTenant',
    plural: 'openbaotenants',
    shortNames: ['obt'],
    scope: 'Namespaced',
    description: "Gives the OpenBao operator's controller its rights in one namespace.",
    spec: spec.optional(),
    status,
    columns: [
      { name: 'Target Namespace', type: 'string', jsonPath: '.spec.targetNamespace' },
      { name: 'Provisioned', type: 'boolean', jsonPath: '.status.provisioned' },
      conditionColumn('Message', 'Provisioned', 'message'),
    ],
  },
];
