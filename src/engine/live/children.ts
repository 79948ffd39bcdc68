// An owner that renders others of its kind writes their finalizer and record for them, which spares each a request.
import { refOf, type KubeObject } from '../../kube/objects.ts';
import type { Held } from '../held.ts';
import { ownerKeyOf, readMarks, RECORD_ANNOTATION } from '../marks.ts';
import { formatRecord, kindText, readRecord, type OwnerRecord } from '../record.ts';
import type { Wanted } from '../wanted.ts';
import type { Runtime } from './runtime.ts';
import type { Owner } from './state.ts';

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
