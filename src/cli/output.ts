import { once } from 'node:events';
import { formatManifests, formatYaml } from '../kube/format-manifests.ts';
import { stringifyJson } from '../kube/json.ts';
import { groupOf, type KubeObject } from '../kube/objects.ts';

export type DataFormat = 'yaml' | 'json';

const OBJECTS_PER_WRITE = 500;

export async function print(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, 'drain');
}

export function formatData(value: unknown, format: DataFormat): string {
  return format === 'yaml' ? formatYaml(value) : `${stringifyJson(value, 2)}\n`;
}

/** As `kubectl get` does, but YAML is a stream and not a List. */
export async function printObjects(objects: readonly KubeObject[], format: DataFormat | 'name'): Promise<void> {
  if (format === 'json') return print(formatData({ apiVersion: 'v1', kind: 'List', items: objects }, format));
  if (format === 'name') return print(objects.map(nameLine).join(''));
  for (let start = 0; start < objects.length; start += OBJECTS_PER_WRITE) {
    await print(`${start > 0 ? '---\n' : ''}${formatManifests(objects.slice(start, start + OBJECTS_PER_WRITE))}`);
  }
}

function nameLine({ apiVersion, kind, metadata: { name, namespace } }: KubeObject): string {
  const type = [kind.toLowerCase(), groupOf(apiVersion)].filter(Boolean).join('.');
  return `${type}/${name}${namespace ? ` -n ${namespace}` : ''}\n`;
}
