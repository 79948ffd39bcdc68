// `npm run generate` runs this file with --update, which rewrites schemas/.
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { toEditorSchema } from '../../src/kube/editor-schema.ts';

const definitions = Object.values(
  import.meta.glob('../../src/apis/*/schema.ts', { eager: true, import: 'crds' }),
).flat();

test('schemas/ is what `npm run generate` writes', async () => {
  const names = definitions.map(({ kind }) => `${kind.toLowerCase()}.json`);
  for (const [index, definition] of definitions.entries()) {
    const text = `${JSON.stringify(toEditorSchema(definition), null, 2)}\n`;
    await expect(text).toMatchFileSnapshot(`../../schemas/${names[index]}`);
  }
  expect(readdirSync('schemas').filter((name) => !names.includes(name))).toEqual([]);
});
