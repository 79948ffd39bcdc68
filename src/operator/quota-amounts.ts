import { formatQuantity, parseQuantity } from '../kube/quantity.ts';
import type { ResourceList } from '../kube/quota-schemas.ts';

/** Billionths by resource name. */
export type Amounts = Record<string, bigint>;

const ONE = parseQuantity(1).nanos;

export function amountOf(list: ResourceList | undefined, resource: string): bigint {
  return parseQuantity(list?.[resource] ?? 0).nanos;
}

export function amountsOf(resources: string[], amount: (resource: string) => bigint): Amounts {
  return Object.fromEntries(resources.map((resource) => [resource, amount(resource)]));
}

export function toResourceList(amounts: Amounts): ResourceList {
  const entries = Object.entries(amounts);
  return Object.fromEntries(entries.map(([name, nanos]) => [name, formatQuantity({ nanos, format: 'DecimalSI' })]));
}

export const sum = (amounts: bigint[]): bigint => amounts.reduce((total, amount) => total + amount, 0n);
export const larger = (first: bigint, second: bigint): bigint => (first > second ? first : second);
export const smaller = (first: bigint, second: bigint): bigint => (first < second ? first : second);

/** What a resource name is charged for, and whether every such object is charged exactly one of it. */
function chargedFor(resource: string): { kind: string; counts: boolean } {
  if (/^((requests|limits)\.(?!storage$).*|cpu|memory|ephemeral-storage|hugepages-.*)$/.test(resource)) {
    return { kind: 'pods', counts: false };
  }
  if (resource === 'requests.storage' || resource.includes('.storageclass.storage.k8s.io/')) {
    return { kind: 'persistentvolumeclaims', counts: false };
  }
  if (resource.startsWith('services.')) return { kind: 'services', counts: false };
  return { kind: resource.replace(/^count\//, ''), counts: true };
}

/** The API server charges concurrent requests as one sum. This says whether part of that sum might still fit. */
export function partMayFit(growth: Amounts, room: Amounts): boolean {
  const charges = Object.entries(growth).map(([resource, amount]) => {
    return { ...chargedFor(resource), amount, room: room[resource] ?? 0n };
  });
  return charges.some(({ kind, room }) => {
    const ofKind = charges.filter((charge) => charge.kind === kind);
    const count = ofKind.find(({ counts }) => counts);
    if (!count) return room > 0n;
    return count.amount === ONE ? ofKind.every((charge) => charge.amount <= charge.room) : count.room >= ONE;
  });
}
