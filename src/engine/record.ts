import { intern } from '../kube/intern.ts';
import { groupOf, type Kind, type KubeObject } from '../kube/objects.ts';
import { readJsonAnnotation, RECORD_ANNOTATION } from './marks.ts';

const FORMAT = 1;

/** Where an owner may have objects. It is saved before they are applied, and only grows. */
export interface OwnerRecord {
  /** As `apiVersion/Kind`. */
  kinds: string[];
  /** Where to look when a cluster-wide list is refused: namespaces, or names for a cluster-scoped kind. */
  places: Record<string, string[]>;
  /** The kinds whose `places` are not all: some objects were written while a cluster-wide list was allowed. */
  elsewhere?: string[];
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
    kinds: strings(stored.kinds).map(intern),
    places: Object.fromEntries(places),
    elsewhere: stored.elsewhere ? strings(stored.elsewhere) : undefined,
    account: typeof stored.account === 'string' ? stored.account : undefined,
  };
}

export function formatRecord({ kinds, places, elsewhere, account }: OwnerRecord): string {
  const anyPlaces = Object.keys(places).length > 0;
  return JSON.stringify({ v: FORMAT, kinds, places: anyPlaces ? places : undefined, elsewhere, account });
}

/** Adds to the record in place. With no `place`, the kind may be anywhere. */
export function addToRecord(record: OwnerRecord, kind: Kind, place?: string): void {
  const add = (list: string[], item: string) => list.includes(item) || list.push(intern(item));
  const name = groupKindOf(kind);
  const isMixed = record.places[name]
    ? place === undefined
    : place !== undefined && record.kinds.some((text) => groupKindOf(parseKindText(text)) === name);
  if (isMixed) add((record.elsewhere ??= []), name);
  add(record.kinds, kindText(kind));
  if (place !== undefined) add((record.places[name] ??= []), place);
}

/** Whether every object of the kind is in one of the recorded places. */
export function isPlacedInFull({ places, elsewhere }: OwnerRecord, kind: Kind): boolean {
  return groupKindOf(kind) in places && !elsewhere?.includes(groupKindOf(kind));
}
