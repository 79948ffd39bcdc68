import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/sandbox/tenon.ts';
import { spawnSandbox } from '../support/sandbox-process.ts';
import { emptyFolder, env, run } from './outside.ts';

const RENDERED = /payments +ResourceQuota +budget +50/;

const CONSUMER = `
import { parseManifests } from 'tenon-operator';
import { compile } from 'tenon-operator/gotemplate';

const template = compile('kind: {{ .kind | title }}', { name: 'a', functions: 'sprig', missingKey: 'error' });
const text: string = template.render({ kind: 'secret' });
console.log(parseManifests(text)[0]?.kind);

// @ts-expect-error Only real types refuse this.
export const wrong = () => compile('', { functions: 'jinja' });
`;

async function tarball() {
  const folder = emptyFolder();
  const [{ filename }] = JSON.parse(await run(packagePath(), 'npm', 'pack', '--json', `--pack-destination=${folder}`));
  return join(folder, filename);
}

// Git gives what is committed, and not the working tree.
const gitUrl = () => `git+${pathToFileURL(packagePath()).href}`;

test.each([
  ['npm pack', tarball],
  ['a git URL', gitUrl],
])('installed from %s, the sandbox runs and the library imports with types', async (_, source) => {
  const project = emptyFolder();
  writeFileSync(join(project, 'package.json'), '{"type": "module"}');
  await run(project, 'npm', 'install', '--no-audit', '--no-fund', await source());

  writeFileSync(join(project, 'consumer.ts'), CONSUMER);
  const tsc = packagePath('node_modules/typescript/bin/tsc');
  await run(project, process.execPath, tsc, '--strict', '--module', 'nodenext', '--target', 'es2023', 'consumer.ts');
  expect(await run(project, process.execPath, 'consumer.js')).toBe('Secret\n');

  expect(await run(project, 'node_modules/.bin/tenon', 'sandbox', '--once')).toMatch(RENDERED);
});

test('npm start does its own set-up in a fresh clone, and stops on a signal', async () => {
  const clone = emptyFolder();
  await run(clone, 'git', 'clone', '--quiet', packagePath(), '.');
  const { child, ready, exited } = spawnSandbox(['npm', 'start'], { cwd: clone, env });
  await ready();
  child.kill('SIGTERM');
  expect((await exited).output).toMatch(RENDERED);
  expect(await run(clone, 'git', 'status', '--porcelain')).toBe('');
});
