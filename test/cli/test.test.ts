import { spawn } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { configMap, folderWith, MAIN, managed, namespace, tenon } from './run.ts';

const objects = (value) =>
  [namespace('a', { m: 'yes' }), managed('m', configMap('c', `{v: ${value}}`))]
    .map((object) => JSON.stringify(object))
    .join('\n');
const project = (cases) =>
  folderWith({ 'objects.json': objects('one'), 'a.test.yaml': `files: [objects.json]\ncases:\n${cases}` });

test('every example has cases, and they pass', async () => {
  const { status, stdout } = await tenon(['test', 'examples']);
  for (const name of readdirSync('examples')) expect(stdout).toContain(`examples/${name}/`);
  expect([status, stdout]).toEqual([0, expect.stringContaining(' 0 failed')]);
});

test('each kind of expectation fails at its line, also in the JUnit report', async () => {
  const cwd = project(`- name: wrong <&>
  expect:
    objects:
    - {kind: ConfigMap, data: {v: two, w: null}}
    - {kind: ConfigMap, metadata: {name: d}}
    absent: [{kind: ConfigMap}]
    errors: [{message: boom}]
- name: right
`);
  const { status, stdout } = await tenon(['test', '--junit', 'out/report.xml'], { cwd });
  expect(status).toBe(1);
  expect(stdout.match(/(?<=error: |--> ).*/g)).toMatchInlineSnapshot(`
    [
      "expected an error with "boom", and there is none",
      "a.test.yaml:9:14",
      "ConfigMap a/c: data.v is "one", and should be "two"",
      "a.test.yaml:6:32",
      "ConfigMap d does not exist",
      "a.test.yaml:7:7",
      "ConfigMap a/c should not exist",
      "a.test.yaml:8:14",
    ]
  `);
  expect(readFileSync(`${cwd}/out/report.xml`, 'utf8')).toMatch(
    /tests="2" failures="1"[^]*name="wrong &#60;&#38;&#62;".*<failure/,
  );
  expect((await tenon(['test', '-t', 'right'], { cwd })).status).toBe(0);
});

test('a snapshot is written only by --update, and a change shows as a diff', async () => {
  const cwd = project('- {name: all, snapshot: true}');
  expect((await tenon(['test'], { cwd })).stdout).toContain('no snapshot yet');
  expect((await tenon(['test', '--update'], { cwd })).status).toBe(0);
  expect((await tenon(['test'], { cwd })).status).toBe(0);
  writeFileSync(`${cwd}/objects.json`, objects('two'));
  expect(await tenon(['test'], { cwd })).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/- {2}v: one\n *\+ {2}v: two/),
  });
});

test('a mistyped key, or no case at all, is not a pass', async () => {
  const typo = await tenon(['test'], { cwd: project('- {name: a, expect: {abesnt: []}}') });
  expect(typo).toMatchObject({ status: 2, stdout: expect.stringContaining('Did you mean "absent"?') });
  expect((await tenon(['test'], { cwd: folderWith({}) })).status).toBe(2);
});

test('--watch runs again when an input changes', async () => {
  const cwd = project('- {name: a, expect: {objects: [{kind: ConfigMap, data: {v: two}}]}}');
  const child = spawn(process.execPath, [MAIN, 'test', '--watch'], { cwd });
  onTestFinished(() => void child.kill());
  let seen = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (seen += text));
  await vi.waitFor(() => expect(seen).toMatch(/1 failed[^]*watching/), 20_000);
  writeFileSync(`${cwd}/objects.json`, objects('two'));
  await vi.waitFor(() => expect(seen).toContain('1 passed'), 20_000);
});
