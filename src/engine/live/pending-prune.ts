// What the brake has ruled is kept in each owner's status, so that a restart neither forgets a hold nor an approval.
import { approvalToken, fingerprintOf, isApproved, readPendingPrune, type PendingPrune } from '../brake.ts';
import { accountOf } from '../settings.ts';
import { openRecordedShelves } from './owner-record.ts';
import type { Runtime } from './runtime.ts';
import type { Group, Leftover, Owner, Recalled } from './state.ts';

/** 160 KB. Objects past this are judged afresh after a restart. */
const MOST_KEPT = 20_000;

/** The field of the status, in an order that a restart does not change. */
export function pendingPruneOf({ leftovers, recalled, heldUnder, teardown }: Owner): PendingPrune | undefined {
  if (teardown || (leftovers.length === 0 && !recalled)) return undefined;
  const ruled = (verdict: 'held' | 'approved') => [
    ...leftovers.flatMap(({ held, brake }) => (brake === verdict ? fingerprintOf(held.uid) : [])),
    ...(recalled?.[verdict] ?? []),
  ];
  const held = ruled('held').sort().slice(0, MOST_KEPT);
  const approved = ruled('approved')
    .sort()
    .slice(0, MOST_KEPT - held.length);
  if (held.length + approved.length === 0) return undefined;
  return {
    token: held.length > 0 ? heldUnder : undefined,
    held: held.join('') || undefined,
    approved: approved.join('') || undefined,
  };
}

/** Reads the status of an owner that is new to this process. */
export function recall(owner: Owner): void {
  const stored = readPendingPrune(owner.object);
  if (!stored) return;
  owner.heldUnder = stored.token;
  owner.recalled = { held: stored.held, approved: stored.approved, sought: false };
}

/** A failing or suspended owner has not looked at what it holds. */
export async function seekRecalled(runtime: Runtime, group: Group, owner: Owner): Promise<void> {
  const { settings } = runtime;
  const { controller, object, record, heldUnder = '' } = owner;
  const recalled = owner.recalled!;
  const authority = owner.authority ?? controller.teardownAuthority?.(object, settings, record.account);
  const account = authority?.account ?? accountOf(settings, controller.api);
  owner.authority = { ...authority, account };
  const shut = await openRecordedShelves(runtime, owner, account);
  if (owner.gone) runtime.inventory.pool.releaseAll(owner.shelves);
  // The token no longer fits what is left, if some of it has been deleted.
  const wasHeldAlone = approvalToken([...recalled.held]) === heldUnder;
  const approvers = [runtime.ownersByKey.get(group.key)?.object, wasHeldAlone ? owner.object : undefined];
  if (approvers.some((approver) => isApproved(approver, heldUnder))) approveRecalled(recalled);
  recalled.sought = true;
  owner.sweepDue ||= owner.active;
  matchRecalled(owner, shut.length === 0);
}

export function approveRecalled({ held, approved }: Recalled): void {
  for (const fingerprint of held) approved.add(fingerprint);
  held.clear();
}

/** Turns what can be seen into leftovers. The rest still counts, until it is known to be gone. */
export function matchRecalled(owner: Owner, seesAll = isClean(owner)): void {
  const { recalled } = owner;
  if (!recalled) return;
  const found: Leftover[] = [];
  for (const { held } of owner.holdings()) {
    const brake = (['held', 'approved'] as const).find((verdict) => recalled[verdict].delete(fingerprintOf(held.uid)));
    if (!brake) continue;
    found.push({ held, brake });
    if (!owner.suspects.has(held.marks!.unit)) owner.suspects.set(held.marks!.unit, { exempt: false });
  }
  owner.leftovers = [...owner.leftovers, ...found];
  if (seesAll || owner.deleting) owner.recalled = undefined;
}

function isClean(owner: Owner): boolean {
  if (!owner.active || !owner.settled || owner.failure || owner.blind) return false;
  return [...owner.units.values()].every(({ failure }) => !failure);
}
