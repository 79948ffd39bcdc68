import { isStatus } from '../../kube/errors.ts';
import { authorise } from '../authority.ts';
import { explainWrite } from '../explain.ts';
import { Failure, Reason } from '../failure.ts';
import type { Held } from '../held.ts';
import { FIELD_MANAGER, readMarks } from '../marks.ts';
import { disposalOf, keysLostOnRelease } from '../plan.ts';
import type { Authority } from '../reader.ts';
import { isTrusted } from '../settings.ts';
import type { Claim } from './claims.ts';
import { mayHaveHeir } from './heirs.ts';
import type { Shelf } from './inventory.ts';
import { Reads } from './reads.ts';
import type { Runtime } from './runtime.ts';
import type { Holding, Owner } from './state.ts';

/** `offered`: another owner wants the object and has been asked to take it, or may be about to want it. */
export type Disposed = 'done' | 'offered' | Failure;

export const OFFER_POLL_MS = 100;
const OFFER_LASTS_MS = 10_000;
const ATTEMPTS = 4;

export function fateOf(owner: Owner, held: Held, when: 'prune' | 'teardown'): 'delete' | 'release' {
  if (when === 'teardown' && owner.teardown?.orphan) return 'release';
  return disposalOf(held, { owner: owner.object, controller: owner.controller }, when);
}

export function isWantedBy(owner: Owner, claim: Claim | undefined): boolean {
  for (const unit of claim?.wanters.keys() ?? []) if (unit.owner === owner) return true;
  return false;
}

/** Deletes, releases or hands over one object that its owner no longer wants. */
export async function dispose(
  runtime: Runtime,
  owner: Owner,
  authority: Authority,
  { held, shelf }: Holding,
  when: 'prune' | 'teardown',
): Promise<Disposed> {
  const claim = runtime.claims.open(held.key);
  try {
    // Kinds are not checked again: what the owner was allowed to make, it may remove.
    await authorise(new Reads(runtime.sources), { namespace: authority.namespace }, 'write', shelf.resource, held);
    return await claim.exclusively(async () => {
      let live: Held | undefined = shelf.get(held);
      for (let attempt = 1; live?.uid === held.uid && live.marks?.uid === owner.uid && !live.deleting; attempt++) {
        if (runtime.stopped || owner.suspended || isWantedBy(owner, claim)) return 'done';
        const fate = settleFate(runtime, owner, claim, fateOf(owner, live, when));
        if (fate === 'offered' || (fate === 'delete' && mayHaveHeir(runtime, owner, held))) return 'offered';
        try {
          await (fate === 'delete' ? remove(shelf, live) : release(owner, shelf, live));
          runtime.observer.wrote(owner.controller.api, fate);
          runtime.observer.log.info(
            { owner: owner.key, object: held.key },
            fate === 'delete' ? 'Deleted rendered resource' : 'Released rendered resource',
          );
          break;
        } catch (error) {
          if (!isStatus(error, 409) || attempt >= ATTEMPTS) throw error;
          const existing = await shelf.client.get(shelf.resource, held, { metadataOnly: true });
          live = existing && runtime.inventory.summarise(existing);
        }
      }
      claim.offer = undefined;
      for (const unit of claim.wanters.keys()) runtime.queue.add(unit, 'fresh');
      return 'done';
    });
  } catch (error) {
    const failure = explainWrite(error, held);
    // A conflict is no refusal, after which teardown would soon give the object up.
    return isStatus(error, 409) ? new Failure(Reason.Unavailable, failure.message, { retry: true }) : failure;
  } finally {
    runtime.claims.forgetIfUnused(claim);
  }
}

/** What another owner is waiting for is offered, and released if the offer is not taken. */
function settleFate(
  { queue, settings }: Runtime,
  holder: Owner,
  claim: Claim,
  fate: 'delete' | 'release',
): 'delete' | 'release' | 'offered' {
  const waiting = [...claim.wanters.keys()].filter((unit) => !unit.owner.deleting && !claim.offer?.declined.has(unit));
  if (fate === 'release' || waiting.length === 0) return fate;
  if (!claim.offer) for (const unit of waiting) queue.add(unit, 'fresh');
  claim.offer ??= { since: Date.now(), declined: new Set() };
  if (Date.now() - claim.offer.since < OFFER_LASTS_MS) return 'offered';
  // A tenant must not be able to keep what an administrator revokes, by asking for it and failing to take it.
  const trusted = ({ object }: Owner) => isTrusted(settings, object.metadata.namespace);
  return trusted(holder) && !waiting.some(({ owner }) => trusted(owner)) ? 'delete' : 'release';
}

async function remove(shelf: Shelf, held: Held): Promise<void> {
  try {
    // With the version as well, an object that has just been marked to be kept is looked at again.
    await shelf.client.delete(shelf.resource, held, {
      uid: held.uid,
      resourceVersion: held.resourceVersion,
      propagation: 'Background',
    });
  } catch (error) {
    if (!isStatus(error, 404)) throw error;
  }
  shelf.lost(held);
}

async function release(owner: Owner, shelf: Shelf, held: Held): Promise<void> {
  const existing = await shelf.client.get(shelf.resource, held, { metadataOnly: true });
  if (existing?.metadata.uid === held.uid && readMarks(existing)?.uid === owner.uid) {
    const { labels, annotations } = keysLostOnRelease(owner.controller);
    const without = (keys: string[]) => Object.fromEntries(keys.map((key) => [key, null]));
    const metadata = {
      resourceVersion: existing.metadata.resourceVersion,
      labels: without(labels),
      annotations: without(annotations),
      ownerReferences: existing.metadata.ownerReferences?.filter(({ uid }) => uid !== owner.uid),
    };
    shelf.wrote(
      await shelf.client.patch(
        shelf.resource,
        held,
        'merge',
        { metadata },
        { fieldManager: FIELD_MANAGER, metadataOnly: true },
      ),
    );
  }
}
