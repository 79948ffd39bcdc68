import { isStatus } from '../../kube/errors.ts';
import { cacheKey } from '../../kube/watch-cache.ts';
import type { Desired, Halted } from '../api.ts';
import { createReader } from '../authority.ts';
import { seeded } from '../digest.ts';
import { explainWrite } from '../explain.ts';
import { combine, Failure, isUnavailable, messageOf } from '../failure.ts';
import { FIELD_MANAGER, SHARED_UNIT, STRICT_LABEL } from '../marks.ts';
import { standingVolatile } from '../plan.ts';
import type { Authority } from '../reader.ts';
import { accountOf } from '../settings.ts';
import { resolveWanted, type Wanted } from '../wanted.ts';
import { amend, applyTargets, type Applied } from './apply.ts';
import { settleExpectedKinds } from './children.ts';
import { claimUnapplied } from './heirs.ts';
import { openRecordedShelves, saveRecord, shelvesFor } from './owner-record.ts';
import { Reads } from './reads.ts';
import { longestRetry, QUICK_RETRY_MS, type Runtime } from './runtime.ts';
import { suspect, suspectDeparted, unitSettled, wakeUnit } from './schedule.ts';
import type { Unit } from './state.ts';
import { takeOver } from './takeover.ts';

const SLOW_RENDER_MS = 10;
const LONGEST_REST_MS = 200;

/** Renders one unit and applies the result. This is the one place that turns an outcome into a retry. */
export async function runUnit(runtime: Runtime, unit: Unit): Promise<void> {
  const { owner } = unit;
  const { queue, observer } = runtime;
  owner.waiting.delete(unit);
  if (!owner.active || owner.units.get(unit.name) !== unit) return unitSettled(runtime, unit);
  // A new selection is on its way, and will wake every unit that stays.
  if (owner.controller.selects && !owner.selection) return;

  const started = performance.now();
  if (unit.restsUntil && started < unit.restsUntil) return queue.addAfter(unit, 'fresh', unit.restsUntil - started);
  const repairing = !unit.stale && unit.outcome !== 'halted';
  const previous = { reads: unit.reads, failure: unit.failure };
  const reads = new Reads(runtime.sources, (priority) => wakeUnit(runtime, unit, priority, true), {
    pinned: repairing ? unit.reads?.pinned : undefined,
    freshAfter: owner.revisedAt,
  });
  unit.stale = false;
  unit.reads = reads;
  owner.writers++;
  const { revision } = owner;
  const applied = await pass(runtime, unit, reads, repairing);
  unit.revision = revision;
  owner.writers--;
  previous.reads?.close();

  const { failure } = unit;
  if (failure && failure.message !== previous.failure?.message) {
    observer.log.warn({ owner: owner.key, namespace: unit.name || undefined, reason: failure.reason }, failure.message);
  }
  observer.reconciled(owner.controller.api, failure ? 'failure' : 'success', (performance.now() - started) / 1000);
  if (failure && !isUnavailable(failure)) reads.followUnwatched();
  // Work that an outage cut short is still due, and does not go behind every status as a bad owner's does.
  const priority = isUnavailable(failure) ? 'bulk' : 'retry';
  if (failure?.retry || reads.incomplete) queue.retry(unit, longestRetry(failure), priority);
  else queue.succeeded(unit);
  if (applied?.waitMs !== undefined) queue.addAfter(unit, 'bulk', applied.waitMs);
  if (applied?.waitsForSiblings) owner.waiting.add(unit);
  if (owner.gone || owner.units.get(unit.name) !== unit) retire(runtime, unit);
  // It left while it was writing, so the sweep that followed may have come too early.
  if (owner.units.get(unit.name) !== unit) suspectDeparted(unit);
  if (owner.deleting) queue.add(owner.jobs.teardown, 'fresh');
  if (!unit.stale || !owner.active) unitSettled(runtime, unit);
}

/** Lets go of what a unit holds in memory. */
export function retire(runtime: Runtime, unit: Unit): void {
  unit.reads?.close();
  unit.stale = false;
  runtime.claims.replace(unit, []);
}

async function pass(runtime: Runtime, unit: Unit, reads: Reads, repairing: boolean): Promise<Applied | undefined> {
  let desired: Desired<unknown> | Halted<unknown> | undefined;
  try {
    await takeOver(runtime, unit.owner);
    unit.owner.failure = undefined;
    const started = performance.now();
    desired = await desire(runtime, unit, reads);
    const tookMs = performance.now() - started;
    if (tookMs > SLOW_RENDER_MS) unit.restsUntil = performance.now() + Math.min(tookMs, LONGEST_REST_MS);
    if ('halted' in desired) return await halt(runtime, unit, desired);
    const applied = await apply(runtime, unit, desired, reads, repairing);
    const waiting = applied.waitsForSiblings || applied.waitMs !== undefined;
    conclude(unit, applied.failure ? 'failed' : waiting ? 'waiting' : 'clean', desired.facts, applied.failure);
    return applied;
  } catch (error) {
    const failure = error instanceof Failure ? error : new Failure('InternalError', messageOf(error), { retry: true });
    if (!(error instanceof Failure) && !runtime.stopped && !unit.owner.gone) {
      runtime.observer.log.error({ owner: unit.owner.key, stack: (error as Error).stack }, 'Unexpected error');
    }
    if (!unit.owner.takeover) unit.owner.failure = failure;
    conclude(unit, desired && !('halted' in desired) ? 'failed' : 'halted', desired?.facts, failure);
    return undefined;
  }
}

function conclude(unit: Unit, outcome: Unit['outcome'], facts: unknown, failure?: Failure): void {
  unit.outcome = outcome;
  unit.facts = facts;
  unit.failure = failure;
}

function desire({ settings, render, renderChart, secretKey }: Runtime, { owner, name }: Unit, reads: Reads) {
  const namespace = owner.selection?.source.cache.get(cacheKey({ name }));
  if (owner.controller.selects && !namespace)
    throw new Failure('NamespaceGone', `namespace ${name} is gone`, { retry: true });
  return owner.controller.desired!({
    owner: owner.current,
    namespace,
    settings,
    reader: createReader(reads, { account: accountOf(settings, owner.controller.api) }),
    render: seeded(render, secretKey, owner.key, name),
    renderChart,
  });
}

async function halt(runtime: Runtime, unit: Unit, { failure, facts, unprotect }: Halted<unknown>): Promise<undefined> {
  if (unprotect) await removeStrictLabels(runtime, unit, unprotect);
  if (!failure) {
    // An instance that its predecessor froze has objects, and no record of them yet.
    if (unit.owner.record.kinds.length > 0) await saveRecord(runtime, unit.owner);
    runtime.claims.replace(unit, []);
    runtime.inventory.pool.releaseAll(unit.owner.shelves);
  }
  unit.rerunAfterStatus = false;
  conclude(unit, 'halted', facts, failure);
  return undefined;
}

async function removeStrictLabels(runtime: Runtime, { owner }: Unit, authority: Authority): Promise<void> {
  await openRecordedShelves(runtime, owner, authority.account ?? accountOf(runtime.settings, owner.controller.api));
  for (const { held, shelf } of owner.holdings().filter(({ held }) => held.strict)) {
    const patch = { metadata: { uid: held.uid, labels: { [STRICT_LABEL]: null } } };
    try {
      shelf.wrote(
        await shelf.client.patch(shelf.resource, held, 'merge', patch, {
          fieldManager: FIELD_MANAGER,
          metadataOnly: true,
        }),
      );
    } catch (error) {
      if (!isStatus(error, 404)) throw explainWrite(error, held);
    }
  }
}

/** Where each object belongs, once the owner's record says so. */
async function prepareShelves(runtime: Runtime, unit: Unit, account: string, objects: readonly Wanted[]) {
  const { owner } = unit;
  const shelves = await shelvesFor(runtime, owner, account, objects);
  // Kinds that dropped out of the render still have objects to prune. A selection has opened its owner's already.
  const shut = owner.controller.selects ? [] : await openRecordedShelves(runtime, owner, account);
  if (shut.length > 0) runtime.queue.addAfter(unit, 'retry', QUICK_RETRY_MS);
  else if (!unit.rendered && !owner.controller.selects) settleExpectedKinds(owner, objects);
  if (objects.length > 0 || owner.controller.holdTeardown) await saveRecord(runtime, owner);
  return shelves;
}

async function apply(
  runtime: Runtime,
  unit: Unit,
  desired: Desired<unknown>,
  reads: Reads,
  repairing: boolean,
): Promise<Applied> {
  const { owner } = unit;
  const { settings, claims } = runtime;
  const apiAccount = accountOf(settings, owner.controller.api);
  const account = desired.authority?.account ?? apiAccount;
  const { objects, ignored, postponed } = await resolveWanted(owner.object, desired, reads, runtime.memo);

  if (owner.authority && owner.authority.account !== account) runtime.inventory.pool.releaseAll(owner.shelves);
  owner.authority = { ...desired.authority, account };
  owner.record.account = account === apiAccount ? undefined : account;
  const shelves = await prepareShelves(runtime, unit, account, objects).catch((error: unknown) => {
    // In an outage it is awaited as an heir, which lasts longer than an offer.
    if (!isUnavailable(error)) claimUnapplied(runtime, unit, objects);
    throw error;
  });

  const standing = standingVolatile(objects, () => owner.holdings(unit.name).map(({ held }) => held));
  const targets = objects.flatMap((wanted, index) =>
    standing && wanted.volatile ? [] : { wanted, shelf: shelves[index]!, claim: claims.open(wanted.key) },
  );
  const claimed = [
    ...targets.map(({ claim }) => claim),
    ...(standing ?? []).map((held) =>
      Object.assign(claims.open(held.key), { verified: held, apiVersion: held.apiVersion }),
    ),
  ];
  for (const claim of claimed.slice(targets.length)) claim.wanters.set(unit, claim.verified!.marks!.hash);
  for (const { wanted, claim } of targets) {
    claim.wanters.set(unit, wanted.hash);
    claim.apiVersion = wanted.resource.apiVersion;
  }
  // Until this render is applied whole, the unit goes on wanting what it wanted before.
  const before = unit.claims;
  unit.claims = before.length === 0 ? claimed : [...new Set([...claimed, ...before])];
  Object.assign(unit, {
    rendered: true,
    claimedAt: performance.now(),
    share: desired.share,
    passive: desired.createOnly,
    rerunAfterStatus: desired.rerunAfterStatus,
  });

  const current = {
    runtime,
    unit,
    repairing,
    claimant: { owner: owner.object, controller: owner.controller, desired, ignored, settings },
  };
  const applied = await applyTargets(current, targets);
  const failures = [applied.failure, postponed];
  for (const amendment of desired.amendments ?? []) failures.push(await amend(current, account, amendment));
  applied.failure = combine(failures.filter((failure) => failure !== undefined));
  if (applied.failure || applied.waitsForSiblings) return applied;

  if (unit.claims.length > claimed.length && owner.controller.selects) suspect(owner, SHARED_UNIT);
  claims.replace(unit, claimed);
  const isWanted = (key: string) => claims.find(key)?.wanters.has(unit);
  if (owner.suspects.has(unit.name) || owner.holdings(unit.name).some(({ held }) => !isWanted(held.key)))
    suspect(owner, unit.name);
  return applied;
}
