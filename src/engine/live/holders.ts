import type { Held } from '../held.ts';
import { parseOwnerKey, type Marks } from '../marks.ts';
import type { Holder } from '../plan.ts';
import type { Claim } from './claims.ts';
import type { Runtime } from './runtime.ts';
import type { Owner } from './state.ts';

/** The other owner that an object's marks name, unless it is gone or knows nothing of the object. */
export function holderOf(runtime: Runtime, claim: Claim, marks: Marks, live: Held): Holder | undefined {
  const owner = runtime.owners.get(marks.uid);
  if (owner?.key !== marks.owner) {
    const { kind } = parseOwnerKey(marks.owner);
    const unlisted = !runtime.listed.has(kind) && runtime.ownerKinds.has(kind);
    return unlisted ? { pending: runtime.warmingUp } : undefined;
  }
  if (claim.offer) return { lettingGo: true };
  const unit = owner.units.get(marks.unit);
  if (unit && claim.wanters.has(unit)) return { share: unit.share };
  if (isStrangerTo(owner, live)) return undefined;
  return { pending: owner.deleting || !owner.settled || owner.sweepDue };
}

/** Anyone who may write an object may forge its marks, which must not keep it from those who want it. */
function isStrangerTo(owner: Owner, live: Held): boolean {
  if (!owner.active || !owner.settled || owner.failure) return false;
  const allRendered = [...owner.units.values()].every(({ outcome }) => outcome === 'clean');
  return allRendered && !owner.holdings(live.marks?.unit).some(({ held }) => held.key === live.key);
}
