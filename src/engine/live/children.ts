// An owner that renders others of its kind writes their finalizer and record for them, which spares each a request.
import { identityOf, refOf, type KubeObject } from '../../kube/objects.ts';
import type { Held } from '../held.ts';
import { ownerKeyOf, readMarks, RECORD_ANNOTATION } from '../marks.ts';
import { formatRecord, kindText, readRecord, type OwnerRecord } from '../record.ts';
import type { Wanted } from '../wanted.ts';
import type { Runtime } from './runtime.ts';
import type { Owner } from './state.ts';

const LONGEST_PARENT_WAIT_MS = 60_000;

/** Changes `object`, which is about to be applied. A new child is expected to render the kinds that its siblings do. */
export function equipChild(runtime: Runtime, { controller }: Owner, object: KubeObject, live: Held | undefined): void {
  const { kind, finalizer } = controller;
  const { metadata } = object;
  const { finalizers = [] } = metadata;
  if (!finalizer || kindText(object) !== kindText(kind) || !Array.isArray(finalizers)) return;
  const record = live ? standingRecord(runtime, live) : expectedRecord(runtime, controller, object);
  if (!record?.kinds.length) return;
  metadata.finalizers = [...new Set([...finalizers, finalizer])];
  metadata.annotations = { ...metadata.annotations, [RECORD_ANNOTATION]: formatRecord(record) };
}

export function parentOf(runtime: Runtime, child: Owner): Owner | undefined {
  return runtime.owners.get(readMarks(child.object)?.uid ?? '');
}

/** Whether a change that reached these children through their parents is still on its way, to them or to siblings. */
export function areMidChange(runtime: Runtime, children: Owner[], members: Iterable<Owner>): boolean {
  if (children.some((child) => isMidChange(runtime, child))) return true;
  const recent = children.filter(({ revisedAt }) => performance.now() - revisedAt < LONGEST_PARENT_WAIT_MS);
  const parents = new Set(recent.flatMap((child) => parentOf(runtime, child) ?? []));
  const isSibling = (member: Owner) => member.active && parents.has(parentOf(runtime, member)!);
  return (
    parents.size > 0 && [...members].some((each) => isSibling(each) && (!each.settled || isMidChange(runtime, each)))
  );
}

/** Whether a parent's change, or its undoing, has yet to reach this child or may be about to reach its siblings. */
function isMidChange(runtime: Runtime, child: Owner): boolean {
  const parent = parentOf(runtime, child);
  if (!parent?.active) return false;
  const written = runtime.claims.find(identityOf(refOf(child.object)))?.verified;
  if (written?.uid === child.uid && (written.generation ?? 0) > (child.object.metadata.generation ?? 0)) return true;
  return !parent.settled && performance.now() - child.revisedAt < LONGEST_PARENT_WAIT_MS;
}

/** An apply that left the record out would remove it. One that is not saved yet may be half way through a takeover. */
function standingRecord(runtime: Runtime, { uid }: Held): OwnerRecord | undefined {
  const child = runtime.owners.get(uid);
  return child && readRecord(child.object) && child.record;
}

function expectedRecord(runtime: Runtime, controller: Owner['controller'], child: KubeObject): OwnerRecord | undefined {
  const subject = controller.brakeSubject?.(child) ?? refOf(child);
  const kinds = runtime.groups.get(ownerKeyOf(subject))?.usualKinds;
  return kinds && { kinds, places: {} };
}

/** Drops from the record of an owner that holds nothing the kinds that were guessed wrong, and tells its siblings what it renders. */
export function settleExpectedKinds(owner: Owner, objects: readonly Wanted[]): void {
  if (owner.unsure || owner.holdings().length > 0) return;
  const kinds = new Set(objects.map(({ resource }) => kindText(resource)));
  owner.record.kinds = owner.record.kinds.filter((kind) => kinds.has(kind));
  // A guess names no places, so it would do only where the whole cluster may be listed.
  const needsPlaces = Object.keys(owner.record.places).length > 0;
  if (owner.group && kinds.size > 0 && !needsPlaces) owner.group.usualKinds = [...kinds];
}
