// etcd takes 1.5 MiB for a whole object, so whatever can grow in a status is capped by its bytes.
import { stringifyJson } from '../kube/json.ts';
import { copyOf, type ObjectMeta } from '../kube/objects.ts';
import { MARKS_ANNOTATION } from './marks.ts';

/** The rest of the 1.5 MiB is room for conditions, managedFields, marks and `pendingPrune`. */
const LARGEST_OWNER = 1_300_000;
const ESCAPED_BY_GO = /[<>&\u2028\u2029]/g;

/** The API server stores JSON as Go writes it, where `<` takes six bytes. */
export function storedBytes(value: unknown): number {
  const text = stringifyJson(value ?? null);
  return Buffer.byteLength(text) + 5 * (text.length - text.replace(ESCAPED_BY_GO, '').length);
}

/** How many bytes the owner's own fields leave for its status. */
export function roomIn({ metadata, spec }: { metadata?: ObjectMeta; spec?: unknown }): number {
  const annotations = metadata?.annotations ?? {};
  // In `tenon render`, reading a child's marks would hash the child, and load Node's crypto to do it.
  const keys = Object.keys(annotations).filter((key) => key !== MARKS_ANNOTATION);
  const texts = keys.map((key) => [key, annotations[key]]);
  return LARGEST_OWNER - storedBytes([copyOf(metadata, { annotations: texts }), spec]);
}

/** As many of the first items as fit. */
export function withinBytes<T>(items: T[], budget: number): T[] {
  if (storedBytes(items) <= budget) return items;
  let used = 0;
  const end = items.findIndex((item) => (used += storedBytes(item) + 1) > budget);
  return end < 0 ? items : items.slice(0, end);
}
