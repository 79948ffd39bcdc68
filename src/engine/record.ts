import { groupOf, type Kind, type KubeObject } from '../kube/objects.ts';
import { readJsonAnnotation, RECORD_ANNOTATION } from './marks.ts';

const FORMAT = 1;

/** Where an owner may have objects. It is saved before they are applied, and only grows. */
export interface OwnerRecord {
  /** As `apiVersion/Kind`. */
  kinds: string[];
  /** Where to look when a cluster-wide list is refused: namespaces, or names for a cluster-scoped kind. */
  places: Record<string, string[]>;
  /** The account that last wrote, if it is not the API's. */
  account?: string;
}

export const kindText = ({ apiVersion, kind }: Kind): string => `${apiVersion}/${kind}`;
export const groupKindOf = ({ apiVersion, kind }: Kind): string => `${groupOf(apiVersion)}/${kind}`;

export function parseKindText(text: string): Kind {
  const split = text.lastIndexOf('/');
  return { apiVersion: text.slice(0, Math.max(split, 0)), kind: text.slice(split + 1) };
}

const strings = (value: unknown): string[] =>
  Array.isArray(value) ? value.filter((item): item is string => typeof item === 'string') : [];

export function readRecord(owner: KubeObject): OwnerRecord | undefined {
  const stored = readJsonAnnotation(owner, RECORD_ANNOTATION);
  if (!stored) return undefined;
  const places = Object.entries(stored.places ?? {}).map(([kind, names]) => [kind, strings(names)] as const);
  return {
    kinds: strings(stored.kinds),
    places: Object.fromEntries(places),
    account: typeof stored.account === 'string' ? stored.account : undefined,
  };
}

export function formatRecord({ kinds, places, account }: OwnerRecord): string {
  return JSON.stringify({ v: FORMAT, kinds, places: Object.keys(places).length > 0 ? places : undefined, account });
}

/** Adds to the record in place, and says whether it grew. */
export function addToRecord(record: OwnerRecord, kind: Kind, place?: string): boolean {
  const add = (list: string[], item: string) => !list.includes(item) && list.push(item) > 0;
  const newKind = add(record.kinds, kindText(kind));
  const newPlace = place !== undefined && add((record.places[groupKindOf(kind)] ??= []), place);
  return newKind || newPlace;
}
