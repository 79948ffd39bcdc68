/** Kubernetes objects as plain JSON. Integers past 2^53 are bigints. */
export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
  [field: string]: unknown;
}

export interface ObjectMeta {
  name: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: OwnerReference[];
  managedFields?: ManagedFieldsEntry[];
}

export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  controller?: boolean;
  blockOwnerDeletion?: boolean;
}

export interface FieldSet {
  [step: string]: FieldSet;
}

export interface ManagedFieldsEntry {
  manager?: string;
  operation?: 'Apply' | 'Update';
  apiVersion?: string;
  subresource?: string;
  time?: string;
  fieldsType?: string;
  fieldsV1?: FieldSet;
}

export interface Condition {
  type: string;
  status: 'True' | 'False' | 'Unknown';
  reason: string;
  message: string;
  observedGeneration?: number;
  lastTransitionTime?: string;
}

export interface Kind {
  apiVersion: string;
  kind: string;
}

/** A kind as the API server serves it. */
export interface Resource extends Kind {
  group: string;
  plural: string;
  namespaced: boolean;
}

export interface ObjectRef extends Kind {
  name: string;
  namespace?: string;
}

export interface LabelSelector {
  matchLabels?: Record<string, string>;
  matchExpressions?: { key: string; operator: string; values?: string[] }[];
}

export const NAMESPACE = { apiVersion: 'v1', kind: 'Namespace' };
export const NAMESPACE_NAME = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;

export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(apiVersion.indexOf('/'), 0));
}

/** A kind whose plural is its name with an s, for code that needs no discovery to know that. */
export function resourceOf({ apiVersion, kind }: Kind, { namespaced = true } = {}): Resource {
  return { apiVersion, kind, group: groupOf(apiVersion), plural: `${kind.toLowerCase()}s`, namespaced };
}

export function refOf({ apiVersion, kind, metadata: { name, namespace } }: KubeObject): ObjectRef {
  return { apiVersion, kind, name, namespace };
}

/** The version is no part of an object's identity. */
export function identityOf({ apiVersion, kind, namespace, name }: ObjectRef): string {
  return `${groupOf(apiVersion)}/${kind}/${namespace ?? ''}/${name}`;
}

/** How messages name an object: `ConfigMap team-a/settings`. */
export function describeRef({ kind, namespace, name }: Omit<ObjectRef, 'apiVersion'>): string {
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** `{ ...first, ...second }`, which V8 runs several times slower once it has seen a few shapes. */
export function copyOf<First extends object, Second extends object = First>(first?: First, second?: Second) {
  // Assignment would take a key of this name as the prototype.
  const isOdd = (first && Object.hasOwn(first, '__proto__')) || (second && Object.hasOwn(second, '__proto__'));
  return (isOdd ? { ...first, ...second } : Object.assign({}, first, second)) as First & Second;
}
