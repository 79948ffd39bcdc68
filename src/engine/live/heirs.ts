// An owner that is renamed is one created and one deleted. The new one must get to claim the objects before they go.
import { isUnavailable } from '../failure.ts';
import type { Held } from '../held.ts';
import { isTrusted } from '../settings.ts';
import type { Runtime } from './runtime.ts';
import type { Owner } from './state.ts';

const LONGEST_WAIT_MS = 120_000;

const isRecent = ({ revisedAt }: Owner) => performance.now() - revisedAt < LONGEST_WAIT_MS;

function isUndecided(owner: Owner): boolean {
  if (!owner.active || !isRecent(owner)) return false;
  if (owner.failure) return isUnavailable(owner.failure);
  const { failure, claimedAt = 0 } = owner.units.get('') ?? {};
  return !owner.settled || (isUnavailable(failure) && claimedAt < owner.revisedAt);
}

/** Keeps `runtime.undecided` to the owners that have changed and whose wishes are not known yet. */
export function noteIfDecided({ undecided }: Runtime, owner: Owner): void {
  if (!isUndecided(owner)) undecided.delete(owner);
}

/** Whether another owner of its kind changed at about the same time, and could want the object. */
export function mayHaveHeir(runtime: Runtime, owner: Owner, held: Held): boolean {
  if (!isRecent(owner)) return false;
  for (const other of runtime.undecided) {
    if (other === owner || other.controller !== owner.controller) continue;
    const { namespace } = other.object.metadata;
    const isInReach = isTrusted(runtime.settings, namespace) || namespace === held.namespace;
    if (isInReach && isUndecided(other)) return true;
  }
  return false;
}
