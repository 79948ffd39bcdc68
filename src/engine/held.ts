import { intern, internAll } from '../kube/intern.ts';
import { identityOf, refOf } from '../kube/objects.ts';
import type { KubeObject, ManagedFieldsEntry, ObjectMeta, ObjectRef } from '../kube/objects.ts';
import { FIELD_MANAGER, OWNER_LABEL, readMarks, STRICT_LABEL, type Marks } from './marks.ts';

/** What the engine remembers of a live object: enough to judge ownership and drift, and nothing of its content. */
export interface Held extends ObjectRef {
  key: string;
  uid: string;
  resourceVersion: string;
  generation: number | undefined;
  marks: Marks | undefined;
  /** Its owner label agrees with its marks, so the watch sees it. */
  labelled: boolean;
  strict: boolean;
  deleting: boolean;
  /** Its own metadata asks to be released and not deleted. */
  retained: boolean;
  controllerUid: string | undefined;
  /** It has no owner reference to the owner that its marks name. */
  unreferenced: boolean;
  /** Our managedFields entry's fields, as JSON, and its time. */
  ours: string;
  appliedAt: string | undefined;
  /** The other entries' fields, as a JSON list. */
  foreign: string;
  /** Who else wrote last. */
  lastManager: string | undefined;
}

export type Summarise = (object: KubeObject) => Held;

export function isOurEntry({ manager, operation, subresource }: ManagedFieldsEntry): boolean {
  return manager === FIELD_MANAGER && operation === 'Apply' && !subresource;
}

export function createSummariser(retains: (metadata: ObjectMeta) => boolean): Summarise {
  return (object) => {
    const { apiVersion, kind, metadata } = object;
    const key = intern(identityOf(refOf(object)));
    const marks = readMarks(object, key);
    const entries = metadata.managedFields ?? [];
    const ours = entries.find(isOurEntry);
    const foreign = entries.filter((entry) => entry !== ours && entry.subresource !== 'status');
    const [latest] = foreign.toSorted((first, second) => (second.time ?? '').localeCompare(first.time ?? ''));
    return {
      key,
      apiVersion,
      kind,
      namespace: intern(metadata.namespace),
      name: intern(metadata.name),
      uid: metadata.uid ?? '',
      resourceVersion: metadata.resourceVersion ?? '',
      generation: metadata.generation,
      marks: marks && internAll(marks),
      labelled: marks !== undefined && metadata.labels?.[OWNER_LABEL] === marks.uid,
      strict: metadata.labels?.[STRICT_LABEL] !== undefined,
      deleting: metadata.deletionTimestamp !== undefined,
      retained: retains(metadata),
      controllerUid: intern(metadata.ownerReferences?.find(({ controller }) => controller)?.uid),
      unreferenced: !metadata.ownerReferences?.some(({ uid }) => uid === marks?.uid),
      ours: intern(JSON.stringify(ours?.fieldsV1 ?? {})),
      appliedAt: intern(ours?.time),
      foreign: intern(JSON.stringify(foreign.map(({ fieldsV1 = {} }) => fieldsV1))),
      lastManager: intern(latest?.manager),
    };
  };
}

/** Whether nothing that the engine judges differs between two sightings of an object. */
export function looksTheSame(first: Held, second: Held): boolean {
  return (
    first === second ||
    (first.uid === second.uid &&
      first.ours === second.ours &&
      first.appliedAt === second.appliedAt &&
      first.deleting === second.deleting &&
      first.labelled === second.labelled &&
      first.strict === second.strict &&
      first.marks?.uid === second.marks?.uid &&
      first.marks?.unit === second.marks?.unit &&
      first.marks?.hash === second.marks?.hash)
  );
}
