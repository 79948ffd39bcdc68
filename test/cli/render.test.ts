import { execFile, execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { extension, tenants, values } from '../../bench/cli/fleet.mjs';
import { parseManifests } from '../../src/kube/manifests.ts';
import { configMap, folderWith, instance, MAIN, managed, namespace, template, tenon } from './run.ts';

const render = (objects, ...args) => tenon(['render', '-o=name', ...args, '-'], { input: objects });
const TIERS = ['managed-resource', 'sample']
  .map((name) => readFileSync(`examples/quota-tiers/${name}.yaml`, 'utf8'))
  .join('---\n');

describe('inputs', () => {
  test.for([
    ['CRLF and a byte order mark', `\ufeff${TIERS.replaceAll('\n', '\r\n')}`],
    ['empty documents', `---\n# nothing\n---\n${TIERS}---\n`],
  ])('%s give the same objects', async ([, content]) => {
    const cwd = folderWith({ 'a.yaml': content });
    const { stdout } = await tenon(['render', '-f', 'a.yaml'], { cwd });
    expect(stdout).toBe(
      readFileSync(
        'examples/quota-tiers/tests/__snapshots__/quota-tiers/each-namespace-gets-the-quota-of-its-tier.yaml',
        'utf8',
      ),
    );
  });

  test.for([
    ['a: b\n c: d\n', 'invalid YAML', 'a.yaml:2:2'],
    ['apiVersion: v1\nkind: Namespace\nmetadata:\n  name: 12\n', 'must be a string', 'a.yaml:4:3'],
    ['apiVersion: v1\nkind: Configmap\nmetadata: {name: a}\n', 'no kind Configmap', 'a.yaml:2:1'],
    [TIERS.replace('namespaceSelector', 'namespaceSelecter'), 'Did you mean "namespaceSelector"?', 'a.yaml:7:3'],
    [
      'kind: List\nitems:\n- {apiVersion: v1, kind: Namespace, metadata: {name: a}}\n- {apiVersion: v1, kind: Namespace, metadata: {name: B}}',
      'lower-case',
      'a.yaml:4:48',
    ],
    [Buffer.from('a: \xe9', 'latin1'), 'not UTF-8', 'a.yaml'],
    [Buffer.from(`\ufeff${TIERS}`, 'utf16le'), 'not UTF-8 text; save it as UTF-8', 'a.yaml'],
    [Buffer.from(TIERS, 'utf16le'), 'save it as UTF-8', 'a.yaml:1'],
    ['', 'no objects were given', ''],
  ])('bad input %# is refused with its place', async ([content, message, place]) => {
    const { status, stdout, stderr } = await tenon(['render', 'a.yaml'], { cwd: folderWith({ 'a.yaml': content }) });
    expect([status, stdout]).toEqual([2, '']);
    expect(stderr).toContain(message);
    expect(stderr).toContain(place);
  });
});

test('a small render loads neither crypto nor streams, each of which takes a tenth of its time', async () => {
  const cwd = folderWith({
    'loaded.cjs': "process.on('exit', () => require('fs').writeSync(2, process.moduleLoadList.join('\\n')));",
    'small.yaml': `${extension}---\n${tenants(2, 2)}`,
  });
  const { status, stderr } = await tenon(['render', 'small.yaml'], {
    cwd,
    env: { NODE_OPTIONS: '-r ./loaded.cjs' },
  });
  expect(status).toBe(0);
  expect(stderr).toMatch(/^NativeModule vm$/m);
  expect(stderr).not.toMatch(/^NativeModule (crypto|stream)$/m);
});

test('standard input that does not block, and arrives in parts, is read whole', async () => {
  // Opening the stream makes the descriptor non-blocking.
  const cwd = folderWith({ 'open.cjs': 'process.stdin' });
  const running = promisify(execFile)(process.execPath, ['-r', './open.cjs', MAIN, 'render', '-o=name', '-'], { cwd });
  running.child.stdin.write(TIERS.slice(0, 200));
  setTimeout(() => running.child.stdin.end(TIERS.slice(200)), 500);
  expect((await running).stdout).toBe('resourcequota/tier -n reports\nresourcequota/tier -n warehouse\n');
});

test("a template's error shows the user's line, a caret and the nearest function", async () => {
  const cwd = folderWith({ 'a.yaml': TIERS.replace('quote $tier.cpu', 'qoute $tier.cpu') });
  expect((await tenon(['render', '.'], { cwd })).stderr).toMatchInlineSnapshot(`
    "error: ManagedResource quota-tiers in namespaces reports, warehouse: template: :13: function "qoute" not defined
      --> a.yaml:25:28
      25 |           requests.cpu: {{ qoute $tier.cpu }}
         |                            ^
      help: Did you mean "quote"?
    "
  `);
});

test("an error in a chart's template points into the chart's file", async () => {
  const tenant = readFileSync('examples/tenant-egress/sample.yaml', 'utf8').replace('192.0.2.0/24', 'all');
  const { status, stderr } = await tenon(['render', 'examples/tenant-egress', '-'], { input: tenant });
  expect(status).toBe(1);
  expect(stderr).toContain('examples/tenant-egress/files/policy.tpl:5:5');
});

test('the trust rules apply, and the binding of an extension says which namespace is trusted', async () => {
  const planter = template('t', configMap('planted', '{}', 'namespace: victim'), {}, 'ops');
  const objects = [planter, instance('i', planter, undefined, 'ops')];
  expect(await render(objects)).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining('not trusted'),
  });
  const subjects = [{ kind: 'ServiceAccount', name: 'mine-template-operator-v2', namespace: 'ops' }];
  const binding = {
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRoleBinding',
    metadata: { name: 'b' },
    subjects,
  };
  const allowed = { status: 0, stdout: 'configmap/planted -n victim\n' };
  expect(await render([...objects, binding])).toMatchObject(allowed);
  expect(await render(objects, '--trust', 'ops')).toMatchObject(allowed);
});

test('an instance that freezes is rendered on the settled cluster, with CRD defaults, whatever the order', async () => {
  const maker = template('maker', 'apiVersion: v1\nkind: Namespace\nmetadata: {name: made}');
  const gotemplate = `{{ range .parameters.all }}\n${configMap('"of-{{ len $.parameters.all }}"', '{}', 'namespace: "{{ .metadata.name }}"')}{{ end }}`;
  const lister = template('lister', gotemplate, { sync: {}, parameters: [{ name: 'all', type: 'array' }] });
  const valueFrom = { objectFieldRef: { apiVersion: 'v1', kind: 'Namespace', jsonPath: '.items' } };
  const objects = [
    namespace('given'),
    lister,
    instance('l', lister, [{ name: 'all', valueFrom }]),
    maker,
    instance('m', maker),
  ];
  for (const order of [objects, objects.toReversed()]) {
    expect((await render(order)).stdout).toBe('namespace/made\nconfigmap/of-2 -n given\nconfigmap/of-2 -n made\n');
  }
  const { items } = (await render(objects, '--all', '-o=json')).json();
  expect(items[1].spec).toMatchObject({ sync: { mode: 'off' }, parameters: [{ required: false }] });
});

test('namespaces share an object only while they agree on it, and two owners conflict', async () => {
  const spaces = ['a', 'b'].map((name) => namespace(name, { one: 'yes', two: 'yes' }));
  const shared = (name, data) => managed(name, configMap('shared', data, 'namespace: default'));
  expect(await render([...spaces, shared('one')])).toMatchObject({
    status: 0,
    stdout: 'configmap/shared -n default\n',
  });
  expect((await render([...spaces, shared('one', '{n: "{{ .Namespace.Name }}"}')])).stderr).toContain(
    'rendered differently',
  );
  expect((await render([...spaces, shared('one'), shared('two')])).stderr).toContain(
    'it belongs to ManagedResource one',
  );
});

test('what the API server would refuse fails its owner', async () => {
  const { status, stderr } = await render([namespace('a', { m: 'yes' }), managed('m', configMap('c', '{port: 80}'))]);
  expect([status, stderr]).toEqual([1, expect.stringContaining('data.port must be a string; quote it')]);
});

test('owners that never settle are named', async () => {
  const counter = template('t', configMap('c', '{count: "{{ add1 .parameters.count }}"}'), {
    parameters: [{ name: 'count' }],
  });
  const parameter = { name: 'count', defaultValue: '0', valueFrom: { configMapKeyRef: { name: 'c', key: 'count' } } };
  const { status, stderr } = await render([counter, instance('i', counter, [parameter])]);
  expect([status, stderr]).toEqual([2, expect.stringMatching(/does not settle[^]*tenon-system\/i/)]);
});

test('an object that nothing had read is there, with its marks, for an owner that reads it later', async () => {
  const maker = template('maker', configMap('made', '{a: b}'));
  const reader = template('reader', configMap('copy', '{of: {{ quote .parameters.of }} }'), {
    parameters: [{ name: 'of' }],
  });
  const jsonPath = '.metadata.annotations.tenon\\.dev/rendered';
  const objectFieldRef = { apiVersion: 'v1', kind: 'ConfigMap', namespace: 'tenon-system', name: 'made', jsonPath };
  const objects = [
    maker,
    instance('m', maker),
    reader,
    instance('r', reader, [{ name: 'of', valueFrom: { objectFieldRef } }]),
  ];
  for (const order of [objects, objects.toReversed()]) {
    const [copy] = (await render(order, '-o=json')).json().items;
    expect(JSON.parse(copy.data.of)).toMatchObject({
      by: 'TemplateInstance/tenon-system/m',
      hash: expect.stringMatching(/^\w{24}$/),
    });
  }
});

test("the benchmark's chart gives the objects that its fleet renders", async () => {
  const cwd = folderWith({ 'values.yaml': values(2, 2), 'fleet.yaml': `${extension}---\n${tenants(2, 2)}` });
  const args = ['template', 'bench/cli/chart', '--values', `${cwd}/values.yaml`];
  const templated = parseManifests(execFileSync('helm', args, { encoding: 'utf8' }));
  const { items } = (await tenon(['render', '-o=json', 'fleet.yaml'], { cwd })).json();
  expect(items).toHaveLength(templated.length);
  expect(items).toEqual(expect.arrayContaining(templated));
});

test('a render large enough for V8 to be tuned says nothing of it', async () => {
  const spaces = Array.from({ length: 600 }, (_, index) => namespace(`n${index}`, { m: 'yes' }));
  const { status, stdout, stderr } = await render([...spaces, managed('m', configMap('c'))]);
  expect([status, stderr, stdout.match(/^configmap/gm).length]).toEqual([0, '', 600]);
});

test('--version prints that of the package', async () => {
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect(await tenon(['--version'])).toMatchObject({ status: 0, stdout: `${version}\n` });
});

test('a small render loads no library that it does not need', async () => {
  const cwd = folderWith({ 'spy.cjs': "process.on('exit', () => console.error(Object.keys(require.cache).join()))" });
  const { stderr } = await tenon(['render', 'examples/tutorial'], {
    env: { NODE_OPTIONS: `--require ${cwd}/spy.cjs` },
  });
  expect(stderr).toContain('main.js');
  expect(stderr).not.toContain('node_modules');
});

test("a new namespace's roles are chosen by the labels that Tenon puts on it", async () => {
  const object = (version, kind, metadata, spec) => ({
    apiVersion: `tenantoperator.stakater.com/${version}`,
    kind,
    metadata,
    spec,
  });
  const custom = [{ labelSelector: { matchLabels: { 'tenon.dev/tenant': 'a' } }, owner: { clusterRoles: ['view'] } }];
  const { stdout } = await render([
    object('v1beta1', 'Quota', { name: 'q' }, {}),
    object(
      'v1beta1',
      'IntegrationConfig',
      { name: 'tenant-operator-config', namespace: 'tenon-system' },
      { accessControl: { rbac: { tenantRoles: { custom } } } },
    ),
    object(
      'v1beta3',
      'Tenant',
      { name: 'a' },
      { quota: 'q', accessControl: { owners: { users: ['u'] } }, namespaces: { withTenantPrefix: ['dev'] } },
    ),
  ]);
  expect(stdout.match(/tenon:owner:(view|admin)/g)).toEqual(['tenon:owner:view']);
});
