// `npm run generate` runs this file with --update, which rewrites schemas/.
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { TEST_FILE_SCHEMA } from '../../src/cli/test-file.ts';
import { toEditorSchema } from '../../src/kube/editor-schema.ts';

const definitions = Object.values(
  import.meta.glob('../../src/apis/*/schema.ts', { eager: true, import: 'crds' }),
).flat();

test('schemas/ is what `npm run generate` writes', async () => {
  const files = new Map(definitions.map((kind) => [`${kind.kind.toLowerCase()}.json`, toEditorSchema(kind)]));
  files.set('test-file.json', { $schema: 'http://json-schema.org/draft-07/schema#', ...TEST_FILE_SCHEMA });
  for (const [name, schema] of files) {
    await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot(`../../schemas/${name}`);
  }
  expect(readdirSync('schemas').filter((name) => !files.has(name))).toEqual([]);
});
