import { describeRef, identityOf, isRecord, refOf, type KubeObject } from '../kube/objects.ts';

export const FIELD_MANAGER = 'tenon';
/** The owner's UID. It selects what is watched, and proves nothing. */
export const OWNER_LABEL = 'tenon.dev/owner';
export const STRICT_LABEL = 'tenon.dev/strict';
export const MARKS_ANNOTATION = 'tenon.dev/rendered';
export const RECORD_ANNOTATION = 'tenon.dev/inventory';
export const APPROVE_ANNOTATION = 'tenon.dev/approve-prune';
/** The unit of an object that several namespaces of one owner render. */
export const SHARED_UNIT = '*';

const FORMAT = 1;

/** What a rendered object says about itself. */
export interface Marks {
  /** The owner's UID. */
  uid: string;
  /** The owner, as `Kind/namespace/name`. */
  owner: string;
  /** The namespace that it was rendered for, or empty where the owner is one unit. */
  unit: string;
  /** Of the desired content; empty when that is not known. */
  hash: string;
  /** It existed before its owner wanted it. */
  adopted: boolean;
}

export function ownerKeyOf({ kind, namespace, name }: { kind: string; namespace?: string; name: string }): string {
  return `${kind}/${namespace ?? ''}/${name}`;
}

export function parseOwnerKey(key: string): { kind: string; namespace?: string; name: string } {
  const [kind = '', namespace, name = ''] = key.split('/');
  return { kind, namespace: namespace || undefined, name };
}

export function describeOwner(key: string): string {
  return describeRef(parseOwnerKey(key));
}

/** The marks name the object that they are on, so that they mean nothing on a copy. */
export function formatMarks({ uid, owner, unit, hash, adopted }: Marks, identity: string): string {
  return JSON.stringify({
    v: FORMAT,
    uid,
    by: owner,
    for: unit || undefined,
    on: identity,
    hash,
    adopted: adopted || undefined,
  });
}

const UNWRITTEN = Symbol('marks');
type Annotations = Record<string, string> & { [UNWRITTEN]?: { marks: Marks; identity: string } };

const WRITTEN_WHEN_READ = {
  enumerable: true,
  get(this: Annotations): string {
    return formatMarks(this[UNWRITTEN]!.marks, this[UNWRITTEN]!.identity);
  },
};

/** For an object that stays in memory. The text of its marks needs its hash, and is seldom asked for. */
export function markLazily(annotations: Annotations, marks: Marks, identity: string): void {
  Object.defineProperty(annotations, UNWRITTEN, { value: { marks, identity } });
  Object.defineProperty(annotations, MARKS_ANNOTATION, WRITTEN_WHEN_READ);
}

export function mark(annotations: Annotations, marks: Marks, identity: string): void {
  annotations[MARKS_ANNOTATION] = formatMarks(marks, identity);
}

/** Undefined for an object that Tenon did not render, and for a copy of one that it did. */
export function readMarks(object: KubeObject, identity = identityOf(refOf(object))): Marks | undefined {
  const annotations: Annotations | undefined = object.metadata.annotations;
  if (annotations?.[UNWRITTEN]?.identity === identity) return annotations[UNWRITTEN].marks;
  const stored = readJsonAnnotation(object, MARKS_ANNOTATION);
  if (stored?.on !== identity) return undefined;
  const { uid, by: owner, for: unit = '', hash } = stored;
  if (typeof uid !== 'string' || typeof owner !== 'string' || typeof unit !== 'string') return undefined;
  return { uid, owner, unit, hash: typeof hash === 'string' ? hash : '', adopted: stored.adopted === true };
}

/** Users can edit annotations, so one that is not a JSON object counts as absent. */
export function readJsonAnnotation({ metadata }: KubeObject, name: string): Record<string, unknown> | undefined {
  const text = metadata.annotations?.[name];
  if (text === undefined) return undefined;
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Whether the annotation `tenon.dev/<option>` is "true". */
export function says({ metadata }: KubeObject, option: 'suspend' | 'recreate' | 'create-only' | 'raw-output'): boolean {
  return metadata.annotations?.[`tenon.dev/${option}`] === 'true';
}
