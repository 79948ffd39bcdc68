import { TENANT } from '../apis/tenants/names.ts';
import type { Settings } from '../engine/settings.ts';
import { readJsonAnnotation } from '../engine/marks.ts';
import type { Client } from '../kube/client.ts';
import { isStatus } from '../kube/errors.ts';
import { LEASES } from '../kube/lease.ts';
import { type KubeObject, resourceOf } from '../kube/objects.ts';
import type { ResourceList } from '../kube/quota-schemas.ts';

/** Usage that a namespace has been promised, and that its ResourceQuota may not show yet. */
export interface Reservation {
  /** The ResourceQuota's version at the time. Once that has moved on, the write has landed or never can. */
  version: string;
  used: ResourceList;
  /** In milliseconds since 1970, for a write that failed after it was admitted. */
  expires: number;
  /** Part of a batch, which the API server will ask for again. It also stands while the limit is narrowed. */
  partial?: boolean;
}

export interface Ledger {
  reservations: Map<string, Reservation>;
  /** False if another replica wrote first. */
  save(reservations: Map<string, Reservation>): Promise<boolean>;
}

const TENANTS = resourceOf(TENANT, { namespaced: false });
const ANNOTATION = 'tenon.dev/reservations';
export const URGENT = { urgent: true };

/** A tenant's reservations by namespace. They are kept on a Lease, whose version orders the replicas' decisions. */
export async function readLedger(client: Client, { namespace, release }: Settings, tenant: string): Promise<Ledger> {
  const target = { namespace, name: `${release}.quota.${tenant}` };
  const stored = await client.get(LEASES, target, URGENT);
  const entries = Object.entries((stored && readJsonAnnotation(stored, ANNOTATION)) ?? {});
  return {
    reservations: new Map(entries as [string, Reservation][]),
    async save(reservations) {
      const lease: KubeObject = {
        apiVersion: LEASES.apiVersion,
        kind: LEASES.kind,
        metadata: {
          ...(stored?.metadata ?? { ...target, ownerReferences: await ownedBy(client, tenant) }),
          annotations: { [ANNOTATION]: JSON.stringify(Object.fromEntries(reservations)) },
        },
      };
      try {
        await (stored ? client.update(LEASES, lease, URGENT) : client.create(LEASES, lease, URGENT));
        return true;
      } catch (error) {
        if (isStatus(error, 409)) return false;
        throw error;
      }
    },
  };
}

/** So that the garbage collector removes the ledger with its Tenant. */
async function ownedBy(client: Client, name: string) {
  const uid = (await client.get(TENANTS, { name }, { ...URGENT, metadataOnly: true }))?.metadata.uid;
  return uid ? [{ ...TENANT, name, uid }] : undefined;
}
