import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { findExecutable, searchPath } from '../../../src/engine/helm/executables.ts';
import { packagePath } from '../../../src/sandbox/tenon.ts';
import { eventually } from '../../support/api.ts';
import { spawnSandbox } from '../../support/sandbox-process.ts';

const run = promisify(execFile);

beforeEach(({ skip }) => skip(!findExecutable('ps', searchPath(process.env)), 'needs ps on PATH'));

/** Starts `tenon sandbox` with a temporary folder of its own, and a kubeconfig of the user's that nothing can parse. */
function sandbox(...args) {
  const folder = mkdtempSync(join(tmpdir(), 'tenon-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const ownKubeconfig = join(folder, 'own');
  writeFileSync(ownKubeconfig, '{ mine');
  const env = { ...process.env, TMPDIR: folder, KUBECONFIG: ownKubeconfig };
  const started = spawnSandbox([process.execPath, packagePath('dist/cli/main.js'), 'sandbox', ...args], { env });

  // The servers are named by their files in that folder, and the operator by its parent.
  const processes = async () =>
    (await run('ps', ['-Aww', '-o', 'pid=,ppid=,args='])).stdout
      .split('\n')
      .filter((line) => line.includes(folder) || line.trim().split(/\s+/)[1] === String(started.child.pid));
  async function expectNothingLeft() {
    expect(await processes()).toEqual([]);
    expect(readdirSync(folder)).toEqual(['own']);
    expect(readFileSync(ownKubeconfig, 'utf8')).toBe('{ mine');
  }
  return { ...started, folder, processes, expectNothingLeft };
}

test('shows the example, its suggestions work, and kill -9 leaves nothing', async () => {
  const { child, ready, output, folder, processes, expectNothingLeft } = sandbox();
  expect(existsSync(await ready())).toBe(true);
  expect(output()).toMatch(/payments +ResourceQuota +budget +50/);
  expect(output()).toMatch(/search +ConfigMap +team-info .*search@example.com/);

  const [setUp, ...suggestions] = output().match(/^ {2}(export|kubectl) .*/gm);
  const env = { PATH: process.env.PATH, KUBE_EDITOR: 'true', KUBECACHEDIR: join(folder, 'cache') };
  const typed = async (line) => (await run('sh', ['-c', `${setUp}; ${line}`], { env })).stdout;
  for (const suggestion of suggestions) await eventually(() => typed(suggestion));
  await eventually(async () => expect(await typed('kubectl -n payments get resourcequota')).toContain('0/10'));
  rmSync(env.KUBECACHEDIR, { recursive: true });

  const operatorPid = Number.parseInt((await processes()).find((line) => line.includes('main.js run')));
  child.kill('SIGKILL');
  await eventually(expectNothingLeft);
  await eventually(() => expect(() => process.kill(operatorPid, 0)).toThrow('ESRCH'));
});

test('runs a command against a release of another name, and returns its status', async () => {
  const script = 'kubectl -n ops get serviceaccount -o name; kubectl get templates -A; exit 7';
  const { exited, expectNothingLeft } = sandbox(
    ...['--no-example', '--namespace=ops', '--release=mto', '--', 'sh', '-c', script],
  );
  const { code, output } = await exited;
  expect(output).toContain('serviceaccount/mto-template-operator-v2');
  expect(output).toContain('No resources found');
  expect(code).toBe(7);
  await expectNothingLeft();
});

test('stops cleanly when interrupted while starting', async () => {
  const { child, printed, exited, expectNothingLeft } = sandbox();
  await printed(/Starting etcd/);
  child.kill('SIGINT');
  expect((await exited).code).toBe(130);
  await expectNothingLeft();
});

test('names a bad value without a stack trace', async () => {
  const { exited, expectNothingLeft } = sandbox('--set=replicas=many');
  const { code, output } = await exited;
  expect(output).toContain('replicas');
  expect(output).not.toMatch(/^ +at .*\.js:/m);
  expect(code).not.toBe(0);
  await expectNothingLeft();
});
