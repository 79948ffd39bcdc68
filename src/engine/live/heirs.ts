// An owner that is renamed is one created and one deleted. The new one must get to claim the objects before they go.
import { isDeepStrictEqual } from 'node:util';
import { isUnavailable, type Failure } from '../failure.ts';
import type { Held } from '../held.ts';
import { SHARED_UNIT } from '../marks.ts';
import { isTrusted } from '../settings.ts';
import type { Wanted } from '../wanted.ts';
import type { Runtime } from './runtime.ts';
import type { Owner, Unit } from './state.ts';

const LONGEST_WAIT_MS = 120_000;
/** For a stranger that is refused: that may last for ever, and must not hold up everyone's deletions. */
const SHORT_WAIT_MS = 10_000;

const ageOf = ({ revisedAt }: Owner) => performance.now() - revisedAt;
const isRecent = (owner: Owner) => ageOf(owner) < LONGEST_WAIT_MS;
const isSilent = ({ owner, failure, claimedAt = 0 }: Unit) => failure !== undefined && claimedAt < owner.revisedAt;

/** Keeps `runtime.undecided` to the owners that have changed and whose wishes are not known yet. */
export function noteIfDecided({ undecided }: Runtime, owner: Owner): void {
  if (!undecided.has(owner)) return;
  const isOpen = () => owner.failure || !owner.settled || [...owner.units.values()].some(isSilent);
  if (!owner.active || !isRecent(owner) || !isOpen()) undecided.delete(owner);
}

/** For a unit that was rendered and may not write yet: what it wants is offered to it, and not deleted. */
export function claimUnapplied({ claims }: Runtime, unit: Unit, objects: readonly Wanted[]): void {
  const claimed = objects.map(({ key, hash }) => {
    const claim = claims.open(key);
    claim.wanters.set(unit, hash);
    return claim;
  });
  unit.claims = [...new Set([...unit.claims, ...claimed])];
  unit.claimedAt = performance.now();
}

/** Whether another owner of its kind changed at about the same time, and could want the object. */
export function mayHaveHeir(runtime: Runtime, owner: Owner, held: Held): boolean {
  if (!isRecent(owner)) return false;
  for (const other of runtime.undecided) {
    if (!other.active || !isRecent(other)) runtime.undecided.delete(other);
    else if (other !== owner && other.controller === owner.controller) {
      const { namespace } = other.object.metadata;
      const isInReach = isTrusted(runtime.settings, namespace) || namespace === held.namespace;
      if (isInReach && isAwaited(other, owner, held)) return true;
    }
  }
  return false;
}

function isAwaited(other: Owner, holder: Owner, held: Held): boolean {
  const mayPass = (failure: Failure) =>
    isUnavailable(failure) ||
    (failure.retry && (ageOf(other) < SHORT_WAIT_MS || isDeepStrictEqual(other.object.spec, holder.object.spec)));
  if (other.failure) return mayPass(other.failure);
  if (!other.settled) return true;
  const name = held.marks?.unit ?? '';
  const units = name === SHARED_UNIT ? [...other.units.values()] : [other.units.get(name)];
  return units.some((unit) => unit && isSilent(unit) && mayPass(unit.failure!));
}
