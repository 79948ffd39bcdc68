// What the API server does to an object on its way in.
import { memoize } from '../../gotemplate/memoize.ts';
import { isSameJson } from '../../kube/json.ts';
import { type FieldSet, isRecord, type KubeObject, NAMESPACE_NAME, type ObjectMeta } from '../../kube/objects.ts';
import { isLabelKey, isLabelValue } from '../../kube/selectors.ts';
import { isNamespaceKind } from '../authority.ts';
import { conform, type Flaw, type Schema } from './conform.ts';

/** No API server gives out such a UID, so whatever holds one is known to be made up. */
const INVENTED_UID = '00000000-0000-0000-0000-';
const DNS_NAME = /^(?=.{1,253}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;
const NAMED_BY_DNS = new Set(['ConfigMap', 'Secret', 'ServiceAccount', 'ResourceQuota', 'LimitRange']);
const TEXT_MAP: Schema = { type: 'object', additionalProperties: { type: 'string' } };
const METADATA: Schema = {
  type: 'object',
  properties: {
    ...Object.fromEntries(
      'name generateName selfLink uid resourceVersion generation creationTimestamp deletionTimestamp deletionGracePeriodSeconds ownerReferences managedFields'
        .split(' ')
        .map((field) => [field, {}]),
    ),
    namespace: { type: 'string' },
    finalizers: { type: 'array', items: { type: 'string' } },
    labels: TEXT_MAP,
    annotations: TEXT_MAP,
  },
};

/** The same few keys are on most objects. */
const checkKey = memoize((key) => ({ isValid: isLabelKey(key) }));

export const inventUid = (serial: number): string => INVENTED_UID + String(serial).padStart(12, '0');
export const isInvented = (uid: string): boolean => uid.startsWith(INVENTED_UID);

/** For an object from a file: a rendered one has had its metadata checked by the engine. */
export function checkMetadata({ metadata }: KubeObject, flaws: Flaw[]): void {
  conform(metadata, METADATA, flaws, ['metadata']);
}

/** Applies the kind's defaults, and adds to `flaws` the commonest reasons for which the API server refuses an object. */
export function validate(object: KubeObject, schema: Schema | undefined, flaws: Flaw[]): KubeObject {
  const { apiVersion, kind, metadata } = object;
  const isCore = apiVersion === 'v1';
  const pattern = isNamespaceKind(object) ? NAMESPACE_NAME : (schema || (isCore && NAMED_BY_DNS.has(kind))) && DNS_NAME;
  if (pattern && !pattern.test(metadata.name)) {
    const rule =
      pattern === NAMESPACE_NAME
        ? '63 lower-case letters, digits and dashes'
        : '253 lower-case letters, digits, dashes and dots';
    flaws.push({ path: ['metadata', 'name'], problem: `must be at most ${rule}` });
  }
  for (const key in isRecord(metadata.labels) ? metadata.labels : {}) {
    const value = metadata.labels![key];
    if (checkKey(key).isValid && (typeof value !== 'string' || isLabelValue(value))) continue;
    const problem = 'is not a valid label: at most 63 letters, digits, "-", "_" or ".", in its name and in its value';
    flaws.push({ path: ['metadata', 'labels', key], problem });
  }
  if (isCore && (kind === 'ConfigMap' || kind === 'Secret')) {
    for (const field of ['data', 'stringData']) if (object[field]) conform(object[field], TEXT_MAP, flaws, [field]);
  }
  return schema ? (conform(object, schema, flaws) as KubeObject) : object;
}

/** As an apply merges: mappings by key, and anything else whole. */
export function merge<T>(base: unknown, applied: T): T {
  if (!isRecord(base) || !isRecord(applied)) return applied;
  const entries = Object.entries(applied).filter(([, value]) => value !== undefined);
  return { ...base, ...Object.fromEntries(entries.map(([key, value]) => [key, merge(base[key], value)])) } as T;
}

/** The object less the fields of a managedFields entry, which an apply drops unless it sends them again. */
export function withoutFields<T>(value: T, fields: FieldSet): T {
  if (!isRecord(value)) return value;
  const kept = Object.entries(value).flatMap(([key, field]) => {
    const owned = fields[`f:${key}`];
    if (!owned) return [[key, field]];
    const rest = isRecord(field) && Object.keys(owned).length > 0 ? withoutFields(field, owned) : {};
    return Object.keys(rest).length > 0 ? [[key, rest]] : [];
  });
  return Object.fromEntries(kept) as T;
}

/** The object as a read returns it. `fresh` is for one that did not exist. */
export function asStored(
  object: KubeObject,
  previous: KubeObject | undefined,
  fresh: () => Pick<ObjectMeta, 'uid' | 'creationTimestamp'>,
): KubeObject {
  const { uid, creationTimestamp } = previous?.metadata ?? fresh();
  const metadata: ObjectMeta = Object.assign({}, object.metadata, { uid, creationTimestamp });
  const stored: KubeObject = Object.assign({}, object, { metadata });
  if (previous?.status !== undefined) stored.status = previous.status;
  if (object.apiVersion !== 'v1') {
    const changed = previous && !isSameJson(previous.spec, object.spec);
    metadata.generation = ((previous ?? object).metadata.generation ?? 1) + (changed ? 1 : 0);
  } else if (object.kind === 'Namespace') {
    metadata.labels = Object.assign({}, metadata.labels, { 'kubernetes.io/metadata.name': metadata.name });
    stored.spec = previous?.spec ?? { finalizers: ['kubernetes'] };
    stored.status ??= { phase: 'Active' };
  } else if (object.kind === 'Secret') {
    stored.type ??= 'Opaque';
  }
  // A template tells an absent key from one that is there with no value.
  for (const field of ['namespace', 'labels', 'annotations'] as const) {
    if (field in metadata && !metadata[field]) delete metadata[field];
  }
  return stored;
}
