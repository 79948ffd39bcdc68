import { isStatus } from '../../kube/errors.ts';
import { describeRef, refOf, type FieldSet, type KubeObject } from '../../kube/objects.ts';
import { explainWrite, immutableFields } from '../explain.ts';
import { Failure, Reason } from '../failure.ts';
import { looksTheSame, type Held } from '../held.ts';
import { FIELD_MANAGER, formatMarks, MARKS_ANNOTATION, says, SHARED_UNIT, STRICT_LABEL } from '../marks.ts';
import { decide, renderedDifferently, stamp, wantsStrict, type Claimant, type Step } from '../plan.ts';
import type { Wanted } from '../wanted.ts';
import { equipChild } from './children.ts';
import type { Claim } from './claims.ts';
import { holderOf } from './holders.ts';
import type { Shelf } from './inventory.ts';
import type { Runtime } from './runtime.ts';
import type { Unit } from './state.ts';
import { inherit } from './takeover.ts';

export interface Pass {
  runtime: Runtime;
  unit: Unit;
  claimant: Claimant;
  /** Whether this pass is for drift alone. */
  repairing: boolean;
}

export interface Target {
  wanted: Wanted;
  claim: Claim;
  shelf: Shelf;
  /** Apply even if it looks right. */
  force?: boolean;
}

/** `siblings` waits for the owner's other namespaces to be rendered; a number is a wait in milliseconds. */
export type Result = 'done' | 'siblings' | number | Failure;

const ATTEMPTS = 4;
const HOLDER_WAIT_MS = 250;
/** No object ever has this version, so an apply that carries it can only create. */
const CREATE_ONLY = '1';
const WRITE = { fieldManager: FIELD_MANAGER, metadataOnly: true };

export function stepFor(
  { runtime, claimant }: Pass,
  { wanted, claim }: Target,
  live: Held | undefined,
  existing?: KubeObject,
): Step {
  const sighting = { live, existing, verified: claim.verified };
  return decide(wanted, { ...sighting, holderOf: (marks, held) => holderOf(runtime, claim, marks, held) }, claimant);
}

/** Whether the object's marks name a unit that stands for this one. */
function isFiledUnder(unit: Unit, live: Held): boolean {
  return live.marks?.unit === unit.name || live.marks?.unit === SHARED_UNIT;
}

/** Tenon's own marks follow the owner even where the content does not, as on a create-only object. */
export function isMarkedRight(pass: Pass, live: Held): boolean {
  return isFiledUnder(pass.unit, live) && live.strict === wantsStrict(pass.claimant);
}

export function verify(claim: Claim, live: Held): void {
  if (!claim.verified || !looksTheSame(claim.verified, live)) claim.verified = live;
}

/** Brings one object to what is wanted. Where the cache proves wrong, it asks the server and decides again. */
export async function converge(pass: Pass, target: Target): Promise<Result> {
  const { runtime, unit, claimant } = pass;
  const { wanted, claim, shelf } = target;
  const result = await claim.exclusively(async () => {
    let live = shelf.get(wanted);
    let existing: KubeObject | undefined;
    for (let attempt = 1; ; attempt++) {
      try {
        if (attempt > 1) {
          existing = await shelf.client.get(wanted.resource, wanted, { metadataOnly: true });
          live = existing && runtime.inventory.summarise(existing);
        }
        const result = await act(pass, target, live && withLostMarks(unit, claim, live), existing);
        if (result !== undefined) return result;
        if (attempt >= ATTEMPTS)
          return new Failure(Reason.ApplyFailed, `${describeRef(wanted)} keeps changing`, { retry: true });
      } catch (error) {
        if (attempt < ATTEMPTS && isStale(error)) continue;
        if (!isStatus(error, 400, 403, 404, 409, 422)) unit.owner.unsure = true;
        return explainWrite(error, wanted, claimant.desired.confidential);
      }
    }
  });
  // Events that came during the write were taken for its echo; this catches any that was not.
  const latest = shelf.get(wanted);
  const { verified } = claim;
  if (result === 'done' && verified && !claim.busy && !unit.passive) {
    const changedSince = latest
      ? Number(latest.resourceVersion) > Number(verified.resourceVersion) && !looksTheSame(verified, latest)
      : verified.labelled;
    if (changedSince) return HOLDER_WAIT_MS;
  }
  return result;
}

/** A `kubectl replace` takes the marks off an object. Its UID shows that it is still the one that this owner held. */
function withLostMarks({ owner }: Unit, { verified }: Claim, live: Held): Held {
  const wasOurs = verified?.uid === live.uid && verified.marks?.uid === owner.uid;
  return wasOurs && !live.marks ? { ...live, marks: verified.marks } : live;
}

function isStale(error: unknown): boolean {
  return isStatus(error, 409) || (isStatus(error, 422) && /metadata\.uid/.test(error.message));
}

/** Undefined means: look at the object again. */
async function act(
  pass: Pass,
  target: Target,
  live: Held | undefined,
  existing: KubeObject | undefined,
): Promise<Result | undefined> {
  const { unit } = pass;
  const { wanted, claim } = target;
  // A long render may have been overtaken by the owner's deletion or suspension.
  if (!unit.owner.active || pass.runtime.stopped) return HOLDER_WAIT_MS;
  const step = stepFor(pass, target, live, existing);
  switch (step.action) {
    case 'inspect':
      return undefined;
    case 'wait':
      return HOLDER_WAIT_MS;
    case 'refuse':
      claim.offer?.declined.add(unit);
      return step.failure;
    case 'leave':
      return 'done';
    case 'keep':
      if (target.force && !wanted.createOnly) return write(pass, target, live, 'update');
      verify(claim, live!);
      return isMarkedRight(pass, live!) ? 'done' : correctMarks(pass, target, live!);
    case 'adopt':
      if (!leftByPredecessor(pass, existing!)) return write(pass, target, live, 'adopt');
      await inherit(unit.owner, target.shelf, wanted.resource, existing!, unit.name);
      return undefined;
    case 'update':
      return disagreement(pass, target, live) ?? write(pass, target, live, 'update');
    case 'create':
    case 'repair': {
      const drifted = step.action === 'repair' || claim.verified?.marks?.hash === wanted.hash;
      if (drifted && unit.passive && pass.repairing) return 'done';
      if (drifted && claim.truceMs > 0) return claim.truceMs;
      return write(pass, target, live, drifted ? 'repair' : 'create');
    }
  }
}

function leftByPredecessor({ unit: { owner } }: Pass, { metadata }: KubeObject): boolean {
  const { predecessor } = owner.controller;
  if (!predecessor || metadata.annotations?.[MARKS_ANNOTATION]) return false;
  return (
    predecessor.owned(owner.object, metadata) || (metadata.finalizers?.includes(predecessor.finalizer ?? '') ?? false)
  );
}

/** An object that several namespaces render changes only once all have been rendered, and only if they agree. */
function disagreement({ unit }: Pass, { wanted, claim }: Target, live: Held | undefined): Result | undefined {
  const { owner } = unit;
  if (!owner.controller.selects || (live?.marks?.unit === unit.name && claim.wanters.size === 1)) return undefined;
  if (owner.unsettled.size > (owner.unsettled.has(unit) ? 1 : 0)) return 'siblings';
  let rival: Unit | undefined;
  for (const other of claim.wanters.keys()) {
    if (other.owner !== owner || claim.wanters.get(other) === wanted.hash || other.outcome === 'halted') continue;
    // It may only have been rendered with older data.
    other.reads?.followUnwatched();
    rival ??= other;
  }
  return rival && (rival.stale ? 'siblings' : renderedDifferently(wanted, rival.name, unit.name));
}

async function correctMarks(pass: Pass, { wanted, claim, shelf }: Target, live: Held): Promise<Result> {
  const { runtime, unit } = pass;
  const annotations = isFiledUnder(unit, live)
    ? undefined
    : { [MARKS_ANNOTATION]: formatMarks({ ...live.marks!, unit: SHARED_UNIT }, wanted.key) };
  const labels = { [STRICT_LABEL]: pass.claimant.desired.labels?.[STRICT_LABEL] ?? null };
  const patch = { metadata: { resourceVersion: live.resourceVersion, labels, annotations } };
  claim.verified = takeIn(runtime, shelf, await shelf.client.patch(wanted.resource, wanted, 'merge', patch, WRITE));
  return 'done';
}

function takeIn({ inventory }: Runtime, shelf: Shelf, answer: KubeObject): Held {
  shelf.wrote(answer);
  const cached = shelf.get(refOf(answer));
  return cached && cached.resourceVersion === answer.metadata.resourceVersion ? cached : inventory.summarise(answer);
}

/** Once an object has been shared it stays marked so, and a restart changes nothing. */
function unitToMark(unit: Unit, claim: Claim, live: Held | undefined): string {
  if (!unit.owner.controller.selects) return unit.name;
  if (live?.marks?.uid === unit.owner.uid && live.marks.unit !== unit.name) return SHARED_UNIT;
  for (const other of claim.wanters.keys()) if (other !== unit && other.owner === unit.owner) return SHARED_UNIT;
  return unit.name;
}

async function write(
  pass: Pass,
  target: Target,
  live: Held | undefined,
  action: 'create' | 'update' | 'repair' | 'adopt',
): Promise<Result | undefined> {
  const { runtime, unit, claimant } = pass;
  const { wanted, claim, shelf } = target;
  const { client } = shelf;
  const owned = claimant.ignored && live && (JSON.parse(live.ours) as FieldSet);
  const current =
    owned && claimant.ignored?.touches(wanted.body, owned) ? await client.get(wanted.resource, wanted) : undefined;
  const body = current ? claimant.ignored!.carry(wanted.body, current, owned!) : wanted.body;
  const object = stamp(wanted, body, live, unitToMark(unit, claim, live), claimant);
  equipChild(runtime, unit.owner, object, live);
  const adoptedVersion = action === 'adopt' ? live?.resourceVersion : undefined;
  object.metadata.uid = live?.uid;
  object.metadata.resourceVersion = live ? (current?.metadata.resourceVersion ?? adoptedVersion) : CREATE_ONLY;

  let answer: KubeObject;
  try {
    answer = await client.apply(wanted.resource, object, WRITE);
  } catch (error) {
    if (!live || isStale(error) || !says(wanted.body, 'recreate') || immutableFields(error).length === 0) throw error;
    await client.delete(wanted.resource, wanted, { uid: live.uid, propagation: 'Background' });
    shelf.lost(live);
    claim.verified = undefined;
    return undefined;
  }
  claim.verified = takeIn(runtime, shelf, answer);
  claim.appliedGeneration = answer.metadata.generation ?? 0;
  if (action === 'repair') claim.countRepair(live?.lastManager);
  runtime.observer.wrote(unit.owner.controller.api, action);
  const level = action === 'adopt' || action === 'repair' ? 'info' : 'debug';
  runtime.observer.log[level]({ owner: unit.owner.key, object: wanted.key, action }, 'Applied resource successfully');
  if (action === 'adopt') {
    claim.offer = undefined;
    for (const other of claim.wanters.keys()) if (other.owner !== unit.owner) runtime.queue.add(other, 'fresh');
  }
  // An apply does not remove a label that was patched on.
  return claim.verified.strict && !wantsStrict(pass.claimant) ? correctMarks(pass, target, claim.verified) : 'done';
}
