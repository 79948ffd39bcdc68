import { RESOURCE_QUOTA, RESOURCE_QUOTA_NAME, SHARED_QUOTA_LABEL } from '../apis/tenants/names.ts';
import type { ResourceQuota } from '../apis/tenants/quota-controller.ts';
import type { Client, ObjectList } from '../kube/client.ts';
import { isStatus } from '../kube/errors.ts';
import { resourceOf } from '../kube/objects.ts';
import type { ResourceList } from '../kube/quota-schemas.ts';
import { amountOf } from './quota-amounts.ts';
import { URGENT } from './quota-ledger.ts';

const RESOURCE_QUOTAS = resourceOf(RESOURCE_QUOTA);
/** A current list can wait 100 ms for the API server's cache, so a few objects are read sooner one by one. */
const MOST_SINGLE_READS = 16;

export function readQuota(client: Client, namespace: string): Promise<ResourceQuota | undefined> {
  return client.get(RESOURCE_QUOTAS, { namespace, name: RESOURCE_QUOTA_NAME }, URGENT);
}

/** A tenant's ResourceQuotas by namespace, none older than this call. `known` may be too new for the server's cache. */
export async function readQuotas(client: Client, tenant: string, known: string[]): Promise<Map<string, ResourceQuota>> {
  const selection = {
    labelSelector: `${SHARED_QUOTA_LABEL}=${tenant}`,
    fieldSelector: `metadata.name=${RESOURCE_QUOTA_NAME}`,
  };
  const query = { ...selection, resourceVersion: '0' };
  const cached = await client.request<ObjectList>({ path: '/api/v1/resourcequotas', query, ...URGENT });
  const namespaces = new Set([...known, ...cached.items.map(({ metadata }) => metadata.namespace ?? '')]);
  const current =
    namespaces.size > MOST_SINGLE_READS
      ? (await client.list(RESOURCE_QUOTAS, { ...selection, ...URGENT })).items
      : await Promise.all([...namespaces].map((namespace) => readQuota(client, namespace)));
  return new Map(
    current.flatMap((quota) =>
      quota?.metadata.labels?.[SHARED_QUOTA_LABEL] === tenant ? [[quota.metadata.namespace ?? '', quota]] : [],
    ),
  );
}

export function isNarrowed({ spec, status }: ResourceQuota): boolean {
  return Object.keys(spec?.hard ?? {}).some((name) => amountOf(status?.hard, name) < amountOf(spec?.hard, name));
}

/** Sets the limits that the API server enforces, which are those in the status. False if the object has changed. */
export async function enforce(client: Client, { metadata }: ResourceQuota, hard: ResourceList | undefined) {
  const patch = { metadata: { resourceVersion: metadata.resourceVersion }, status: { hard } };
  try {
    await client.patch(RESOURCE_QUOTAS, metadata, 'merge', patch, { subresource: 'status', ...URGENT });
    return true;
  } catch (error) {
    if (isStatus(error, 404, 409)) return false;
    throw error;
  }
}
