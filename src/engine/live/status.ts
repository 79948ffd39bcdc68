import { isDeepStrictEqual } from 'node:util';
import { isStatus } from '../../kube/errors.ts';
import { describeRef, type Condition } from '../../kube/objects.ts';
import type { ObjectReport, Report, Status, UnitReport } from '../api.ts';
import { createReader } from '../authority.ts';
import { describeHold } from '../brake.ts';
import { condition, conditionsOf, EngineCondition, firstFew, troubleIn, withTimes } from '../conditions.ts';
import { seeded } from '../digest.ts';
import { explainRead, WRITE_VERBS } from '../explain.ts';
import { messageOf } from '../failure.ts';
import type { Held } from '../held.ts';
import { compareText } from '../listing.ts';
import { FIELD_MANAGER } from '../marks.ts';
import { groupKindOf, parseKindText } from '../record.ts';
import { accountOf } from '../settings.ts';
import { FIGHT_FORGOTTEN_MS } from './claims.ts';
import { recordEvent } from './events.ts';
import { noteWrite, saveRecord } from './owner-record.ts';
import { pendingPruneOf } from './pending-prune.ts';
import { Reads } from './reads.ts';
import { QUICK_RETRY_MS, type Runtime } from './runtime.ts';
import { statusSoon, wakeUnit } from './schedule.ts';
import type { Owner, Unit } from './state.ts';

/** A large status waits for a lull, a millisecond for each object that it covers, so that changes share a write. */
const LONGEST_LULL_MS = 500;
const SMALL_STATUS = 20;
const LONGEST_DELAY_MS = 10_000;
const BUSY_POLL_MS = 200;

export async function writeStatus(runtime: Runtime, owner: Owner): Promise<void> {
  const { queue, observer } = runtime;
  if (owner.gone || owner.vanished) return;
  // Teardown has not looked yet at what it waits for.
  const delay = owner.teardown && runtime.warmingUp ? BUSY_POLL_MS : delayFor(owner);
  if (delay > 0) return queue.addAfter(owner.jobs.status, 'status', delay);
  owner.statusDue = undefined;
  const previous = owner.statusReads;
  const reads = (owner.statusReads = new Reads(runtime.sources, () => statusSoon(runtime, owner)));
  try {
    if (!owner.controller.desired && owner.active) await saveRecord(runtime, owner);
    const status = await statusOf(runtime, owner, reads);
    // Stopping cancels what it waited for, which says nothing of the owner.
    if (owner.gone) return;
    if (status && !isDeepStrictEqual(status, owner.current.status)) await save(runtime, owner, status);
    owner.statusStandsUntil = performance.now() + ((status && owner.controller.statusStandsFor?.(status)) ?? 0);
    const recheckMs = status && owner.controller.recheckAfter?.(status);
    if (recheckMs) queue.addAfter(owner.jobs.status, 'retry', recheckMs);
    if (reads.incomplete) queue.retry(owner.jobs.status, QUICK_RETRY_MS);
    else queue.succeeded(owner.jobs.status);
  } catch (error) {
    if (owner.gone || isStatus(error, 404)) return;
    observer.log.warn({ owner: owner.key, error: messageOf(error) }, 'Could not write the status');
    queue.retry(owner.jobs.status, QUICK_RETRY_MS);
  } finally {
    previous?.close();
    if (owner.gone) reads.close();
  }
}

function delayFor(owner: Owner): number {
  const now = performance.now();
  const { first, last } = owner.statusDue ?? { first: 0, last: 0 };
  if (owner.suspended) return 0;
  // Most teardowns end before anyone could read their status.
  if (owner.teardown) return Math.max(first + BUSY_POLL_MS - now, 0);
  if (now < owner.statusStandsUntil) return owner.statusStandsUntil - now;
  const overdue = now - first > LONGEST_DELAY_MS;
  const unready =
    owner.controller.desired && !owner.failure && (!owner.settled || owner.sweepDue || owner.waiting.size > 0);
  if (unready && !(overdue && owner.hasRunInFull)) return BUSY_POLL_MS;
  const size = owner.units.size + (owner.units.get('')?.claims.length ?? 0);
  return overdue || size <= SMALL_STATUS ? 0 : Math.max(last + Math.min(size, LONGEST_LULL_MS) - now, 0);
}

async function statusOf(runtime: Runtime, owner: Owner, reads: Reads): Promise<Status | undefined> {
  const { settings, enforcement, renderChart } = runtime;
  const render = seeded(runtime.render, runtime.secretKey, owner.key, '');
  const { controller, current } = owner;
  const reader = createReader(reads, { account: accountOf(settings, controller.api) });
  const paused = owner.suspended && !owner.teardown;
  const computed = paused
    ? undefined
    : await controller.status!({
        owner: current,
        reader,
        settings,
        enforcement,
        render,
        renderChart,
        report: reportOf(owner),
      });
  const status = computed ?? (current.status as Status | undefined) ?? {};
  const own = (status.conditions ?? []).filter(({ type }) => !Object.hasOwn(EngineCondition, type));
  const conditions = withTimes([...own, ...engineConditions(runtime, owner)], current);
  if (conditions.length === 0 && !computed && conditionsOf(current).length === 0) return undefined;
  const pendingPrune = pendingPruneOf(owner);
  // Through JSON, so that it compares with what the server stores.
  return JSON.parse(
    JSON.stringify({ ...status, pendingPrune, conditions: conditions.length > 0 ? conditions : undefined }),
  ) as Status;
}

function reportOf(owner: Owner): Report<unknown> {
  const units = owner.teardown
    ? []
    : [...owner.units.values()].sort((first, second) => compareText(first.name, second.name));
  return {
    units: units.map(unitReport),
    failure: owner.failure,
    leftovers: owner.leftovers.map(({ held, error }) => ({
      ...objectReport(held),
      unit: held.marks?.unit ?? '',
      error,
    })),
    hidden: hiddenFrom(owner),
    teardown: owner.teardown && { waitingFor: owner.teardown.waitingFor },
    kinds: owner.record.kinds.map(parseKindText),
  };
}

function hiddenFrom(owner: Owner): Report<unknown>['hidden'] {
  const shelves = [...owner.shelves].map(({ value }) => value);
  const refused = shelves.filter(({ cache }) => isStatus(cache.error, 403));
  if (refused.length === 0) return undefined;
  const seen = new Set(
    shelves.flatMap(({ cache, resource, place }) => (cache.error ? [] : `${groupKindOf(resource)} ${place ?? ''}`)),
  );
  return (object) => {
    const kind = groupKindOf(object);
    if (seen.has(`${kind} `) || seen.has(`${kind} ${object.namespace ?? object.name}`)) return undefined;
    const shelf = refused.find(({ resource }) => groupKindOf(resource) === kind);
    return shelf && `${describeRef(object)}: ${explainRead(shelf.cache.error, WRITE_VERBS).message}`;
  };
}

function unitReport({ owner, name, facts, failure, outcome, claims, rendered }: Unit): UnitReport<unknown> {
  return {
    namespace: name || undefined,
    facts,
    failure,
    stage: outcome === 'halted' ? 'halted' : 'applied',
    objects: rendered
      ? claims.flatMap(({ verified, apiVersion, appliedGeneration }) =>
          verified?.marks?.uid === owner.uid ? { ...objectReport(verified, apiVersion), appliedGeneration } : [],
        )
      : owner.holdings(name).map(({ held }) => objectReport(held)),
  };
}

function objectReport(held: Held, apiVersion = held.apiVersion): ObjectReport {
  const { kind, namespace, name, uid, generation, resourceVersion } = held;
  return { apiVersion, kind, namespace, name, uid, generation, resourceVersion };
}

function engineConditions(runtime: Runtime, owner: Owner): Condition[] {
  const conditions: Condition[] = [];
  if (owner.suspended) {
    const message = owner.controller.desired
      ? 'Nothing is written or deleted for this owner until the annotation tenon.dev/suspend is removed'
      : `Only the status and deletion of this ${owner.object.kind} are paused. To pause writes, put tenon.dev/suspend on the owners that use it`;
    conditions.push(condition(EngineCondition.Suspended, true, 'Suspended', message));
  }
  const group = runtime.groups.get(owner.key);
  const hold = owner.hold ?? group?.hold;
  const unjudged = owner.sweepDue || owner.recalled?.sought === false || group?.judged === false;
  const undecided = runtime.warmingUp || owner.suspended || unjudged;
  if (hold && !owner.teardown)
    conditions.push(condition(EngineCondition.PruneHeld, true, 'ApprovalRequired', describeHold(hold)));
  else if (undecided)
    conditions.push(...conditionsOf(owner.current).filter(({ type }) => type === EngineCondition.PruneHeld));

  const fights = contestedObjects(owner);
  if (fights.length > 0) {
    const advice = 'Repairs are slowed. Stop it, or leave the field to it with ignoreFields or by not rendering it';
    conditions.push(condition(EngineCondition.Contested, true, 'FieldFight', `${firstFew(fights)}\n${advice}`));
    runtime.queue.addAfter(owner.jobs.status, 'status', FIGHT_FORGOTTEN_MS);
  }
  return conditions;
}

export function contestedObjects(owner: Owner): string[] {
  const fights = new Set<string>();
  for (const unit of owner.units.values()) {
    for (const { contested, verified, fight } of unit.claims) {
      if (contested && verified) fights.add(`${fight?.manager ?? 'Something'} keeps changing ${describeRef(verified)}`);
    }
  }
  return [...fights];
}

/** Replaces the status whole, whoever wrote it before. */
async function save(runtime: Runtime, owner: Owner, status: Status): Promise<void> {
  const patch = [
    { op: 'test', path: '/metadata/uid', value: owner.uid },
    { op: 'add', path: '/status', value: status },
  ];
  const before = conditionsOf(owner.current);
  const options = { fieldManager: FIELD_MANAGER, subresource: 'status', metadataOnly: true };
  noteWrite(owner, await runtime.client.patch(owner.resource, owner.object.metadata, 'json', patch, options), {
    status,
  });
  for (const unit of owner.units.values()) {
    if (unit.rerunAfterStatus && unit.outcome === 'clean') wakeUnit(runtime, unit, 'status');
  }
  await announce(runtime, owner, before, status.conditions ?? []);
}

/** One Event for each new trouble, and one when it has passed. */
async function announce(runtime: Runtime, owner: Owner, before: Condition[], after: Condition[]): Promise<void> {
  const trouble = troubleIn(after);
  const earlier = troubleIn(before);
  if (trouble && trouble.message !== earlier?.message)
    await recordEvent(runtime, owner, trouble.reason, trouble.message);
  else if (!trouble && earlier)
    await recordEvent(runtime, owner, 'Recovered', `${earlier.reason} has cleared`, 'Normal');
}
