import type { KubeObject, Resource } from '../../kube/objects.ts';
import type { Job } from '../../kube/queue.ts';
import type { Controller } from '../api.ts';
import { conditionsOf, EngineCondition, timestamp } from '../conditions.ts';
import { digest } from '../digest.ts';
import { looksTheSame, type Held } from '../held.ts';
import { APPROVE_ANNOTATION, ownerKeyOf, RECORD_ANNOTATION } from '../marks.ts';
import { readRecord } from '../record.ts';
import { isTrusted } from '../settings.ts';
import { parentOf } from './children.ts';
import { isWantedBy } from './dispose.ts';
import { recordIsSaved } from './owner-record.ts';
import { recall } from './pending-prune.ts';
import type { Runtime } from './runtime.ts';
import { statusSoon, suspect, sweepSoon, wakeUnit } from './schedule.ts';
import { select } from './selection.ts';
import { Owner, type Group, type Unit } from './state.ts';
import { writeStatus } from './status.ts';
import { sweep } from './sweep.ts';
import { tearDown } from './teardown.ts';
import { retire, runUnit } from './unit-pass.ts';

/** One tenant's jobs, however slow, leave the other workers free. */
const UNTRUSTED_LANE_LIMIT = 4;
/** The API server's own limit on a request. */
const LONGEST_DELETE_MS = 60_000;

function laneOf({ settings }: Runtime, { object, controller, key }: Owner): Pick<Job, 'lane' | 'laneLimit'> {
  const { namespace } = object.metadata;
  const lane = namespace ?? (controller.selects ? key : object.kind);
  return { lane, laneLimit: isTrusted(settings, namespace) ? undefined : UNTRUSTED_LANE_LIMIT };
}

export function createUnit(runtime: Runtime, owner: Owner, name: string): Unit {
  const { lane, laneLimit } = owner.jobs.status;
  const unit: Unit = {
    lane,
    laneLimit,
    owner,
    name,
    stale: true,
    outcome: 'none',
    rendered: false,
    claims: [],
    run: () => runUnit(runtime, unit),
  };
  owner.units.set(name, unit);
  return unit;
}

/** Follows one event of an owner's watch. */
export function ownerChanged(
  runtime: Runtime,
  controller: Controller,
  resource: Resource,
  now: KubeObject | undefined,
  before: KubeObject | undefined,
): void {
  const replaced =
    before && before.metadata.uid !== now?.metadata.uid ? runtime.owners.get(before.metadata.uid ?? '') : undefined;
  if (replaced && outranItsFinalizer(replaced)) tearDownVanished(runtime, replaced);
  else if (replaced) forget(runtime, replaced);
  if (!now) return;
  const owner = runtime.owners.get(now.metadata.uid ?? '') ?? admit(runtime, new Owner(now, controller, resource));
  const approval = owner.object.metadata.annotations?.[APPROVE_ANNOTATION];
  owner.object = now;
  owner.forgetEchoedWrites();

  const revision = revisionOf(now);
  if (revision !== owner.revision) {
    owner.unchangedAtStart = owner.revision === '' && wasSeenThrough(now);
    owner.revision = revision;
    return reconsider(runtime, owner);
  }
  if (owner.teardown) runtime.queue.add(owner.jobs.teardown, 'fresh');
  if (approval !== now.metadata.annotations?.[APPROVE_ANNOTATION]) {
    for (const group of [owner.group, runtime.groups.get(owner.key)]) if (group) sweepSoon(runtime, group);
  }
  if (Number(now.metadata.resourceVersion) <= owner.written.resourceVersion || owner.recordWrite) return;
  // Someone else wrote: they may have replaced the status, the record or the finalizer.
  const [unit] = owner.units.values();
  if (unit && owner.active && owner.record.kinds.length > 0 && !recordIsSaved(owner)) runtime.queue.add(unit, 'fresh');
  statusSoon(runtime, owner);
}

/**
 * The API server looks for finalizers when a delete begins, and not again. So a delete that was under way while ours
 * was added removes the owner outright. Not so one whose finalizer a user has taken off: its objects are meant to stay.
 */
function outranItsFinalizer({ deleting, suspended, firstRecordAt, object, controller }: Owner): boolean {
  const wasTakenOff = readRecord(object) && !object.metadata.finalizers?.includes(controller.finalizer!);
  return !deleting && !suspended && !wasTakenOff && performance.now() - firstRecordAt < LONGEST_DELETE_MS;
}

function tearDownVanished(runtime: Runtime, owner: Owner): void {
  const metadata = {
    ...owner.object.metadata,
    deletionTimestamp: timestamp(),
    finalizers: [owner.controller.finalizer!],
  };
  owner.object = { ...owner.object, metadata };
  owner.vanished = true;
  reconsider(runtime, owner);
}

function revisionOf({ metadata: { generation, labels, annotations = {}, deletionTimestamp } }: KubeObject): string {
  const theirs = Object.entries(annotations).filter(([key]) => key !== RECORD_ANNOTATION && key !== APPROVE_ANNOTATION);
  return digest([generation, labels, theirs, deletionTimestamp]);
}

function wasSeenThrough(object: KubeObject): boolean {
  const conditions = conditionsOf(object);
  const ready = conditions.find(({ type }) => type === 'Ready');
  const held = conditions.some(({ type }) => Object.hasOwn(EngineCondition, type));
  return ready?.status === 'True' && ready.observedGeneration === object.metadata.generation && !held;
}

function admit(runtime: Runtime, owner: Owner): Owner {
  const { lane, laneLimit } = laneOf(runtime, owner);
  owner.jobs = {
    select: { lane, laneLimit, run: () => select(runtime, owner) },
    status: { lane, laneLimit, run: () => writeStatus(runtime, owner) },
    teardown: { lane, laneLimit, run: () => tearDown(runtime, owner, () => forget(runtime, owner)) },
  };
  recall(owner);
  runtime.owners.set(owner.uid, owner);
  runtime.ownersByKey.set(owner.key, owner);
  if (owner.controller.desired && !owner.controller.selects) createUnit(runtime, owner, '');
  return owner;
}

/** Starts everything that follows from a new or changed owner. */
export function reconsider(runtime: Runtime, owner: Owner): void {
  const { queue, warmingUp } = runtime;
  const priority = warmingUp ? 'bulk' : 'fresh';
  owner.revisedAt = performance.now();
  if (owner.deleting) {
    owner.teardown ??= { waitingFor: 'its objects to be removed', orphan: false };
    owner.teardown.orphan ||= owner.object.metadata.finalizers?.includes('orphan') ?? false;
    queue.add(owner.jobs.teardown, priority);
  }
  if (owner.controller.desired) joinGroup(runtime, owner);
  if (!owner.active || !owner.controller.desired) return statusSoon(runtime, owner);
  runtime.undecided.add(owner);
  if (owner.controller.selects) {
    owner.selection = undefined;
    queue.add(owner.jobs.select, 'fresh');
  } else {
    const shared = warmingUp || parentOf(runtime, owner) !== undefined;
    for (const unit of owner.units.values()) wakeUnit(runtime, unit, priority, shared);
  }
}

function joinGroup(runtime: Runtime, owner: Owner): void {
  const subject = owner.controller.brakeSubject?.(owner.object);
  const key = subject ? ownerKeyOf(subject) : owner.key;
  if (owner.group?.key === key) return;
  leaveGroup(runtime, owner);
  const group: Group = runtime.groups.get(key) ?? {
    key,
    lane: 'sweeps',
    members: new Set(),
    suspects: new Set(),
    rollout: new Set(),
    judged: !subject || key === owner.key,
    run: () => sweep(runtime, group),
  };
  runtime.groups.set(key, group);
  group.members.add(owner);
  if (owner.suspects.size > 0 || owner.recalled) group.suspects.add(owner);
  owner.group = group;
}

function leaveGroup(runtime: Runtime, owner: Owner): void {
  const { group } = owner;
  if (!group) return;
  owner.group = undefined;
  group.members.delete(owner);
  group.suspects.delete(owner);
  for (const unit of owner.units.values()) group.rollout.delete(unit);
  if (group.members.size === 0) runtime.groups.delete(group.key);
  sweepSoon(runtime, group);
}

export function forget(runtime: Runtime, owner: Owner): void {
  owner.gone = true;
  runtime.owners.delete(owner.uid);
  runtime.undecided.delete(owner);
  if (runtime.ownersByKey.get(owner.key) === owner) runtime.ownersByKey.delete(owner.key);
  leaveGroup(runtime, owner);
  for (const unit of owner.units.values()) retire(runtime, unit);
  owner.statusReads?.close();
  owner.teardown?.reads?.close();
  for (const { value: source } of owner.sources) if (owner.onNamespace) source.listeners.delete(owner.onNamespace);
  runtime.sources.pool.releaseAll(owner.sources);
  runtime.inventory.pool.releaseAll(owner.shelves);
}

/** Follows one event of a rendered object's watch. */
export function renderedObjectChanged(runtime: Runtime, now: Held | undefined, before: Held | undefined): void {
  const claim = runtime.claims.find((now ?? before)!.key);
  if (claim?.busy || (now && before && looksTheSame(now, before))) return;
  const { verified } = claim ?? {};
  const isEcho =
    now && verified && (Number(now.resourceVersion) <= Number(verified.resourceVersion) || looksTheSame(now, verified));
  if (claim && !isEcho) {
    // One unit of each owner is enough to repair an object that they share.
    const woken = new Set<Owner>();
    for (const unit of claim.wanters.keys()) {
      if (unit.passive || woken.has(unit.owner) || unit.outcome === 'halted') continue;
      woken.add(unit.owner);
      runtime.queue.add(unit, 'fresh');
    }
  }
  const { marks } = now ?? before ?? {};
  const owner = marks && runtime.owners.get(marks.uid);
  if (!owner?.group || !owner.active || isWantedBy(owner, claim)) return;
  if (now || owner.leftovers.length > 0) {
    suspect(owner, marks!.unit);
    sweepSoon(runtime, owner.group);
  }
}

/** What an owner stopped wanting while one of its shelves was shut has not been pruned. */
export function shelfRecovered(runtime: Runtime, ownerUid: string): void {
  const owner = runtime.owners.get(ownerUid);
  if (!owner?.group || !owner.active) return;
  suspect(owner, undefined);
  sweepSoon(runtime, owner.group);
}
