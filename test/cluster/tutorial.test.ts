import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/sandbox/tenon.ts';
import { spawnSandbox } from '../support/sandbox-process.ts';

const page = readFileSync('docs/tutorial.md', 'utf8');
const linesOf = (language) =>
  [...page.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\n\`\`\``, 'gs'))].flatMap(([, block]) => block.split('\n'));

test("the tutorial's commands run on the sandbox, and print what it shows", async () => {
  const [start] = linesOf('console');
  const options = start.replace('npm start -- ', '').split(' ');
  const commands = linesOf('sh').map((line) => line.replace(/^(.*) # refused$/, 'if $1; then exit 1; fi'));
  const script = ['exec 2>&1', ...commands].join('\n');
  const sandbox = [process.execPath, packagePath('dist/cli/main.js'), 'sandbox', ...options];
  const { code, output } = await spawnSandbox([...sandbox, '--', 'bash', '-euo', 'pipefail', '-c', script]).exited;
  expect(code, output).toBe(0);

  let rest = output.replace(/ +/g, ' ');
  for (const line of linesOf('text')) {
    expect(rest).toContain(line);
    rest = rest.slice(rest.indexOf(line) + line.length);
  }
}, 180_000);
