// Records Go's answer to each template in test/gotemplate/vectors, or in the files given as arguments.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { askGo } from './client.mjs';

const directory = fileURLToPath(new URL('../gotemplate/vectors/', import.meta.url));
const files = process.argv.length > 2 ? process.argv.slice(2) : readdirSync(directory).map((name) => directory + name);

for (const file of files) {
  const vectors = readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const answers = askGo(vectors.map((vector) => ({ op: 'template', ...vector })));
  const lines = vectors.map((vector, index) =>
    JSON.stringify({ ...vector, output: undefined, error: undefined, ...answers[index] }),
  );
  writeFileSync(file, `${lines.join('\n')}\n`);
  console.log(`${file}: ${lines.length} vectors`);
}
