/**
 * Makes one budget of a tenant's ResourceQuotas. To admit a request the API server first raises the namespace's
 * `status.used`; this webhook sees that write, and refuses it if the tenant's total would pass the budget.
 *
 * One write may stand for a batch of requests, which a refusal would fail together. So where only part fits, the
 * namespace's limit is narrowed to what is left before refusing. The API server then tries the batch again, request
 * by request, against that limit.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import { RESOURCE_QUOTA_NAME, SHARED_QUOTA_LABEL } from '../apis/tenants/names.ts';
import type { ResourceQuota } from '../apis/tenants/quota-controller.ts';
import { messageOf } from '../engine/failure.ts';
import type { Observer } from '../engine/observer.ts';
import { accountOf, type Settings } from '../engine/settings.ts';
import type { AdmissionRequest } from '../kube/admission.ts';
import type { Client } from '../kube/client.ts';
import {
  amountOf,
  amountsOf,
  larger,
  partMayFit,
  smaller,
  sum,
  toResourceList,
  type Amounts,
} from './quota-amounts.ts';
import { readLedger, type Reservation } from './quota-ledger.ts';
import { enforce, isNarrowed, readQuota, readQuotas } from './quota-objects.ts';

export const QUOTA_PATH = '/tenant-quota';

const REFUSAL = 'Cannot exceed Namespace quota: please, reach out to the system administrators';
const PATIENCE_MS = 3000;
/** Under the webhook's shortest timeout, past which the API server would admit the request. */
const LATEST_ANSWER_MS = 4000;
const POLL_MS = 20;
/** The API server gives up on a write after 34 s. */
const RESERVATION_MS = 35_000;
/** The API server retries at once from its own cache, which must have the narrowed limit by then. */
const CACHE_CATCH_UP_MS = 200;
const NARROWED_MS = 700;

interface Charge {
  tenant: string;
  namespace: string;
  before: ResourceQuota;
  growth: Amounts;
}

type Verdict = { action: 'allow' | 'wait' } | { action: 'refuse' | 'narrow'; reason: string };

export class QuotaWebhook {
  readonly #client: Client;
  readonly #settings: Settings;
  readonly #log: Observer['log'];
  /** By tenant. Taking turns in one process spares conflicts on the ledger. */
  readonly #turns = new Map<string, Promise<unknown>>();
  /** By namespace. */
  readonly #widenings = new Map<string, NodeJS.Timeout>();

  constructor(client: Client, settings: Settings, log: Observer['log']) {
    this.#client = client.unfenced().as(accountOf(settings, 'tenants'));
    this.#settings = settings;
    this.#log = log;
  }

  async review(request: AdmissionRequest): Promise<string | undefined> {
    const charge = chargeOf(request);
    if (!charge) return undefined;
    this.#widenings.get(charge.namespace)?.refresh();
    const answered = new AbortController();
    const late = `${REFUSAL} (the usage of Tenant ${charge.tenant} could not be read in time: try again)`;
    try {
      return await Promise.race([this.#decide(charge), sleep(LATEST_ANSWER_MS, late, { signal: answered.signal })]);
    } finally {
      answered.abort();
    }
  }

  async #decide(charge: Charge): Promise<string | undefined> {
    const deadline = performance.now() + PATIENCE_MS;
    const inTime = () => performance.now() < deadline;
    while (inTime()) {
      const verdict = await this.#inTurn(charge.tenant, () => (inTime() ? this.#judge(charge) : { action: 'wait' }));
      if (verdict.action === 'allow') return undefined;
      if (verdict.action === 'narrow') await sleep(CACHE_CATCH_UP_MS);
      if ('reason' in verdict) return verdict.reason;
      await sleep(POLL_MS);
    }
    return `${REFUSAL} (other requests of Tenant ${charge.tenant} hold what is left: try again)`;
  }

  #inTurn(tenant: string, work: () => Verdict | Promise<Verdict>): Promise<Verdict> {
    const result = (this.#turns.get(tenant) ?? Promise.resolve()).then(work);
    const leave = () => this.#turns.get(tenant) === turn && this.#turns.delete(tenant);
    const turn: Promise<unknown> = result.then(leave, leave);
    this.#turns.set(tenant, turn);
    return result;
  }

  async #judge({ tenant, namespace, before, growth }: Charge): Promise<Verdict> {
    // In this order, whatever the ledger no longer holds is in the quotas.
    const ledger = await readLedger(this.#client, this.#settings, tenant);
    const quotas = await readQuotas(this.#client, tenant, [namespace, ...ledger.reservations.keys()]);
    const version = before.metadata.resourceVersion ?? '';
    // The write is out of date, so it will conflict, and the API server will ask again.
    if (quotas.get(namespace)?.metadata.resourceVersion !== version) return { action: 'allow' };

    const standing = new Map([...ledger.reservations].filter(([name, entry]) => stands(entry, quotas.get(name))));
    const resources = Object.keys(growth);
    const usedIn = (name: string, resource: string) => amountOf(quotas.get(name)?.status?.used, resource);
    const room = amountsOf(resources, (resource) => {
      const used = sum([...quotas.keys()].map((name) => usedIn(name, resource)));
      return larger(amountOf(before.spec?.hard, resource) - used, 0n);
    });
    const others = [...standing].filter(([name]) => name !== namespace);
    const promised = (resource: string) =>
      sum(others.map(([name, { used }]) => larger(amountOf(used, resource) - usedIn(name, resource), 0n)));

    const exceeded = resources.filter((resource) => growth[resource]! > room[resource]!);
    const reason = `${REFUSAL} (Tenant ${tenant} has too little ${exceeded.join(', ')} left over all its namespaces)`;
    const partial = exceeded.length > 0;
    if (partial && !partMayFit(growth, room)) return { action: 'refuse', reason };
    const granted = amountsOf(resources, (resource) => smaller(growth[resource]!, room[resource]!));
    if (resources.some((resource) => granted[resource]! + promised(resource) > room[resource]!))
      return { action: 'wait' };

    const usedAfter = amountsOf(resources, (resource) => usedIn(namespace, resource) + granted[resource]!);
    const expires = Date.now() + (partial ? PATIENCE_MS : RESERVATION_MS);
    standing.set(
      namespace,
      merge({ version, used: toResourceList(usedAfter), expires, partial }, standing.get(namespace)),
    );
    if (!(await ledger.save(standing))) return { action: 'wait' };
    if (!partial) return { action: 'allow' };

    this.#widenSoon(namespace);
    await enforce(this.#client, before, toResourceList(amountsOf(exceeded, (resource) => usedAfter[resource]!)));
    return { action: 'narrow', reason };
  }

  /** Should this process die first, the controller manager puts the limit back at its next pass. */
  #widenSoon(namespace: string): void {
    const widen = async () => {
      this.#widenings.delete(namespace);
      const quota = await readQuota(this.#client, namespace);
      if (quota && isNarrowed(quota) && !(await enforce(this.#client, quota, quota.spec?.hard)))
        this.#widenSoon(namespace);
    };
    const report = (error: unknown) =>
      this.#log.warn({ namespace, error: messageOf(error) }, 'Could not restore a quota');
    clearTimeout(this.#widenings.get(namespace));
    this.#widenings.set(
      namespace,
      setTimeout(() => void widen().catch(report), NARROWED_MS),
    );
  }
}

function chargeOf({ object, oldObject, dryRun }: AdmissionRequest): Charge | undefined {
  const before: ResourceQuota | null = oldObject;
  const after: ResourceQuota | null = object;
  const { name, namespace, labels } = before?.metadata ?? {};
  const tenant = labels?.[SHARED_QUOTA_LABEL];
  if (dryRun || !before || !tenant || !namespace || name !== RESOURCE_QUOTA_NAME) return undefined;
  const change = (resource: string) =>
    amountOf(after?.status?.used, resource) - amountOf(before.status?.used, resource);
  const growing = Object.keys(before.spec?.hard ?? {}).filter((resource) => change(resource) > 0n);
  return growing.length > 0 ? { tenant, namespace, before, growth: amountsOf(growing, change) } : undefined;
}

function stands({ version, expires, partial }: Reservation, quota: ResourceQuota | undefined): boolean {
  if (!quota || Date.now() > expires) return false;
  return quota.metadata.resourceVersion === version || (partial === true && isNarrowed(quota));
}

/** Two API servers can each ask to replace the same version. Either may win, so the larger counts. */
function merge(next: Reservation, earlier: Reservation | undefined): Reservation {
  if (earlier?.version !== next.version) return next;
  const resources = Object.keys({ ...earlier.used, ...next.used });
  const used = amountsOf(resources, (name) => larger(amountOf(earlier.used, name), amountOf(next.used, name)));
  return { ...next, used: toResourceList(used), expires: Math.max(earlier.expires, next.expires) };
}
