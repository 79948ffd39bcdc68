import { inParallel } from '../../kube/parallel.ts';
import { describeHold, judgeDeletions } from '../brake.ts';
import { Failure } from '../failure.ts';
import type { Held } from '../held.ts';
import { SHARED_UNIT } from '../marks.ts';
import { dispose, fateOf, isWantedBy, OFFER_POLL_MS } from './dispose.ts';
import { approveRecalled, matchRecalled, seekRecalled } from './pending-prune.ts';
import { awaitsParents } from './rollout.ts';
import { PARALLEL_WRITES, QUICK_RETRY_MS, type Runtime } from './runtime.ts';
import { statusSoon } from './schedule.ts';
import type { Group, Holding, Leftover, Owner } from './state.ts';

/** An object that its owner holds and no longer wants. */
interface Stray extends Holding {
  owner: Owner;
  unit: string;
  /** Whether the brake counts it. */
  braked: boolean;
  approved: boolean;
}

/** Prunes for a group of owners, once all that one change reached has been rendered. */
export async function sweep(runtime: Runtime, group: Group): Promise<void> {
  if (runtime.warmingUp || group.rollout.size > 0) return;
  const unsought = [...group.suspects].filter(({ recalled }) => recalled?.sought === false);
  if (unsought.length > 0) {
    await inParallel(unsought, PARALLEL_WRITES, (owner) => seekRecalled(runtime, group, owner));
    return runtime.queue.add(group, 'fresh');
  }
  const owners = [...group.suspects].filter((owner) => owner.active && owner.settled);
  if (awaitsParents(runtime, group, owners)) return runtime.queue.addAfter(group, 'fresh', OFFER_POLL_MS);
  for (const owner of group.suspects) matchRecalled(owner);
  // The brake would judge a part of the change as if it were the whole.
  const blind = new Set(owners.filter((owner) => owner.blind));
  const found = new Map(owners.map((owner) => [owner, blind.has(owner) ? [] : straysOf(runtime, owner)]));
  const unjudged = new Map([...group.suspects].map((owner) => [owner, awaitingJudgement(owner)]));
  judge(runtime, group, found, unjudged);

  const revisions = new Map(owners.map((owner) => [owner, owner.revision]));
  const errors = new Map<Stray, string | undefined>();
  const due = [...found.values()].flat().filter((stray) => !(stray.braked && stray.owner.hold));
  for (const owner of owners) owner.writers++;
  const offering = new Set<Owner>();
  const suspicions = new Map(owners.map((owner) => [owner, owner.suspicions]));
  await inParallel(due, PARALLEL_WRITES, async (stray) => {
    const { owner, unit } = stray;
    // The change may have been undone since it was judged.
    const undone = !owner.active || owner.revision !== revisions.get(owner) || owner.units.get(unit)?.stale;
    const result = undone ? 'offered' : await dispose(runtime, owner, owner.authority ?? {}, stray, 'prune');
    if (result !== 'done') errors.set(stray, result instanceof Failure ? result.message : undefined);
    if (result === 'offered') offering.add(owner);
  });

  for (const [owner, strays] of found) {
    owner.writers--;
    const left = strays.filter((stray) => errors.has(stray) || (stray.braked && owner.hold));
    owner.leftovers = [
      ...left.map((stray) => ({ held: stray.held, error: errors.get(stray), brake: brakeOn(stray) })),
      ...(unjudged.get(owner) ?? []).filter(({ brake }) => brake === 'approved' || owner.hold),
    ];
    for (const { unit, braked, approved } of left)
      if (!owner.suspects.has(unit) || braked) owner.suspects.set(unit, { exempt: !braked && !approved });
    for (const { held, error } of owner.leftovers)
      if (error) runtime.observer.log.warn({ owner: owner.key, object: held.key }, error);
    if (owner.suspects.size === 0 && !owner.suspectAll && !owner.recalled) group.suspects.delete(owner);
    if (owner.deleting) runtime.queue.add(owner.jobs.teardown, 'fresh');
    // The status waits, so that Ready is not seen ahead of a prune that is only put off.
    owner.sweepDue = owner.active && (offering.has(owner) || owner.suspicions !== suspicions.get(owner));
    statusSoon(runtime, owner);
  }
  if (offering.size > 0) runtime.queue.addAfter(group, 'fresh', OFFER_POLL_MS);
  if (errors.size > 0 || blind.size > 0) runtime.queue.retry(group, QUICK_RETRY_MS);
  else runtime.queue.succeeded(group);
}

function brakeOn({ approved, braked, owner }: Stray): Leftover['brake'] {
  return approved ? 'approved' : braked && owner.hold ? 'held' : undefined;
}

/** What the brake has ruled on, of units that are now failing, suspended or being rendered. A frozen one prunes nothing. */
function awaitingJudgement(owner: Owner): Leftover[] {
  if (owner.deleting) return [];
  return owner.leftovers.filter(({ held, brake }) => {
    const name = held.marks!.unit;
    const unit = owner.units.get(name);
    return brake && owner.suspects.has(name) && !(unit?.outcome === 'halted' && !unit.failure);
  });
}

/** Takes the owner's suspects. Those that cannot be judged yet stay suspect. */
function straysOf(runtime: Runtime, owner: Owner): Stray[] {
  if (owner.suspectAll) {
    for (const { held } of owner.holdings()) {
      const { unit } = held.marks!;
      if (owner.suspects.has(unit)) continue;
      if (!owner.units.has(unit)) owner.suspects.set(unit, { exempt: leftByItself(owner, unit) });
      else if (!isWantedBy(owner, runtime.claims.find(held.key))) owner.suspects.set(unit, { exempt: false });
    }
    owner.suspectAll = false;
  }
  const approved = new Set(owner.leftovers.flatMap(({ held, brake }) => (brake === 'approved' ? held.uid : [])));
  return [...owner.suspects].flatMap(([unit, { exempt }]) => {
    if (!isKnownInFull(owner, unit)) return [];
    owner.suspects.delete(unit);
    const unbraked = exempt || !owner.controller.brakeSubject || namespaceIsGone(owner, unit);
    return owner
      .holdings(unit)
      .filter(({ held }) => !isWantedBy(owner, runtime.claims.find(held.key)))
      .map((holding) => ({
        ...holding,
        owner,
        unit,
        braked: !unbraked && !approved.has(holding.held.uid) && fateOf(owner, holding.held, 'prune') === 'delete',
        approved: approved.has(holding.held.uid),
      }));
  });
}

/** A failure never prunes: what a unit wants is known only from a render that was applied whole. */
function isKnownInFull(owner: Owner, name: string): boolean {
  if (owner.failure) return false;
  const unit = owner.units.get(name);
  if (unit) return unit.outcome === 'clean';
  const mayBeShared =
    name === SHARED_UNIT || !owner.controller.selects || owner.holdings(name).some(({ held }) => !held.marks?.hash);
  return !mayBeShared || [...owner.units.values()].every(({ rendered }) => rendered);
}

function namespaceIsGone({ selection }: Owner, unit: string): boolean {
  if (!selection || unit === SHARED_UNIT) return false;
  const namespace = selection.source.cache.get(`/${unit}`);
  return !namespace || namespace.metadata.deletionTimestamp !== undefined;
}

/** After a start: if this generation had been seen through, it is the namespace that changed since. */
function leftByItself(owner: Owner, unit: string): boolean {
  return owner.unchangedAtStart && unit !== SHARED_UNIT;
}

/** Sets the holds: one for the whole group, or else one for each owner that is over the limit alone. */
function judge(runtime: Runtime, group: Group, found: Map<Owner, Stray[]>, unjudged: Map<Owner, Leftover[]>): void {
  const subject = runtime.ownersByKey.get(group.key);
  const deletions = new Map<Owner, Pick<Held, 'uid'>[]>();
  for (const [owner, leftovers] of unjudged) {
    // Left out of the count, what is held could let the rest slip under the limit.
    const counted = [
      ...(found.get(owner) ?? []).filter(({ braked }) => braked),
      ...leftovers.filter(({ brake }) => brake === 'held'),
    ];
    const unseen = Array.from(owner.recalled?.held ?? [], (uid) => ({ uid }));
    deletions.set(owner, [...counted.map(({ held }) => held), ...unseen]);
  }
  const isRendering = (owner: Owner) =>
    owner.active && [...owner.units.values()].every(({ outcome }) => outcome !== 'halted');
  const { together, holds } = judgeDeletions(runtime.settings, {
    subject: { key: group.key, object: subject?.object },
    deletions,
    affected: () => [...group.members].filter((owner) => isRendering(owner) || deletions.get(owner)?.length),
    holdingsOf: (owner) => owner.holdings().map(({ held }) => held),
    weightOf: (held) => weightOf(runtime, held, new Set()),
  });
  for (const [owner, strays] of found) {
    const hold = holds.get(owner);
    if (hold === 'approved') for (const stray of strays) stray.approved ||= stray.braked;
    const before = owner.hold?.token;
    owner.hold = hold === 'approved' ? undefined : hold;
    if (owner.hold && owner.hold.token !== before && !together)
      runtime.observer.log.warn({ owner: owner.key }, describeHold(owner.hold));
  }
  for (const [owner, leftovers] of unjudged) {
    const verdict = holds.get(owner);
    if (verdict === 'approved') {
      for (const leftover of leftovers) leftover.brake = 'approved';
      if (owner.recalled) approveRecalled(owner.recalled);
    } else if (verdict) owner.heldUnder = verdict.token;
    else if (found.has(owner)) owner.recalled?.held.clear();
    if (verdict && owner.suspended) statusSoon(runtime, owner);
  }
  const hold = together === 'approved' ? undefined : together;
  if (subject && (hold?.token !== group.hold?.token || !group.judged)) statusSoon(runtime, subject);
  group.hold = hold;
  group.judged = true;
}

/** A child instance weighs what it has rendered. */
function weightOf(runtime: Runtime, held: Pick<Held, 'uid'>, seen: Set<string>): number {
  const child = runtime.owners.get(held.uid);
  if (!child || seen.has(held.uid)) return 1;
  seen.add(held.uid);
  const watched = child.holdings().reduce((sum, holding) => sum + weightOf(runtime, holding.held, seen), 0);
  return 1 + Math.max(watched, child.controller.weight?.(child.current) ?? 0);
}
