import { existsSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startControlPlane } from '../../../src/sandbox/control-plane.ts';

let plane;
beforeAll(async () => {
  plane = await startControlPlane({ auditNamespace: 'default' });
});
afterAll(() => plane?.stop());

test('serves RBAC with aggregated roles to an administrator outside system:masters', async () => {
  expect(await plane.kubectl(['auth', 'whoami'])).not.toContain('system:masters');
  expect(await plane.kubectl(['get', 'clusterrole', 'edit', '-o', 'json'])).toContain('configmaps');
});

test("audits a ServiceAccount's requests", async () => {
  await plane.kubectl(['create', 'serviceaccount', 'robot']);
  const token = (await plane.kubectl(['create', 'token', 'robot'])).trim();
  const asRobot = `--kubeconfig=${plane.writeKubeconfig('robot', token)}`;
  await expect(plane.kubectl([asRobot, 'get', 'secrets'])).rejects.toThrow('forbidden');
  await expect.poll(() => readFileSync(plane.auditLog, 'utf8')).toContain('"resource":"secrets"');
});

test('keeps its address, certificate and data when etcd and the API server are killed', async () => {
  await plane.kubectl(['create', 'configmap', 'kept']);
  await plane.apiServer.kill();
  await plane.etcd.restart();
  await plane.apiServer.start();
  expect(await plane.kubectl(['get', 'configmap', 'kept', '-o', 'name'])).toBe('configmap/kept\n');
});

test('leaves no process or file when stopped', async () => {
  const pids = [plane.etcd.pid, plane.apiServer.pid, plane.controllerManager.pid];
  await plane.stop();
  for (const pid of pids) expect(() => process.kill(pid, 0)).toThrow('ESRCH');
  expect(existsSync(plane.workspace.directory)).toBe(false);
});

test('says why the API server did not start', async () => {
  await expect(startControlPlane({ apiServerFlags: { nonsense: 'true' } })).rejects.toThrow('unknown flag: --nonsense');
});
