import type { Context, Controller, Status, StatusContext } from '../../engine/api.ts';
import { condition, firstFew } from '../../engine/conditions.ts';
import type { Index, Reader } from '../../engine/reader.ts';
import { roomIn, storedBytes } from '../../engine/status-size.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { addQuantities, formatQuantity, parseQuantity, ZERO_QUANTITY } from '../../kube/quantity.ts';
import type { ResourceList } from '../../kube/quota-schemas.ts';
import { HELD_LABEL, QUOTA, RESOURCE_QUOTA, RESOURCE_QUOTA_NAME, TENANT } from './names.ts';
import type { Quota, Tenant } from './schema.ts';

export interface ResourceQuota extends KubeObject {
  spec?: { hard?: ResourceList };
  status?: { hard?: ResourceList; used?: ResourceList };
}

/** A change in one tenant's usage writes the whole status, so a longer one is written less often. */
const MOST_TENANTS_LISTED = 100;
const STANDS_MS = 500;
const STANDS_MS_PER_TENANT = 45;

const byQuota: Index<Tenant> = ({ spec }) => (spec?.quota ? [spec.quota] : []);
const byHolder: Index<ResourceQuota> = ({ metadata }) => {
  const tenant = metadata.labels?.[HELD_LABEL];
  return tenant && metadata.name === RESOURCE_QUOTA_NAME ? [tenant] : [];
};

async function tenantsOf({ owner, reader }: Context<Quota>): Promise<string[]> {
  const tenants = await reader.list(TENANT, { index: { by: byQuota, value: owner.metadata.name }, wake: 'spec' });
  return tenants.map(({ metadata }) => metadata.name);
}

async function usageOf(tenant: string, hard: ResourceList, reader: Reader): Promise<ResourceList> {
  const quotas = await reader.list(RESOURCE_QUOTA, { within: HELD_LABEL, index: { by: byHolder, value: tenant } });
  const total = (resource: string) =>
    quotas.map(({ status }) => parseQuantity(status?.used?.[resource] ?? 0)).reduce(addQuantities, ZERO_QUANTITY);
  return Object.fromEntries(Object.keys(hard).map((resource) => [resource, formatQuantity(total(resource))]));
}

async function status(context: StatusContext<Quota, never>): Promise<Status> {
  const { owner, reader, report } = context;
  const hard = owner.spec?.resourcequota?.hard ?? {};
  const names = await tenantsOf(context);
  const tenants: NonNullable<Quota['status']>['tenants'] = {};
  let room = roomIn(owner);
  for (const name of names.slice(0, MOST_TENANTS_LISTED)) {
    const entry = { status: { hard, used: await usageOf(name, hard, reader) } };
    if ((room -= storedBytes([name, entry])) < 0) break;
    tenants[name] = entry;
  }
  const ready = report.teardown
    ? condition('Ready', false, 'InUse', report.teardown.waitingFor)
    : condition('Ready', true, 'Available', 'Tenants can use it');
  return { conditions: [ready], tenants: names.length > 0 ? tenants : undefined, tenantCount: names.length };
}

export const quotaController: Controller<Quota, never> = {
  api: 'tenants',
  kind: QUOTA,
  finalizer: 'tenon.dev/quota-in-use',
  status,
  statusStandsFor: ({ tenants }) => STANDS_MS + STANDS_MS_PER_TENANT * Object.keys(tenants ?? {}).length,
  async holdTeardown(context) {
    const names = await tenantsOf(context);
    return names.length > 0
      ? `it stays in force until these Tenants name another Quota:\n${firstFew(names)}`
      : undefined;
  },
};
