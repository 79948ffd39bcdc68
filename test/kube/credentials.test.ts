import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { loadCredentials } from '../../src/kube/credentials.ts';

let directory: string;
beforeEach(() => void (directory = mkdtempSync(join(tmpdir(), 'tenon-credentials-'))));
afterEach(() => {
  vi.useRealTimers();
  rmSync(directory, { recursive: true });
});

function write(name: string, content: string | object) {
  const path = join(directory, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content), { mode: 0o700 });
  return path;
}

const config = (user: object, cluster = {}) => ({
  'current-context': 'main',
  contexts: [{ name: 'main', context: { cluster: 'main', user: 'main' } }],
  clusters: [{ name: 'main', cluster: { server: 'https://localhost', ...cluster } }],
  users: [{ name: 'main', user }],
});
const load = (user: object, cluster?: object) =>
  loadCredentials({ kubeconfig: write('config', config(user, cluster)), env: {} });

describe('kubeconfig', () => {
  it('merges a list: the first entry wins, and paths start from their own file', async () => {
    write('second/token', 'from-file\n');
    const paths = [
      join(directory, 'missing'),
      write('empty', ''),
      write(
        'first',
        '\ufeffcontexts:\r\n- name: main # mine\r\n  context: {cluster: main, user: main, namespace: team}\r\n',
      ),
      write('second/config', config({ tokenFile: 'token' })),
    ];
    const credentials = await loadCredentials({ env: { KUBECONFIG: paths.join(delimiter) } });
    expect([credentials.namespace, credentials.identity.fresh?.authorization]).toEqual(['team', 'Bearer from-file']);
  });

  it('falls back to the home directory', async () => {
    write('.kube/config', config({ token: 'home', as: 'jane', 'as-groups': ['ops'] }));
    expect(await loadCredentials({ env: { HOME: directory } })).toMatchObject({
      namespace: 'default',
      impersonation: { 'impersonate-user': 'jane', 'impersonate-group': ['ops'] },
    });
  });

  it('sends no secret to a plain HTTP server', async () => {
    expect((await load({ token: 'secret' }, { server: 'http://localhost' })).identity.fresh).toEqual({
      expiresAt: Infinity,
    });
  });

  it.each([
    [{}, { server: '' }, 'has no server'],
    [{}, { 'certificate-authority': 'nowhere' }, 'cannot read the certificate-authority'],
    [{}, { 'certificate-authority-data': 'YQ==', 'insecure-skip-tls-verify': true }, 'remove one'],
    [{ 'client-certificate-data': 'YQ==' }, {}, 'no client-key'],
    [{ 'auth-provider': { name: 'oidc' } }, {}, 'change to an exec plugin'],
    [{ token: 'two\nlines' }, {}, 'line break'],
  ])('refuses the user %j on the cluster %j', async (user, cluster, message) => {
    await expect(load(user, cluster)).rejects.toThrow(message);
  });

  it('names what is missing', async () => {
    const kubeconfig = write('config', config({}));
    await expect(loadCredentials({ kubeconfig, context: 'other', env: {} })).rejects.toThrow(
      'no context named "other"',
    );
    await expect(loadCredentials({ env: { HOME: directory } })).rejects.toThrow('there is no kubeconfig at');
  });

  it('does not quote a broken file', async () => {
    const kubeconfig = write('config', 'token: secret\n  broken: [');
    await expect(loadCredentials({ kubeconfig, env: {} })).rejects.toThrow(/^cannot read the kubeconfig(?!.*secret)/s);
  });
});

it("uses a pod's ServiceAccount, and reads its token again each minute", async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  for (const name of ['token', 'ca.crt', 'namespace']) write(name, name);
  const env = { KUBERNETES_SERVICE_HOST: '::1', KUBERNETES_SERVICE_PORT: '6443' };
  const { server, ca, namespace, identity } = await loadCredentials({ env, serviceAccountDirectory: directory });
  expect([server.origin, ca, namespace]).toEqual(['https://[::1]:6443', 'ca.crt', 'namespace']);
  write('token', 'rotated');
  expect(identity.fresh?.authorization).toBe('Bearer token');
  vi.advanceTimersByTime(61_000);
  expect((identity.fresh ?? (await identity.load())).authorization).toBe('Bearer rotated');
});

describe('exec plugins', () => {
  const plugin = (script: string, fields = {}) => {
    write('bin/plugin', `#!${process.execPath}\n${script}`);
    const apiVersion = 'client.authentication.k8s.io/v1';
    return load({ exec: { apiVersion, command: './bin/plugin', interactiveMode: 'Never', ...fields } });
  };

  it('get their arguments, environment and cluster, and say when they expire', async () => {
    const script = `const { spec } = JSON.parse(process.env.KUBERNETES_EXEC_INFO);
      const token = [process.argv[2], process.env.REGION, spec.cluster.server].join();
      console.log(JSON.stringify({ status: { token, expirationTimestamp: '2999-01-01T00:00:00Z' } }));`;
    const fields = { args: ['$a b'], env: [{ name: 'REGION', value: 'north' }], provideClusterInfo: true };
    expect((await plugin(script, fields)).identity.fresh).toMatchObject({
      authorization: 'Bearer $a b,north,https://localhost',
      expiresAt: Date.UTC(2999, 0),
    });
  });

  it('run once for many refusals of one token', async () => {
    const { identity } = await plugin('console.log(JSON.stringify({ status: { token: `${process.pid}` } }))');
    const refused = identity.fresh!;
    expect(await identity.replace(refused)).toBe(true);
    const replacement = identity.fresh;
    expect(await identity.replace(refused)).toBe(true);
    expect(identity.fresh).toBe(replacement);
  });

  it.each([
    ['process.exit(3)', {}, 'exited with 3'],
    ['console.log("secret")', {}, 'did not print an ExecCredential'],
    ['console.log("{}")', {}, 'neither a token nor a certificate'],
    ['', { command: './absent', installHint: 'Ask ops.' }, 'is not installed. Ask ops.'],
  ])('explain the failure of %j %j', async (script, fields, message) => {
    await expect(plugin(script, fields)).rejects.toThrow(message);
  });
});
