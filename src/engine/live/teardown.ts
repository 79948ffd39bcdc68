import { describeRef } from '../../kube/objects.ts';
import { inParallel } from '../../kube/parallel.ts';
import { createReader } from '../authority.ts';
import { firstFew } from '../conditions.ts';
import { explainRead } from '../explain.ts';
import { Failure, Reason } from '../failure.ts';
import { accountOf } from '../settings.ts';
import { dispose, OFFER_POLL_MS } from './dispose.ts';
import { recordEvent } from './events.ts';
import { openRecordedShelves, removeFinalizer } from './owner-record.ts';
import { Reads } from './reads.ts';
import { PARALLEL_WRITES, QUICK_RETRY_MS, type Runtime } from './runtime.ts';
import { statusSoon } from './schedule.ts';
import type { Owner } from './state.ts';
import { takeOver } from './takeover.ts';
import { retire } from './unit-pass.ts';

/** How long teardown keeps trying what is refused, and what gets no proper answer, before it leaves it. */
const REFUSAL_GRACE_MS = 10_000;
const OUTAGE_GRACE_MS = 300_000;
const RETRY_MS = 2000;

/** Disposes of everything that a deleted owner holds, with no render, and then lets the owner go. */
export async function tearDown(runtime: Runtime, owner: Owner, forget: () => void): Promise<void> {
  const { queue, settings } = runtime;
  const { controller, teardown, jobs } = owner;
  if (!teardown || owner.gone || !owner.object.metadata.finalizers?.includes(controller.finalizer ?? '')) return;
  // Whichever of these ends last runs this job again.
  if (owner.writers > 0 || runtime.warmingUp) return;
  const wait = (reason: string) => {
    if (teardown.waitingFor !== reason) statusSoon(runtime, owner);
    teardown.waitingFor = reason;
  };
  if (owner.suspended) return wait('the annotation tenon.dev/suspend to be removed');

  const previous = teardown.reads;
  const reads = (teardown.reads = new Reads(runtime.sources, () => queue.add(jobs.teardown, 'status')));
  const reader = createReader(reads, { account: accountOf(settings, controller.api) });
  const isHeld = async (when: 'before' | 'after') => {
    const reason = await controller.holdTeardown?.({ owner: owner.current, reader, settings }, when);
    if (reason) wait(reason);
    return Boolean(reason);
  };
  try {
    if (await isHeld('before')) return;
    for (const unit of owner.units.values()) retire(runtime, unit);
    const { failures, offered } = await disposeOfAll(runtime, owner);
    if (offered) {
      wait(`another ${owner.object.kind} that may take over its objects`);
      return queue.addAfter(jobs.teardown, 'fresh', OFFER_POLL_MS);
    }
    if (failures.length > 0) {
      const messages = firstFew(failures.map(({ message }) => message));
      if (!outOfPatience(teardown, failures)) {
        wait(messages);
        return queue.retry(jobs.teardown, RETRY_MS);
      }
      runtime.observer.log.warn(
        { owner: owner.key, left: failures.map(({ message }) => message) },
        'Left objects behind',
      );
      await recordEvent(runtime, owner, 'LeftBehind', `Could not remove everything, and left it in place: ${messages}`);
    }
    if (owner.vanished) forget();
    else if (!(await isHeld('after'))) await removeFinalizer(runtime, owner);
  } catch (error) {
    if (error instanceof Failure) wait(error.message);
    queue.retry(jobs.teardown, QUICK_RETRY_MS);
  } finally {
    previous?.close();
    if (owner.gone) reads.close();
  }
}

/** Refusals are timed apart from outages: a server that has just come back refuses everyone for a moment. */
function outOfPatience(teardown: NonNullable<Owner['teardown']>, failures: Failure[]): boolean {
  const now = Date.now();
  const reasons = failures.map(({ reason }) => reason);
  teardown.troubleSince ??= now;
  teardown.refusedSince = reasons.includes(Reason.Unavailable) ? undefined : (teardown.refusedSince ?? now);
  if (now - teardown.troubleSince >= OUTAGE_GRACE_MS || reasons.every((reason) => reason === Reason.Refused))
    return true;
  return now - (teardown.refusedSince ?? now) >= REFUSAL_GRACE_MS;
}

async function disposeOfAll(runtime: Runtime, owner: Owner): Promise<{ failures: Failure[]; offered: boolean }> {
  const { settings } = runtime;
  const authority = owner.controller.teardownAuthority?.(owner.object, settings, owner.record.account) ?? {};
  const account = authority.account ?? accountOf(settings, owner.controller.api);
  const failures: Failure[] = [];
  await takeOver(runtime, owner).catch((error: unknown) => failures.push(explainRead(error)));
  if (owner.unsure) {
    await Promise.allSettled([...owner.shelves].map(({ value }) => value.cache.refresh()));
    owner.unsure = false;
  }
  const shut = await openRecordedShelves(runtime, owner, account);
  let offered = false;
  await inParallel(owner.holdings(), PARALLEL_WRITES, async (holding) => {
    const result = await dispose(runtime, owner, authority, holding, 'teardown');
    if (result instanceof Failure) failures.push(result);
    offered ||= result === 'offered';
  });
  return { failures: [...failures, ...unreachable(owner, shut), ...shut], offered };
}

/** Objects last seen on shelves that can no longer be listed, so that the Event can name them. */
function unreachable(owner: Owner, [cause]: Failure[]): Failure[] {
  if (!cause) return [];
  const shelves = [...owner.shelves].map(({ value }) => value).filter(({ cache }) => cache.error);
  const units = shelves.flatMap((shelf) => [...(shelf.unitsOf(owner.uid)?.values() ?? [])]);
  return units.flatMap((objects) => [...objects.values()].map((held) => new Failure(cause.reason, describeRef(held))));
}
