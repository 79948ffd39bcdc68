import { Failure } from '../../engine/failure.ts';
import type { Reader } from '../../engine/reader.ts';
import { describeRef, type ObjectRef } from '../../kube/objects.ts';
import { contextType } from './context.ts';
import type { ManagedResource } from './schema.ts';

type Entry = NonNullable<NonNullable<NonNullable<ManagedResource['spec']>['template']>['data']>[number];
type Typed = Parameters<typeof contextType>[0][number];

const NO_DATA: Entry[] = [];
/** Every namespace renders with the same descriptor, and the renderer compiles each one that it sees. */
const types = new WeakMap<Entry[], unknown>();

/** The values under `.Data`, and the Go types of the whole context. */
export async function readData(entries: Entry[] | undefined, reader: Reader) {
  entries ??= NO_DATA;
  const values = new Map<string, unknown>();
  const typed = new Map<string, Typed>();
  let confidential = false;
  for (const entry of entries) {
    const { name = '' } = entry;
    const type = typeOf(entry);
    const ref = refOf(entry);
    const object = await reader.get(ref, { wake: entry.watch ? 'any' : 'never' }).catch((error: Failure) => {
      throw new Failure(error.reason, `data ${name}: ${error.message}`, { retry: error.retry });
    });
    if (!object && type !== 'KubernetesResource')
      throw new Failure('ReconcileError', `data ${name}: ${describeRef(ref)} not found`);
    values.set(name, type === 'KubernetesResource' ? (object ?? null) : (object?.data ?? {}));
    typed.set(name, { name, type });
    confidential ||= ref.kind === 'Secret';
  }
  if (!types.has(entries)) types.set(entries, contextType([...typed.values()]));
  return { values: Object.fromEntries(values), type: types.get(entries), confidential };
}

export function typeOf({ type }: Entry): Typed['type'] {
  if (type === 'Secret' || type === 'ConfigMap' || type === 'KubernetesResource') return type;
  throw new Failure('ReconcileError', `unsupported data type: ${type ?? ''}`);
}

export function refOf({ type = '', ref = {} }: Entry): ObjectRef {
  const { name = '', namespace, group, apiVersion = '', kind = '' } = ref;
  if (type !== 'KubernetesResource') return { apiVersion: 'v1', kind: type, namespace, name };
  return { apiVersion: group ? `${group}/${apiVersion}` : apiVersion, kind, namespace, name };
}
