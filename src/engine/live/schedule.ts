import type { Priority } from '../../kube/queue.ts';
import { SHARED_UNIT } from '../marks.ts';
import { noteIfDecided } from './heirs.ts';
import type { Runtime } from './runtime.ts';
import type { Group, Owner, Unit } from './state.ts';

/** `shared` says that the change may have reached other owners of the group, so the brake must see them all. */
export function wakeUnit(runtime: Runtime, unit: Unit, priority: Priority, shared = false): void {
  unit.stale = true;
  unit.owner.unsettled.add(unit);
  if (shared) unit.owner.group?.rollout.add(unit);
  runtime.queue.add(unit, priority);
}

/** Called when a unit's pass ends or the unit goes, to start whatever waited for it. */
export function unitSettled(runtime: Runtime, unit: Unit): void {
  const { owner } = unit;
  owner.unsettled.delete(unit);
  owner.group?.rollout.delete(unit);
  ownerProgressed(runtime, owner);
}

export function ownerProgressed(runtime: Runtime, owner: Owner): void {
  noteIfDecided(runtime, owner);
  if (owner.settled) {
    for (const waiting of owner.waiting) runtime.queue.add(waiting, 'bulk');
  }
  if (owner.group) sweepSoon(runtime, owner.group);
  statusSoon(runtime, owner);
}

/** Notes that a unit may hold objects that nobody wants. An `exempt` one is a namespace that left by itself. */
export function suspect(owner: Owner, unit: string | undefined, exempt = false): void {
  if (unit === undefined) owner.suspectAll = true;
  else owner.suspects.set(unit, { exempt: exempt && (owner.suspects.get(unit)?.exempt ?? true) });
  owner.sweepDue = true;
  owner.suspicions++;
  owner.group?.suspects.add(owner);
}

export function suspectDeparted({ owner, name, leftByItself }: Unit): void {
  suspect(owner, name, leftByItself && !owner.units.has(name));
  suspect(owner, SHARED_UNIT, leftByItself);
}

export function sweepSoon(runtime: Runtime, group: Group): void {
  if (runtime.warmingUp || group.rollout.size > 0) return;
  if (group.suspects.size > 0 || !group.judged || group.hold) runtime.queue.add(group, 'fresh');
}

export function statusSoon(runtime: Runtime, owner: Owner): void {
  if (owner.gone || owner.vanished || !owner.controller.status) return;
  const now = performance.now();
  owner.statusDue = { first: owner.statusDue?.first ?? now, last: now };
  runtime.queue.add(owner.jobs.status, 'status');
}
