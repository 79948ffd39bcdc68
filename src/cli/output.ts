import { createFormatter, formatYaml } from '../kube/format-manifests.ts';
import { stringifyJson } from '../kube/json.ts';
import { groupOf, type KubeObject } from '../kube/objects.ts';
import { print } from './print.ts';

export type DataFormat = 'yaml' | 'json';

const CHARACTERS_PER_WRITE = 60_000;

export function formatData(value: unknown, format: DataFormat): string {
  return format === 'yaml' ? formatYaml(value) : `${stringifyJson(value, 2)}\n`;
}

/** As `kubectl get` does, but YAML is a stream and not a List. */
export async function printObjects(objects: Iterable<KubeObject>, format: DataFormat | 'name'): Promise<void> {
  if (format === 'json') return print(formatData({ apiVersion: 'v1', kind: 'List', items: [...objects] }, format));
  if (format === 'name') return print(Array.from(objects, nameLine).join(''));
  const formatObject = createFormatter();
  let [pending, separator] = ['', ''];
  for (const object of objects) {
    pending += separator + formatObject(object);
    separator = '---\n';
    if (pending.length < CHARACTERS_PER_WRITE) continue;
    await print(pending);
    pending = '';
  }
  await print(pending);
}

function nameLine({ apiVersion, kind, metadata: { name, namespace } }: KubeObject): string {
  const type = [kind.toLowerCase(), groupOf(apiVersion)].filter(Boolean).join('.');
  return `${type}/${name}${namespace ? ` -n ${namespace}` : ''}\n`;
}
