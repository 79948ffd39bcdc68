import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { createChartRenderer } from '../../../src/engine/helm/charts.ts';
import { freeAddress } from '../../../src/sandbox/loopback.ts';
import { findPrograms } from '../../../src/sandbox/programs.ts';
import { registryProgram, startChartRepository, startRegistry } from '../../support/chart-servers.ts';

const login = { username: 'robot', password: 's3cret: "with" $ymbols' };
const configMap = (name, data) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n  ${data}\n`;
const hook = (event) =>
  configMap(event, 'a: b').replace('metadata:', `metadata:\n  annotations: {helm.sh/hook: ${event}}`);

const app = {
  name: 'app',
  files: {
    'values.yaml': 'greeting: hello\nkept: default\ncode: ""\n',
    'crds/widgets.yaml': 'apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: w}\n',
    'templates/hook.yaml': hook('pre-install'),
    'templates/tests/test.yaml': hook('test'),
    'templates/NOTES.txt': 'Thank you',
    'templates/app.yaml': configMap(
      '{{ .Release.Name }}',
      [
        'greeting: {{ .Values.greeting | toJson }}',
        'kept: {{ .Values.kept }}',
        'namespace: {{ .Release.Namespace }}',
        'result: {{ tpl .Values.code . | quote }}',
      ].join('\n  '),
    ),
    'templates/extra.yaml': '{{ .Values.extra }}',
  },
};

let helm, open, closed, repository;
beforeAll(async () => {
  helm = (await findPrograms()).helm;
  [open, closed] = await Promise.all([startChartRepository(), startChartRepository({ login })]);
  [repository] = await Promise.all([open.publish(app), closed.publish(app)]);
}, 600_000);
afterAll(() => Promise.all([open?.stop(), closed?.stop()]));

function renderer(options = {}) {
  const { renderChart, close } = createChartRenderer({
    capabilities: async () => ({ kubeVersion: 'v1.33.7', apiVersions: ['example.com/v1', 'example.com/v1/Widget'] }),
    env: { PATH: dirname(helm) },
    ...options,
  });
  onTestFinished(close);
  const defaults = {
    repository,
    helmVersion: 'v4',
    releaseName: 'web',
    namespace: 'team-a',
    values: {},
    trusted: true,
  };
  return Object.assign((request = {}) => renderChart({ ...defaults, ...request }), { close });
}

const dataOf = ({ objects }) => objects.find((object) => object.metadata.name === 'web').data;
const failureOf = (promise) => promise.then(expect.unreachable, (error) => error);

/** A folder of scripts that record each call, then run the real helm. */
function recordingHelm(names = ['helm']) {
  const PATH = mkdtempSync(join(tmpdir(), 'tenon-recorder-'));
  onTestFinished(() => rmSync(PATH, { recursive: true }));
  for (const name of names) {
    const script = `#!/bin/sh\necho "${name} $*" >>${PATH}/calls; export -p >>${PATH}/env; exec '${helm}' "$@"`;
    writeFileSync(join(PATH, name), script, { mode: 0o755 });
  }
  const read = (name) => (existsSync(join(PATH, name)) ? readFileSync(join(PATH, name), 'utf8') : '');
  return { PATH, calls: () => read('calls').split('\n').slice(0, -1), environment: () => read('env') };
}

async function silentRepository() {
  const server = createServer((socket) => socket.on('error', () => {}));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { server, repository: { ...repository, url: `http://127.0.0.1:${server.address().port}` } };
}

describe('rendering', () => {
  test("merges values over the chart's, keeps CRDs, and drops hooks and tests", async () => {
    const greeting = 'a,b=c\n--set: "{{ x }}" é😀\u2028';
    const rendered = await renderer()({ values: { greeting } });
    expect(rendered.objects.map(({ kind }) => kind)).toEqual(['CustomResourceDefinition', 'ConfigMap']);
    expect(dataOf(rendered)).toEqual({ greeting, kept: 'default', namespace: 'team-a', result: '' });
    expect(rendered.volatile).toBeUndefined();
  });

  test("sees the cluster's capabilities, but not its objects", async () => {
    const code = `{{ .Capabilities.KubeVersion.Minor }} {{ .Capabilities.APIVersions.Has "example.com/v1/Widget" }} {{ lookup "v1" "Secret" "" "" }}`;
    expect(dataOf(await renderer()({ values: { code } })).result).toBe('33 true map[]');
  });

  test('prefers the binary that helm.version names, and falls back on helm', async () => {
    const { PATH, calls } = recordingHelm(['helm', 'helm3']);
    const render = renderer({ env: { PATH } });
    await render({ helmVersion: 'v3' });
    expect(calls().at(-1)).toMatch(/^helm3 template/);
    await render({ helmVersion: 'v4' });
    expect(calls().at(-1)).toMatch(/^helm template/);
    await expect(renderer({ env: {} })()).rejects.toThrow('need helm4 or helm on PATH');
  });

  test('reports a failing chart with its position and message', async () => {
    const error = await failureOf(renderer()({ values: { code: '{{ fail "no database" }}' } }));
    expect(error.phase).toBe('render');
    expect(error.message).toMatch(/app\/templates\/app.yaml:\d+.*no database/);
  });

  test('reports output that is not an object', async () => {
    const error = await failureOf(renderer()({ values: { extra: 'apiVersion: v1\nkind: Secret' } }));
    expect(error).toMatchObject({ phase: 'decode', message: expect.stringContaining('metadata.name') });
  });

  test.each([
    ['a failure', { code: '{{ fail "hunter2" }}' }, 'app/templates/app.yaml:'],
    ['bad YAML', { extra: 'a: *hunter2' }, 'app/templates/extra.yaml'],
    ['a bad object', { extra: 'kind: hunter2' }, 'not a list of Kubernetes objects'],
  ])('hides values from a Secret in %s', async (_, values, expected) => {
    const { message } = await failureOf(renderer()({ values, confidential: true }));
    expect(message).toContain(expected);
    expect(message).not.toContain('hunter2');
  });
});

describe('random and time functions', () => {
  test('mark only the objects that use them, under a digest that only the inputs change', async () => {
    const files = { ...app.files, 'templates/random.yaml': configMap('password', 'a: {{ randAlpha 16 | quote }}') };
    const request = { repository: await open.publish({ name: 'random', files }) };
    const render = renderer();
    const { volatile } = await render(request);
    expect([...volatile.objects].map((object) => object.metadata.name)).toEqual(['password']);

    const upgraded = renderer({ capabilities: async () => ({ kubeVersion: 'v1.34.0', apiVersions: [] }) });
    expect((await upgraded(request)).volatile.digest).toBe(volatile.digest);
    expect((await render({ ...request, values: { kept: 'x' } })).volatile.digest).not.toBe(volatile.digest);
  });

  test('are noticed when they count whole seconds, and when they come from the values', async () => {
    expect((await renderer()({ values: { code: '{{ now | unixEpoch }}' } })).volatile.objects.size).toBe(1);
  });
});

describe('caches', () => {
  test('pull a chart once, and run Helm once for identical requests', async () => {
    const { PATH, calls } = recordingHelm();
    const render = renderer({ env: { PATH } });
    await Promise.all([render(), render(), render({ namespace: 'team-b' })]);
    await render();
    expect(calls().map((call) => call.split(' ')[1])).toEqual(['repo', 'pull', 'template', 'template']);
  });

  test('still serve what is too large to keep', async () => {
    const render = renderer({ cacheBytes: 100 });
    const [first, second] = await Promise.all([render(), render({ namespace: 'team-b' })]);
    expect([dataOf(first).namespace, dataOf(second).namespace]).toEqual(['team-a', 'team-b']);
    expect(await render()).not.toBe(first);
  });

  test('keep no failure, and pick up an overwritten version in time', async () => {
    const render = renderer({ archiveLifetimeMs: 1 });
    const request = { repository: { ...repository, name: 'late' } };
    const publish = (text) => open.publish({ name: 'late', files: { 'templates/a.yaml': configMap('web', text) } });
    await expect(render(request)).rejects.toThrow('does not list that chart and version');
    await publish('edition: first');
    expect(dataOf(await render(request)).edition).toBe('first');
    await publish('edition: second');
    expect(dataOf(await render(request)).edition).toBe('second');
  });
});

describe('credentials', () => {
  test("open a private repository, and no one else's request gains by them", async () => {
    const render = renderer();
    const request = { repository: { ...repository, url: closed.url } };
    expect(dataOf(await render({ ...request, credentials: login })).greeting).toBe('hello');
    await expect(render(request)).rejects.toThrow(/^failed to pull chart app 1.0.0 from http.*401/);
    await expect(render({ ...request, credentials: { ...login, password: 'wrong' } })).rejects.toThrow('401');
    await expect(render({ ...request, credentials: { user: 'robot' } })).rejects.toThrow('username and password');
  });

  test("stay off the command line with the values, and Helm gets none of the operator's environment", async () => {
    const { PATH, calls, environment } = recordingHelm();
    const env = { PATH, OPERATOR_TOKEN: 'x', HELM_PLUGINS: '/plugins', NO_PROXY: 'internal.example' };
    const credentials = { username: login.username, token: login.password };
    await renderer({ env })({ repository: { ...repository, url: closed.url }, credentials, values: { a: 'hunter2' } });
    expect(calls().join() + environment()).not.toMatch(/robot|s3cret|hunter2|OPERATOR_TOKEN|HELM_PLUGINS/);
    expect(environment()).toContain('internal.example');
  });

  test.skipIf(!registryProgram)('open an OCI registry (needs docker-registry)', async () => {
    const registry = await startRegistry({ login });
    onTestFinished(registry.stop);
    const chart = await registry.publish({ ...app, version: '1.0.0+build.5' });
    const render = renderer();
    const pull = (credentials, changes) => render({ repository: { ...chart, ...changes }, credentials });
    const withHelper = JSON.stringify({ ...JSON.parse(registry.dockerConfig), credsStore: 'absent' });
    const withPair = JSON.stringify({ auths: { [registry.host]: login } });

    expect(dataOf(await pull({ ...login, '.dockerconfigjson': 'the pair wins' })).greeting).toBe('hello');
    expect(dataOf(await pull({ '.dockerconfigjson': withHelper })).greeting).toBe('hello');
    expect(dataOf(await pull({ '.dockerconfigjson': withPair }, { url: `${chart.url}/` })).greeting).toBe('hello');
    await expect(pull(undefined)).rejects.toThrow(/failed to pull chart.*credential/);
    await expect(pull({ '.dockerconfigjson': '{hunter2' })).rejects.toThrow(/is not JSON with an "auths" object$/);
    await expect(pull(login, { version: '9.9.9' })).rejects.toThrow('not found');
  });
});

describe('bad input', () => {
  test.each([
    [{ url: 'file:///charts' }, 'repository.url'],
    [{ url: '--help' }, 'repository.url'],
    [{ url: 'oci://127.0.0.1/allowed/%2E%2e/other' }, 'repository.url'],
    [{ url: 'oci://robot:hunter2@127.0.0.1/charts' }, 'from oci://127.0.0.1/charts: an oci:// repository.url takes'],
    [{ name: '--help' }, 'repository.name'],
    [{ name: '../app' }, 'repository.name'],
    [{ version: '>=1.0.0' }, 'repository.version'],
  ])('%j is refused before Helm runs', async (changes, expected) => {
    const { PATH, calls } = recordingHelm();
    await expect(renderer({ env: { PATH } })({ repository: { ...repository, ...changes } })).rejects.toThrow(expected);
    expect(calls()).toEqual([]);
  });

  test('a release name that Helm would not take names the fix', async () => {
    const render = renderer();
    await expect(render({ releaseName: '--help' })).rejects.toThrow('change helm.releaseName');
    await expect(render({ releaseName: 'a'.repeat(54) })).rejects.toThrow('at most 53');
  });

  test('an unreachable repository is named, with the cause', async () => {
    const url = `http://${await freeAddress()}`;
    const error = await failureOf(renderer()({ repository: { ...repository, url } }));
    expect(error.phase).toBe('pull');
    expect(error.message).toMatch(new RegExp(`^failed to pull chart app 1.0.0 from ${url}: Get .*refused$`));
  });

  test('a damaged archive is an error', async () => {
    const damaged = await open.publish({ name: 'damaged', files: {} });
    writeFileSync(join(open.directory, 'damaged-1.0.0.tgz'), '<html>Sign in</html>');
    onTestFinished(() => rmSync(join(open.directory, 'damaged-1.0.0.tgz')));
    await expect(renderer()({ repository: damaged })).rejects.toThrow(/gzip|archive/);
  });
});

describe('limits', () => {
  test('end a pull that hangs', async () => {
    const silent = await silentRepository();
    await expect(renderer({ timeoutMs: 300 })({ repository: silent.repository })).rejects.toThrow('limit of 0.3 s');
  });

  test("keep a tenant's hanging pulls from delaying a trusted one, until close ends them", async () => {
    const silent = await silentRepository();
    const render = renderer({ concurrency: 1 });
    const hanging = ['a', 'b'].map((name) =>
      failureOf(render({ repository: { ...silent.repository, name }, trusted: false })),
    );
    await once(silent.server, 'connection');
    expect(dataOf(await render()).greeting).toBe('hello');
    render.close();
    for (const error of await Promise.all(hanging)) expect(error.message).toContain('was cancelled');
  });

  test('refuse a large archive and large output', async () => {
    await expect(renderer({ maxArchiveBytes: 100 })()).rejects.toThrow('archive is larger than');
    const values = { code: '{{ repeat 2000000 "x" }}' };
    await expect(renderer({ maxOutputBytes: 1 << 20 })({ values })).rejects.toThrow('more than the limit of 1 MiB');
  });

  test.runIf(process.platform === 'linux')('end a chart that takes too much memory', async () => {
    const values = { code: '{{ repeat 1000000000 "x" | len }}' };
    await expect(renderer({ maxMemoryBytes: 128 << 20 })({ values })).rejects.toThrow('more than 128 MiB of memory');
  });

  test.runIf(process.platform === 'linux')('count the memory of charts that run at once together', async () => {
    // Each holds 100 MB, well under the limit, and then spins.
    const code = '{{ $a := repeat 100000000 "x" }}{{ range 100000000000 }}{{ end }}{{ len $a }}';
    const render = renderer({ maxMemoryBytes: 200 << 20, timeoutMs: 20_000 });
    const failures = ['a', 'b'].map((releaseName) => failureOf(render({ releaseName, values: { code } })));
    expect((await Promise.race(failures)).message).toContain('200 MiB of memory, together with');
    render.close();
    expect((await Promise.all(failures)).map(({ message }) => message)).toContain('helm template was cancelled');
  });
});
