import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findPrograms } from '../../src/sandbox/programs.ts';

const ALL = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kubectl', 'helm'];

function folder(names = [], { under = '', script = '' } = {}) {
  const root = mkdtempSync(join(tmpdir(), 'tenon-programs-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  mkdirSync(join(root, under), { recursive: true });
  for (const name of names) writeFileSync(join(root, under, name), `#!/bin/sh\n${script}`, { mode: 0o755 });
  return root;
}

test('prefers KUBEBUILDER_ASSETS, and takes the rest from PATH', async () => {
  const env = { KUBEBUILDER_ASSETS: folder(['etcd']), PATH: folder(ALL) };
  expect(await findPrograms({ env })).toMatchObject({
    etcd: join(env.KUBEBUILDER_ASSETS, 'etcd'),
    helm: join(env.PATH, 'helm'),
  });
});

test('takes a requested version from the cache, whatever is installed', async () => {
  const under = 'tenon/kubernetes-1.33/bin';
  const env = { TENON_KUBERNETES_VERSION: '1.33', PATH: folder(ALL), XDG_CACHE_HOME: folder(ALL, { under }) };
  expect((await findPrograms({ env }))['kube-apiserver']).toBe(join(env.XDG_CACHE_HOME, under, 'kube-apiserver'));
});

test('says what to install when nothing can be had', async () => {
  const env = { PATH: folder(['kubectl', 'helm']), XDG_CACHE_HOME: folder() };
  await expect(findPrograms({ env })).rejects.toThrow(
    /cannot find etcd, kube-apiserver, kube-controller-manager\..*install micromamba/,
  );
});

test('caches nothing from a failed download', async () => {
  const env = { PATH: folder(['conda'], { script: 'exit 1' }), XDG_CACHE_HOME: folder() };
  await expect(findPrograms({ env })).rejects.toThrow('could not install kubernetes-server=');
  expect(readdirSync(join(env.XDG_CACHE_HOME, 'tenon'))).toEqual([]);
});

test('refuses a version that is not one', async () => {
  await expect(findPrograms({ env: { TENON_KUBERNETES_VERSION: 'latest' } })).rejects.toThrow('such as 1.33');
});
