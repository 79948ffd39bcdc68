import { UnknownKindError } from '../../kube/discovery.ts';
import { isStatus } from '../../kube/errors.ts';
import { refOf, type KubeObject, type ObjectRef, type Resource } from '../../kube/objects.ts';
import { groupOf } from '../../kube/objects.ts';
import { explainRead, explainWrite, WRITE_VERBS } from '../explain.ts';
import type { Failure } from '../failure.ts';
import { RECORD_ANNOTATION } from '../marks.ts';
import { addToRecord, formatRecord, groupKindOf, isPlacedInFull, parseKindText, readRecord } from '../record.ts';
import { isTrusted } from '../settings.ts';
import { placeOf, type Shelf } from './inventory.ts';
import type { Runtime } from './runtime.ts';
import type { Owner } from './state.ts';

/** Not the manager that rendered objects have: an owner may itself be one. */
const RECORD_MANAGER = 'tenon-inventory';

/** Finds the shelf that each object belongs on, and adds it to the owner's record. */
export async function shelvesFor(
  runtime: Runtime,
  owner: Owner,
  account: string,
  objects: readonly (ObjectRef & { resource: Resource })[],
): Promise<Shelf[]> {
  const clusterWide = new Map<Resource, Shelf | undefined>();
  const shelves: Shelf[] = [];
  try {
    for (const object of objects) {
      const { resource } = object;
      if (!clusterWide.has(resource)) {
        const shelf = await runtime.inventory.cluster(owner.shelves, account, resource);
        clusterWide.set(resource, shelf);
        if (shelf && !isPlacedInFull(owner.record, resource)) addToRecord(owner.record, resource);
      }
      let shelf = clusterWide.get(resource);
      if (!shelf) {
        shelf = await runtime.inventory.place(owner.shelves, account, resource, placeOf(resource, object));
        addToRecord(owner.record, resource, shelf.place);
      } else if (owner.record.places[groupKindOf(resource)]?.includes(placeOf(resource, object)) === false) {
        addToRecord(owner.record, resource);
      }
      shelves.push(shelf);
    }
  } catch (error) {
    throw explainRead(error, WRITE_VERBS);
  }
  return shelves;
}

/** Opens a shelf for everything in the record, and returns what kept any shut. */
export async function openRecordedShelves(runtime: Runtime, owner: Owner, account: string): Promise<Failure[]> {
  const { inventory, discovery } = runtime;
  const failures: Failure[] = [];
  const note = (error: unknown) => {
    // Objects do not outlive the last version of their kind.
    if (!(error instanceof UnknownKindError)) failures.push(explainRead(error, WRITE_VERBS));
  };
  const { record } = owner;
  const home = owner.object.metadata.namespace;
  const staysHome = !isTrusted(runtime.settings, home) && !record.account;
  const opened: Shelf[] = [];
  for (const kind of record.kinds.map(parseKindText)) {
    try {
      const resource = await discovery
        .resolve(kind)
        .catch(() => discovery.preferred(groupOf(kind.apiVersion), kind.kind));
      // A refusal may be a passing one, and does not mean that nothing is out there.
      const onRefused = staysHome || isPlacedInFull(record, kind) ? undefined : note;
      const whole = await inventory.cluster(owner.shelves, account, resource, onRefused);
      if (whole) opened.push(whole);
      const places = whole ? [] : (record.places[groupKindOf(kind)] ?? (resource.namespaced && home ? [home] : []));
      for (const place of places)
        await inventory.place(owner.shelves, account, resource, place).then((shelf) => opened.push(shelf), note);
    } catch (error) {
      note(error);
    }
  }
  // One may have failed while the others were being opened.
  for (const { cache } of opened) if (cache.error) note(cache.error);
  return failures;
}

export function recordIsSaved(owner: Owner): boolean {
  const { finalizer } = owner.controller;
  const expected = owner.controller.desired ? formatRecord(owner.record) : '';
  if (owner.cacheIsBehind && owner.written.annotation !== undefined) return owner.written.annotation === expected;
  const { finalizers, annotations } = owner.object.metadata;
  return (
    !finalizer || (finalizers?.includes(finalizer) === true && (annotations?.[RECORD_ANNOTATION] ?? '') === expected)
  );
}

/** Resolves once the finalizer and the record, as it is now, are on the owner. Units share one write. */
export async function saveRecord(runtime: Runtime, owner: Owner): Promise<void> {
  while (!recordIsSaved(owner)) {
    if (!owner.recordWrite)
      return (owner.recordWrite = writeRecord(runtime, owner).finally(() => (owner.recordWrite = undefined)));
    await owner.recordWrite;
  }
}

async function writeRecord({ client }: Runtime, owner: Owner): Promise<void> {
  const { apiVersion, kind, name, namespace } = refOf(owner.object);
  const annotation = owner.controller.desired ? formatRecord(owner.record) : '';
  const annotations = annotation ? { [RECORD_ANNOTATION]: annotation } : undefined;
  const metadata = { name, namespace, uid: owner.uid, finalizers: [owner.controller.finalizer!], annotations };
  if (annotation && !readRecord(owner.object)) owner.firstRecordAt = performance.now();
  try {
    const options = { fieldManager: RECORD_MANAGER, metadataOnly: true };
    noteWrite(owner, await client.apply(owner.resource, { apiVersion, kind, metadata }, options), { annotation });
  } catch (error) {
    throw explainWrite(error, refOf(owner.object));
  }
}

export function noteWrite(owner: Owner, answer: KubeObject, written: Omit<Owner['written'], 'resourceVersion'>): void {
  const resourceVersion = Math.max(Number(answer.metadata.resourceVersion), owner.written.resourceVersion);
  owner.written = { ...(owner.cacheIsBehind ? owner.written : {}), ...written, resourceVersion };
  owner.forgetEchoedWrites();
}

export async function removeFinalizer({ client }: Runtime, owner: Owner): Promise<void> {
  const { finalizer } = owner.controller;
  const index = owner.object.metadata.finalizers?.indexOf(finalizer ?? '') ?? -1;
  if (index < 0) return;
  const path = `/metadata/finalizers/${index}`;
  const patch = [
    { op: 'test', path: '/metadata/uid', value: owner.uid },
    { op: 'test', path, value: finalizer },
    { op: 'remove', path },
  ];
  try {
    await client.patch(owner.resource, owner.object.metadata, 'json', patch, {
      fieldManager: RECORD_MANAGER,
      metadataOnly: true,
    });
  } catch (error) {
    if (!isStatus(error, 404)) throw error;
  }
}
