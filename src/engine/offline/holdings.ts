// How objects stood before anything settled: as the files give them, or else as they are in the cluster.
import { UnknownKindError } from '../../kube/errors.ts';
import { groupOf, type KubeObject, type ObjectRef, type Resource } from '../../kube/objects.ts';
import type { Held } from '../held.ts';
import { MARKS_ANNOTATION } from '../marks.ts';
import { groupKindOf, parseKindText, readRecord } from '../record.ts';
import type { Owner, Run } from './state.ts';

type Target = ObjectRef & { key: string; resource: Resource };

/** Only its metadata is sure to be there. */
export async function metadataBefore(run: Run, target: Target): Promise<KubeObject | undefined> {
  const given = run.given.get(target.key);
  const live = await run.cluster?.metadata(target.resource, target);
  const managedFields = live?.metadata.managedFields;
  return given && live ? { ...given, metadata: { ...given.metadata, managedFields } } : (given ?? live);
}

export async function objectBefore(run: Run, target: Target): Promise<KubeObject | undefined> {
  return run.given.get(target.key) ?? run.cluster?.get(target.resource, target);
}

export function takeStock(run: Run, objects: Iterable<KubeObject>): void {
  for (const object of objects) {
    const held = object.metadata.annotations?.[MARKS_ANNOTATION] ? run.summarise(object) : undefined;
    if (!held?.marks || !held.labelled || held.deleting) continue;
    const known = run.holdings.get(held.marks.uid) ?? new Map<string, Held>();
    if (!known.has(held.key)) run.holdings.set(held.marks.uid, known.set(held.key, held));
  }
}

/** What carried the owner's marks at the start, and has not been removed or passed to another since. */
export async function holdingsOf(run: Run, owner: Owner): Promise<Held[]> {
  const { cluster } = run;
  const { uid = '', namespace } = owner.object.metadata;
  const record = cluster && readRecord(owner.object);
  for (const kind of record?.kinds.map(parseKindText) ?? []) {
    const resource = await run.world
      .resolve(kind)
      .catch(() => cluster!.discovery.preferred(groupOf(kind.apiVersion), kind.kind))
      .catch((error: unknown) => {
        if (!(error instanceof UnknownKindError)) throw error;
      });
    const places = record!.places[groupKindOf(kind)] ?? (namespace ? [namespace] : []);
    for (const objects of resource ? await cluster!.inventory(resource, places) : []) {
      if (!run.inventoried.has(objects)) takeStock(run, objects);
      run.inventoried.add(objects);
    }
  }
  return [...(run.holdings.get(uid)?.values() ?? [])].filter(({ key }) => {
    const removal = run.removals.get(key);
    return (!removal || (removal.hold ?? removal.failure)) && (run.placements.get(key)?.unit.owner ?? owner) === owner;
  });
}
