import { copyOf, describeRef, groupOf, identityOf, isRecord, refOf } from '../kube/objects.ts';
import type { KubeObject, ObjectMeta, ObjectRef, Resource } from '../kube/objects.ts';
import type { Desired } from './api.ts';
import { authorise, type Backend } from './authority.ts';
import { ByKind } from './by-kind.ts';
import { digest } from './digest.ts';
import { explainRead } from './explain.ts';
import { Failure, Reason } from './failure.ts';
import { compileIgnored, type IgnoredFields } from './ignored-fields.ts';
import { MARKS_ANNOTATION, OWNER_LABEL, RECORD_ANNOTATION, says, STRICT_LABEL } from './marks.ts';
import { groupKindOf } from './record.ts';

/** A desired object that has been placed, checked and authorised. */
export class Wanted implements ObjectRef {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly namespace?: string;
  readonly key: string;
  readonly resource: Resource;
  /** Without the marks and the API's own labels. */
  readonly body: KubeObject;
  /** Lower stages are applied first. */
  readonly stage: number;
  readonly createOnly: boolean;
  readonly volatile: boolean;
  #hash: string | ((wanted: Wanted) => string);

  constructor(
    body: KubeObject,
    resource: Resource,
    createOnly: boolean,
    volatile: boolean,
    hashOf: (wanted: Wanted) => string,
  ) {
    this.apiVersion = body.apiVersion;
    this.kind = body.kind;
    this.name = body.metadata.name;
    this.namespace = body.metadata.namespace;
    this.key = identityOf(this);
    this.resource = resource;
    this.body = body;
    this.stage = stageOf(resource);
    this.createOnly = createOnly || says(body, 'create-only');
    this.volatile = volatile;
    this.#hash = hashOf;
  }

  /** Worked out on first use: with no cluster, most objects are never compared with anything. */
  get hash(): string {
    return typeof this.#hash === 'string' ? this.#hash : (this.#hash = this.#hash(this));
  }
}

export const isSameContent = (first: Pick<Wanted, 'hash'>, second: Pick<Wanted, 'hash'>): boolean =>
  first === second || first.hash === second.hash;

export interface WantedSet {
  objects: Wanted[];
  ignored?: IgnoredFields;
  /** Set when objects were left out until a CRD of the same render is served. */
  postponed?: Failure;
}

/** Lets a large render skip the objects that the renderer handed back unchanged. */
export type WantedMemo = WeakMap<KubeObject, { context: string; wanted: Wanted }>;
const MEMO_FROM = 20;

const CRD = 'apiextensions.k8s.io/CustomResourceDefinition';
const DEFAULT_STAGE = 1;
const STAGES = new Map([
  ['/Namespace', 0],
  [CRD, 0],
  ['rbac.authorization.k8s.io/RoleBinding', 2],
  ['rbac.authorization.k8s.io/ClusterRoleBinding', 2],
  ['/Pod', 2],
  ['admissionregistration.k8s.io/ValidatingAdmissionPolicyBinding', 2],
  ['admissionregistration.k8s.io/ValidatingWebhookConfiguration', 2],
  ['admissionregistration.k8s.io/MutatingWebhookConfiguration', 2],
]);

const knownStages = new WeakMap<Resource, number>();

function stageOf(resource: Resource): number {
  let stage = knownStages.get(resource);
  if (stage === undefined) knownStages.set(resource, (stage = STAGES.get(groupKindOf(resource)) ?? DEFAULT_STAGE));
  return stage;
}

/** Rejects with a Failure, before anything is written, if any object is invalid or out of the owner's reach. */
export async function resolveWanted(
  owner: KubeObject,
  desired: Desired<unknown>,
  backend: Backend,
  memo?: WantedMemo,
): Promise<WantedSet> {
  const { labels, annotations, ownerReference, ignoreFields = [], defaultNamespace, createOnly } = desired;
  const ignored = ignoreFields.length > 0 ? compileIgnored(ignoreFields) : undefined;
  const context = JSON.stringify([labels, annotations, ownerReference, ignoreFields, defaultNamespace, createOnly]);
  const { resources, postponed } = await resolveKinds(desired.objects, backend);
  const remembered = desired.objects.length > MEMO_FROM ? memo : undefined;

  const hashOf = ({ body, volatile }: Wanted) =>
    digest([labels, annotations, ownerReference, volatile ? desired.volatile?.digest : (ignored?.strip(body) ?? body)]);
  const prepare = (object: KubeObject, resource: Resource): Wanted => {
    const volatile = desired.volatile?.objects.has(object) ?? false;
    const known = volatile ? undefined : remembered?.get(object);
    if (known?.context === context && known.wanted.resource === resource) return known.wanted;
    const body = normalise(object, resource, desired);
    const wanted = new Wanted(body, resource, createOnly === true, volatile, hashOf);
    if (!volatile) remembered?.set(object, { context, wanted });
    return wanted;
  };

  const byKey = new Map<string, Wanted>();
  for (const object of desired.objects) {
    const resource = resources.get(object);
    if (!resource) continue;
    const wanted = prepare(object, resource);
    if (!isSameContent(byKey.get(wanted.key) ?? wanted, wanted))
      throw invalid(wanted, 'is rendered twice, differently');
    byKey.set(wanted.key, wanted);
  }
  const itself = byKey.get(identityOf(refOf(owner)));
  if (itself) throw invalid(itself, 'would overwrite itself: give the rendered object another name');

  const objects = [...byKey.values()];
  const { authority } = desired;
  if (authority?.namespace !== undefined || authority?.editKindsOnly) {
    for (const wanted of objects) await authorise(backend, authority, 'write', wanted.resource, wanted);
  }
  return { objects, ignored, postponed };
}

async function resolveKinds(objects: readonly KubeObject[], backend: Backend) {
  const resources = new ByKind<Resource | undefined>();
  let postponed: Failure | undefined;
  for (const object of objects) {
    if (resources.has(object)) continue;
    try {
      resources.set(object, await backend.resolve(object));
    } catch (error) {
      const failure = explainRead(error);
      if (!objects.some((other) => defines(other, object))) throw failure;
      resources.set(object, undefined);
      postponed = failure;
    }
  }
  return { resources, postponed };
}

function defines(crd: KubeObject, { apiVersion, kind }: KubeObject): boolean {
  const spec = crd.spec as { group?: unknown; names?: { kind?: unknown } } | null | undefined;
  return groupKindOf(crd) === CRD && spec?.group === groupOf(apiVersion) && spec.names?.kind === kind;
}

function invalid(ref: ObjectRef, problem: string): Failure {
  return new Failure(Reason.InvalidObject, `${describeRef(ref)} ${problem}`);
}

/** An object copied from the cluster brings these along; `uid` and `resourceVersion` would become preconditions. */
const SERVER_METADATA = new Set([
  'uid',
  'resourceVersion',
  'generation',
  'creationTimestamp',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
  'managedFields',
  'selfLink',
]);
const RESERVED_KEYS = new Set([OWNER_LABEL, STRICT_LABEL, MARKS_ANNOTATION, RECORD_ANNOTATION]);

function normalise(object: KubeObject, resource: Resource, desired: Desired<unknown>): KubeObject {
  if (isNormal(object, resource)) return withoutStringData(object);
  const metadata = copyOf(object.metadata) as ObjectMeta & Record<string, unknown>;
  for (const field in metadata) if (SERVER_METADATA.has(field)) delete metadata[field];
  if (desired.ownerReference && 'ownerReferences' in metadata) delete metadata.ownerReferences;
  metadata.namespace = resource.namespaced ? metadata.namespace || desired.defaultNamespace : undefined;
  const body = copyOf(object);
  body.metadata = metadata;
  if (resource.namespaced && typeof metadata.namespace !== 'string') {
    throw invalid({ ...refOf(body), namespace: undefined }, 'needs metadata.namespace to be a string; quote it');
  }
  metadata.labels = ownEntries(body, 'metadata.labels', metadata.labels);
  metadata.annotations = ownEntries(body, 'metadata.annotations', metadata.annotations);
  return withoutStringData(body);
}

/** Most objects need no change, and so no copy. */
function isNormal({ metadata }: KubeObject, { namespaced }: Resource): boolean {
  for (const field in metadata) if (SERVER_METADATA.has(field) || field === 'ownerReferences') return false;
  const { namespace, labels, annotations } = metadata;
  const isPlaced = namespaced ? typeof namespace === 'string' && namespace !== '' : namespace === undefined;
  return isPlaced && areOwnEntries(labels) && areOwnEntries(annotations);
}

function areOwnEntries(map: unknown): map is Record<string, string> | undefined {
  if (!isRecord(map)) return map === undefined;
  const keys = Object.keys(map);
  return keys.length > 0 && keys.every((key) => typeof map[key] === 'string' && !RESERVED_KEYS.has(key));
}

/** Labels or annotations without Tenon's keys: the same mapping if it needs no change, or nothing if it is empty. */
function ownEntries(body: KubeObject, path: string, map: unknown): Record<string, string> | undefined {
  if (areOwnEntries(map)) return map;
  const kept = textEntries(body, path, map).filter(([key]) => !RESERVED_KEYS.has(key));
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

function textEntries(body: KubeObject, path: string, map: unknown): [string, string][] {
  if (map === undefined || map === null) return [];
  if (!isRecord(map)) throw invalid(refOf(body), `needs ${path} to be a mapping`);
  return Object.entries(map).map(([key, value]) => {
    if (typeof value === 'string' || value === null) return [key, value ?? ''];
    throw invalid(refOf(body), `needs ${path}.${key} to be a string; quote it`);
  });
}

/** The server does not track `stringData` in managedFields, so drift there would go unseen. */
export function withoutStringData(object: KubeObject): KubeObject {
  if (object.kind !== 'Secret' || object.apiVersion !== 'v1' || !('stringData' in object)) return object;
  const { stringData, ...secret } = object;
  const encoded = textEntries(secret, 'stringData', stringData).map(
    ([key, text]) => [key, Buffer.from(text).toString('base64')] as const,
  );
  return { ...secret, data: Object.fromEntries([...textEntries(secret, 'data', secret.data), ...encoded]) };
}

/** Nothing goes into a namespace, or binds a role, that its owner wanted and did not get. */
export function prerequisitesOf({ namespace, body, resource }: Wanted): string[] {
  const keys = namespace ? [identityOf({ apiVersion: 'v1', kind: 'Namespace', name: namespace })] : [];
  const role = body.roleRef as { kind: string; name: string } | null | undefined;
  if (!role || resource.group !== 'rbac.authorization.k8s.io') return keys;
  return [
    ...keys,
    identityOf({ ...role, apiVersion: body.apiVersion, namespace: role.kind === 'Role' ? namespace : undefined }),
  ];
}
