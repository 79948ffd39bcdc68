import { UnknownKindError } from '../../kube/discovery.ts';
import { isStatus } from '../../kube/errors.ts';
import { groupOf, identityOf, refOf } from '../../kube/objects.ts';
import type { KubeObject, ManagedFieldsEntry, ObjectRef, Resource } from '../../kube/objects.ts';
import { inParallel } from '../../kube/parallel.ts';
import type { Controller } from '../api.ts';
import { explainRead, explainWrite, WRITE_VERBS } from '../explain.ts';
import type { Failure } from '../failure.ts';
import { mergeFieldSets } from '../field-coverage.ts';
import { isOurEntry } from '../held.ts';
import { FIELD_MANAGER, formatMarks, MARKS_ANNOTATION, OWNER_LABEL, readMarks, SHARED_UNIT } from '../marks.ts';
import { readRecord } from '../record.ts';
import { accountOf } from '../settings.ts';
import type { Shelf } from './inventory.ts';
import { shelvesFor } from './owner-record.ts';
import { PARALLEL_WRITES, type Runtime } from './runtime.ts';
import type { Owner } from './state.ts';

type Predecessor = NonNullable<Controller['predecessor']>;
type Candidate = ObjectRef & { uid?: string; unit?: string };

/**
 * Marks what the API's previous operator rendered for an owner that has no record yet. From then on those objects
 * are updated, pruned and torn down like any others.
 */
export function takeOver(runtime: Runtime, owner: Owner): Promise<void> {
  const { predecessor } = owner.controller;
  owner.takeover ??= (
    predecessor && !readRecord(owner.object) ? markAll(runtime, owner, predecessor) : Promise.resolve()
  ).catch((error: unknown) => {
    owner.takeover = undefined;
    throw explainRead(error, WRITE_VERBS);
  });
  return owner.takeover;
}

async function markAll(runtime: Runtime, owner: Owner, predecessor: Predecessor): Promise<void> {
  const account = accountOf(runtime.settings, owner.controller.api);
  const candidates = [...(await search(runtime, owner, predecessor, account)), ...predecessor.objects(owner.object)];
  let failure: Failure | undefined;
  const distinct = [...new Map(candidates.map((candidate) => [identityOf(candidate), candidate])).values()];
  await inParallel(distinct, PARALLEL_WRITES, async (candidate) => {
    try {
      const resource = await servedResource(runtime, candidate);
      if (!resource || failure) return;
      const [shelf] = await shelvesFor(runtime, owner, account, [{ ...candidate, resource }]);
      const existing = await shelf!.client.get(resource, candidate, { metadataOnly: true });
      if (!existing || readMarks(existing) || (candidate.uid && candidate.uid !== existing.metadata.uid)) return;
      if (predecessor.owned(owner.object, existing.metadata))
        await inherit(owner, shelf!, resource, existing, candidate.unit);
    } catch (error) {
      failure ??= explainWrite(error, candidate);
    }
  });
  if (failure) throw failure;
}

async function servedResource({ discovery }: Runtime, { apiVersion, kind }: Pick<ObjectRef, 'apiVersion' | 'kind'>) {
  try {
    return await discovery.resolve({ apiVersion, kind }).catch(() => discovery.preferred(groupOf(apiVersion), kind));
  } catch (error) {
    if (error instanceof UnknownKindError) return undefined;
    throw error;
  }
}

async function search(runtime: Runtime, owner: Owner, predecessor: Predecessor, account: string): Promise<Candidate[]> {
  const { kinds = [], labelSelector } = predecessor.search?.(owner.object) ?? {};
  const found: Candidate[][] = [];
  for (const kind of kinds) {
    const resource = await servedResource(runtime, kind);
    try {
      const list =
        resource && (await runtime.sources.clientFor(account).list(resource, { labelSelector, metadataOnly: true }));
      found.push(list?.items.map(refOf) ?? []);
    } catch (error) {
      // With only namespaced rights, the predecessor's own list is all there is to go by.
      if (!isStatus(error, 403)) throw error;
    }
  }
  return found.flat();
}

/** Makes the predecessor's fields ours, so that a later apply removes those no longer rendered. */
export async function inherit(
  owner: Owner,
  shelf: Shelf,
  resource: Resource,
  existing: KubeObject,
  unit?: string,
): Promise<KubeObject> {
  const { managers, finalizer } = owner.controller.predecessor!;
  const { resourceVersion, finalizers, managedFields = [] } = existing.metadata;
  const marks = {
    uid: owner.uid,
    owner: owner.key,
    unit: unit ?? (owner.controller.selects ? SHARED_UNIT : ''),
    hash: '',
    adopted: false,
  };
  const metadata = {
    resourceVersion,
    labels: { [OWNER_LABEL]: owner.uid },
    annotations: { [MARKS_ANNOTATION]: formatMarks(marks, identityOf(refOf(existing))) },
    finalizers: finalizers?.filter((name) => name !== finalizer),
    managedFields: asOurs(managedFields, managers),
  };
  const answer = await shelf.client.patch(
    resource,
    existing.metadata,
    'merge',
    { metadata },
    { fieldManager: FIELD_MANAGER, metadataOnly: true },
  );
  shelf.wrote(answer);
  return answer;
}

function asOurs(entries: ManagedFieldsEntry[], managers: readonly string[]): ManagedFieldsEntry[] | undefined {
  const theirs = entries.filter(
    (entry) => isOurEntry(entry) || (managers.includes(entry.manager ?? '') && !entry.subresource),
  );
  const [first] = theirs;
  if (!first) return undefined;
  const fieldsV1 = theirs.map((entry) => entry.fieldsV1 ?? {}).reduce(mergeFieldSets);
  return [
    ...entries.filter((entry) => !theirs.includes(entry)),
    { ...first, manager: FIELD_MANAGER, operation: 'Apply', fieldsV1 },
  ];
}
