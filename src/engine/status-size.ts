// etcd takes 1.5 MiB for a whole object, so whatever can grow in a status is capped by its bytes.
import { stringifyJson } from '../kube/json.ts';

/** The rest of the 1.5 MiB is room for conditions, managedFields and `pendingPrune`. */
const LARGEST_OWNER = 1_300_000;
const ESCAPED_BY_GO = /[<>&\u2028\u2029]/g;

/** The API server stores JSON as Go writes it, where `<` takes six bytes. */
export function storedBytes(value: unknown): number {
  const text = stringifyJson(value ?? null);
  return Buffer.byteLength(text) + 5 * (text.length - text.replace(ESCAPED_BY_GO, '').length);
}

/** How many bytes the owner's own fields leave for its status. */
export function roomIn({ metadata, spec }: { metadata?: unknown; spec?: unknown }): number {
  return LARGEST_OWNER - storedBytes([metadata, spec]);
}

/** As many of the first items as fit. */
export function withinBytes<T>(items: T[], budget: number): T[] {
  let used = 0;
  const end = items.findIndex((item) => (used += storedBytes(item) + 1) > budget);
  return end < 0 ? items : items.slice(0, end);
}
