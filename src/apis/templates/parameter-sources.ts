import { isUtf8 } from 'node:buffer';
import { Failure, messageOf, Reason } from '../../engine/failure.ts';
import type { Reader } from '../../engine/reader.ts';
import { compileJsonPath } from '../../kube/jsonpath.ts';
import { describeRef, type KubeObject, type LabelSelector, NAMESPACE } from '../../kube/objects.ts';
import type { TemplateInstance } from './schema.ts';

export type GivenParameter = NonNullable<TemplateInstance['spec']['parameters']>[number];
type ValueFrom = NonNullable<GivenParameter['valueFrom']>;
type FieldRef = NonNullable<ValueFrom['objectFieldRef']>;

/** The ways in which a source can have nothing to give. A `defaultValue` covers these. */
export const Absence = {
  Source: 'SourceNotFound',
  Match: 'NoMatch',
  Namespaces: 'NamespaceSelectorMatchedZero',
} as const;

/** Past this many namespaces, one watch of the cluster is cheaper than one for each. */
const WATCHES_PER_LIST = 20;

export function readsSecret({ secretKeyRef, objectFieldRef }: ValueFrom): boolean {
  return secretKeyRef !== undefined || (objectFieldRef?.kind === 'Secret' && objectFieldRef.apiVersion === 'v1');
}

/** `matched` gathers the namespaces that selectors match. */
export async function readSource(
  from: ValueFrom,
  reader: Reader,
  home: string,
  matched: Set<string>,
): Promise<unknown> {
  if (from.objectFieldRef) return readField(from.objectFieldRef, reader, matched, readsSecret(from));
  const { name, key, namespace } = (from.secretKeyRef ?? from.configMapKeyRef)!;
  const ref = {
    apiVersion: 'v1',
    kind: from.secretKeyRef ? 'Secret' : 'ConfigMap',
    namespace: namespace || home,
    name,
  };
  const object = await reader.get(ref);
  if (!object) throw new Failure(Absence.Source, `${describeRef(ref)} not found. Create it, or give a defaultValue`);
  const entry = (field: string) =>
    Object.entries((object[field] ?? {}) as Record<string, string>).find(([own]) => own === key)?.[1];
  const encoded = entry(from.secretKeyRef ? 'data' : 'binaryData');
  const value = encoded === undefined ? entry('data') : decodeBytes(Buffer.from(encoded, 'base64'));
  if (value === undefined)
    throw new Failure(
      Absence.Source,
      `${describeRef(ref)} has no key ${JSON.stringify(key)}. Add it, or give a defaultValue`,
    );
  return value;
}

/** A keystore must reach `b64enc` intact, so what is not text stays bytes. */
function decodeBytes(bytes: Buffer): string | Buffer {
  return isUtf8(bytes) ? bytes.toString() : bytes;
}

async function readField(ref: FieldRef, reader: Reader, matched: Set<string>, confidential: boolean): Promise<unknown> {
  const { apiVersion, kind, name, namespace, jsonPath } = ref;
  const subject = name ? describeRef({ kind, namespace, name }) : `the list of ${kind}`;
  const data = name
    ? await reader.get({ apiVersion, kind, namespace, name })
    : { apiVersion, kind: `${kind}List`, items: await listItems(ref, reader, matched) };
  if (!data) throw new Failure(Absence.Source, `${subject} not found. Create it, or give a defaultValue`);
  let path, matches;
  try {
    path = compileJsonPath(`{${jsonPath}}`);
    matches = path.find(data, { allowMissing: true });
  } catch (error) {
    const cause = path && confidential ? 'it does not fit the object' : messageOf(error);
    throw new Failure(path ? Absence.Match : Reason.InvalidObject, `jsonPath ${jsonPath} on ${subject}: ${cause}`);
  }
  if (matches.length === 0) throw new Failure(Absence.Match, `jsonPath ${jsonPath} matches nothing in ${subject}`);
  const [only] = matches;
  const standsAlone = matches.length === 1 && (name || (Array.isArray(only) && !path.isListQuery));
  return standsAlone ? only : matches;
}

async function listItems(ref: FieldRef, reader: Reader, matched: Set<string>): Promise<readonly KubeObject[]> {
  if (!ref.namespaceSelector) return reader.list(ref, { namespace: ref.namespace });
  if (!(await reader.resolve(ref)).namespaced) {
    throw new Failure(Reason.InvalidObject, `${ref.kind} is cluster-scoped, so it takes no namespaceSelector`);
  }
  const names = await namespacesMatching(ref.namespaceSelector, reader);
  for (const name of names) matched.add(name);
  const listEach = async (cache?: 'kind') =>
    (await Promise.all(names.map((namespace) => reader.list(ref, { namespace, cache })))).flat();
  if (names.length <= WATCHES_PER_LIST || ref.kind === 'Secret') return listEach();
  return listEach('kind').catch((error: unknown) => {
    if (error instanceof Failure && error.reason === Reason.Forbidden) return listEach();
    throw error;
  });
}

async function namespacesMatching(selector: LabelSelector, reader: Reader): Promise<string[]> {
  const namespaces = await reader.list(NAMESPACE, { selector, wake: 'spec' });
  const names = namespaces.flatMap(({ metadata }) => (metadata.deletionTimestamp ? [] : metadata.name));
  if (names.length === 0) throw new Failure(Absence.Namespaces, 'namespaceSelector matches no namespace');
  return names;
}
