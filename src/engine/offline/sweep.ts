// Removes what is no longer wanted, once everything has been rendered.
import { identityOf, refOf, type KubeObject } from '../../kube/objects.ts';
import { fingerprintOf, judgeDeletions, readPendingPrune } from '../brake.ts';
import { conditionsOf, EngineCondition } from '../conditions.ts';
import { explainRead } from '../explain.ts';
import type { Held } from '../held.ts';
import { ownerKeyOf, says, SHARED_UNIT } from '../marks.ts';
import { disposalOf, keysLostOnRelease } from '../plan.ts';
import { accountOf } from '../settings.ts';
import { writerOf } from './apply.ts';
import { holdingsOf, objectBefore } from './holdings.ts';
import { follow, forget, isActive, isWantedBy } from './owners.ts';
import { add } from './shelf.ts';
import type { Owner, Run } from './state.ts';

export async function sweep(run: Run): Promise<void> {
  if (run.wanters.hasShrunk) await retract(run);
  if (run.renderDue.size > 0) return;
  const groups = new Map<string, Owner[]>();
  for (const owner of run.owners.values()) {
    const subject = owner.controller.brakeSubject?.(owner.object);
    const counts = isActive(owner) || (says(owner.object, 'suspend') && readPendingPrune(owner.object));
    if (counts && owner.controller.desired) add(groups, subject ? identityOf(subject) : owner.key, owner);
  }
  for (const members of groups.values()) if (members.some(({ reached }) => reached)) await sweepGroup(run, members);
}

/** Undoes writes that were made for a state on the way, which the settled one does not want. */
async function retract(run: Run): Promise<void> {
  for (const { unit, wanted, before } of run.placements.values()) {
    const { key } = wanted;
    const { owner } = unit;
    if (isWantedBy(run, owner, key)) continue;
    run.placements.delete(key);
    const original = before && (await objectBefore(run, wanted));
    run.world.shelf(wanted).set(key, original, 'spec');
    if (original) follow(run, original, wanted.resource);
    else forget(run, key);
    for (const [other] of run.wanters.of(key)) other.wake();
  }
}

async function sweepGroup(run: Run, members: Owner[]): Promise<void> {
  const strays = new Map<Owner, Held[]>();
  for (const owner of members.filter((member) => member.reached && isActive(member))) {
    const unwanted = (await holdingsOf(run, owner)).filter(({ key }) => !isWantedBy(run, owner, key));
    const known = unwanted.filter(({ marks }) => isKnownInFull(owner, marks!.unit));
    if (known.length > 0) strays.set(owner, known);
  }
  if (strays.size === 0) return;

  const holdings = new Map<Owner, Held[]>();
  const weights = new Map<Held, number>();
  const weigh = async (owner: Owner): Promise<number> => {
    if (holdings.has(owner)) return 0;
    holdings.set(owner, await holdingsOf(run, owner));
    let total = 0;
    for (const held of holdings.get(owner)!) {
      const child = run.ownersByUid.get(held.uid);
      const beneath = child ? Math.max(await weigh(child), child.controller.weight?.(child.object) ?? 0) : 0;
      weights.set(held, 1 + beneath);
      total += 1 + beneath;
    }
    return total;
  };
  for (const owner of members) await weigh(owner);
  const subject = members[0]!.controller.brakeSubject?.(members[0]!.object) ?? refOf(members[0]!.object);
  const braked = new Map([...strays].map(([owner, all]) => [owner, brakedOf(owner, all)]));
  const deletions = new Map(
    members.map((owner) => [owner, [...(braked.get(owner) ?? []), ...stillHeld(owner, holdings.get(owner)!)]]),
  );
  const { holds } = judgeDeletions(run.settings, {
    subject: { key: ownerKeyOf(subject), object: run.owners.get(identityOf(subject))?.object },
    deletions,
    affected: () => members.filter((owner) => isRendering(owner) || deletions.get(owner)!.length > 0),
    holdingsOf: (owner) => holdings.get(owner) ?? [],
    weightOf: (held) => weights.get(held) ?? 1,
  });
  for (const [owner, all] of strays) {
    const verdict = holds.get(owner);
    const hold = (owner.hold = verdict === 'approved' ? undefined : verdict);
    for (const held of all) {
      if (hold && braked.get(owner)!.has(held)) run.removals.set(held.key, { owner, held, action: 'delete', hold });
      else await dispose(run, owner, held, 'prune');
    }
  }
}

/** A failure never prunes. */
function isKnownInFull({ units, failure, controller }: Owner, name: string): boolean {
  if (failure) return false;
  const unit = units.get(name);
  if (unit) return unit.reached && unit.outcome === 'clean';
  return (controller.selects && name !== SHARED_UNIT) || [...units.values()].every(({ claimant }) => claimant);
}

const isRendering = (owner: Owner) =>
  isActive(owner) && [...owner.units.values()].every(({ outcome }) => outcome !== 'halted');

/** What the operator holds of units that cannot be judged now. It goes on counting, unless they are frozen. */
function stillHeld(owner: Owner, holdings: Held[]): Held[] {
  const pending = readPendingPrune(owner.object);
  if (!pending) return [];
  return holdings.filter(({ uid, marks }) => {
    const unit = owner.units.get(marks!.unit);
    const isJudged = isKnownInFull(owner, marks!.unit) || (unit?.outcome === 'halted' && !unit.failure);
    return pending.held.has(fingerprintOf(uid)) && !(isActive(owner) && owner.reached && isJudged);
  });
}

function brakedOf(owner: Owner, strays: Held[]): Set<Held> {
  const approved = readPendingPrune(owner.object)?.approved;
  return new Set(strays.filter((held) => isBraked(owner, held) && !approved?.has(fingerprintOf(held.uid))));
}

function isBraked(owner: Owner, held: Held): boolean {
  const { controller, object, units, revised } = owner;
  const isHeldAlready = conditionsOf(object).some(({ type }) => type === EngineCondition.PruneHeld);
  const leftByItself = controller.selects && !units.has(held.marks!.unit) && !revised && !isHeldAlready;
  if (!controller.brakeSubject || leftByItself) return false;
  return disposalOf(held, { owner: object, controller }, 'prune') === 'delete';
}

async function dispose(run: Run, owner: Owner, held: Held, when: 'prune' | 'teardown'): Promise<void> {
  const action = disposalOf(held, { owner: owner.object, controller: owner.controller }, when);
  const waiting = Array.from(run.wanters.of(held.key), ([unit]) => unit);
  if (waiting.length > 0 && !run.offered.has(held.key)) {
    run.offered.add(held.key);
    for (const unit of waiting) unit.wake();
    if (when === 'prune') return;
  }
  const resource = await run.world.resolve(held);
  const [unit] = owner.units.values();
  const account = unit ? writerOf(run, unit) : accountOf(run.settings, owner.controller.api);
  try {
    await run.world.permit({
      ...held,
      account,
      resource,
      verb: action === 'delete' ? action : 'patch',
      rendered: true,
    });
  } catch (error) {
    return void run.removals.set(held.key, { owner, held, action, failure: explainRead(error) });
  }
  run.removals.set(held.key, { owner, held, action });
  run.statusDue.add(owner);
  const current = await run.world.get(resource, held, { cache: 'rendered' });
  const after = action === 'release' && current ? released(owner, current) : undefined;
  run.world.shelf(held).set(held.key, after, 'spec');
  const child = action === 'delete' ? run.owners.get(held.key) : undefined;
  if (!child) return;
  forget(run, held.key);
  for (const theirs of await holdingsOf(run, child)) await dispose(run, child, theirs, 'teardown');
}

function released({ controller }: Owner, object: KubeObject): KubeObject {
  const { labels, annotations } = keysLostOnRelease(controller);
  const without = (map: Record<string, string> = {}, keys: string[]) =>
    Object.fromEntries(Object.entries(map).filter(([key]) => !keys.includes(key)));
  const { metadata } = object;
  return {
    ...object,
    metadata: {
      ...metadata,
      labels: without(metadata.labels, labels),
      annotations: without(metadata.annotations, annotations),
    },
  };
}
