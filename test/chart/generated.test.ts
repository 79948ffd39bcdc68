// `npm run generate` runs this file with --update, which rewrites the chart's files from the schemas.
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { TENANT_RULES } from '../../src/apis/onboarding/grant.ts';
import { toPolicySpec } from '../../src/kube/crd-policy.ts';
import { toCrd } from '../../src/kube/crd.ts';

const definitions = Object.values(
  import.meta.glob('../../src/apis/*/schema.ts', { eager: true, import: 'crds' }),
).flat();

test.each([
  ['crds', toCrd],
  ['policies', toPolicySpec],
])('chart/files/%s is what `npm run generate` writes', async (folder, convert) => {
  const files = definitions
    .map((definition) => ({ name: `${definition.plural}.${definition.group}.json`, content: convert(definition) }))
    .filter(({ content }) => content);
  for (const { name, content } of files) {
    await expect(`${JSON.stringify(content, null, 2)}\n`).toMatchFileSnapshot(`../../chart/files/${folder}/${name}`);
  }
  const leftovers = readdirSync(`chart/files/${folder}`).filter((name) => !files.some((file) => file.name === name));
  expect(leftovers).toEqual([]);
});

test("the chart has the OpenBao controller's rules as `npm run generate` writes them", async () => {
  await expect(`${JSON.stringify(TENANT_RULES, null, 2)}\n`).toMatchFileSnapshot(
    '../../chart/files/openbao-tenant-rules.json',
  );
});

/** The paths beneath which `managedFields` would grow with the data. */
function granular(node, path) {
  if (node['x-kubernetes-map-type'] === 'atomic') return [];
  if (node.additionalProperties || ['map', 'set'].includes(node['x-kubernetes-list-type'])) return [path];
  return Object.entries(node.properties ?? {}).flatMap(([name, field]) => granular(field, `${path}.${name}`));
}

test.each(definitions)("a large status does not swell a $kind's managedFields", (definition) => {
  const { status } = toCrd(definition).spec.versions[0].schema.openAPIV3Schema.properties;
  expect(granular(status, 'status')).toEqual(['status.conditions']);
});
