import { isRecord, type FieldSet, type KubeObject } from '../kube/objects.ts';

/**
 * Whether our managedFields entry still lists every field that was rendered. A foreign edit or removal takes the
 * field out of it. `evidence` is other field sets of the object, which tell an emptied map from an atomic one.
 */
export function coversObject(object: KubeObject, ours: FieldSet, evidence: FieldSet[]): boolean {
  const { labels, annotations, finalizers, ownerReferences } = object.metadata;
  const metadata = { labels, annotations, finalizers, ownerReferences };
  return coversFields({ ...object, apiVersion: null, kind: null, status: null, metadata }, ours, evidence);
}

const isLeaf = (fields: FieldSet) => Object.keys(fields).length === 0;

function covers(value: unknown, ours: FieldSet, evidence: FieldSet[]): boolean {
  if (isLeaf(ours) && evidence.every(isLeaf)) return true;
  if (isRecord(value)) return coversFields(value, ours, evidence);
  if (!Array.isArray(value)) return true;
  const steps = Object.keys(ours)
    .filter((step) => /^[kv]:/.test(step))
    .map((step) => ({ step, key: JSON.parse(step.slice(2)) as unknown }));
  return value.every((element) => {
    const found = steps.find(({ key }) => identifies(key, element));
    return found !== undefined && covers(element, ours[found.step]!, beneath(evidence, found.step));
  });
}

function coversFields(value: Record<string, unknown>, ours: FieldSet, evidence: FieldSet[]): boolean {
  return Object.entries(value).every(([name, field]) => {
    if (field === null || field === undefined) return true;
    const owned = ours[`f:${name}`];
    const others = beneath(evidence, `f:${name}`);
    if (owned) return covers(field, owned, others);
    // The server may not list an empty value, which then has drifted only if someone has set it.
    return isEmpty(field) && others.length === 0;
  });
}

function beneath(sets: FieldSet[], step: string): FieldSet[] {
  return sets.map((fields) => fields[step]).filter((fields) => fields !== undefined);
}

/** A key field that the element lacks was defaulted, as a port's protocol is. */
function identifies(key: unknown, element: unknown): boolean {
  if (!isRecord(key) || !isRecord(element)) return key === element;
  return Object.entries(key).every(([name, value]) => (element[name] ?? value) === value);
}

function isEmpty(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return value === null || value === undefined || (isRecord(value) && Object.values(value).every(isEmpty));
}

export function mergeFieldSets(first: FieldSet, second: FieldSet): FieldSet {
  const merged = { ...first };
  for (const [step, fields] of Object.entries(second)) merged[step] = mergeFieldSets(first[step] ?? {}, fields);
  return merged;
}
