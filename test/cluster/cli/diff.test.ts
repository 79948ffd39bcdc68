import { spawn } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { inParallel } from '../../../src/kube/parallel.ts';
import { configMap, instance, MAIN, managed, template, tenon } from '../../cli/run.ts';
import { eventually, useTenon } from '../../support/cluster.ts';

const cluster = useTenon({
  values: { brake: { objects: 10 } },
  grants: { 'managed-resources': ['configmaps', 'secrets'], 'template-operator-v2': ['configmaps', 'secrets'] },
});

const run = (args, input = []) => tenon(args, { input, env: cluster.plane.env });
const plan = async (...objects) => (await run(['diff', '-o=json', '-'], objects)).json();
const line = ({ action, kind, namespace, name }) => `${action} ${kind} ${namespace}/${name}`;
const namespaces = (label, amount, name = (index) => `${label}-${index}`) =>
  inParallel([...Array(amount).keys()], 16, (index) => cluster.namespace(name(index), { [label]: 'yes' }));

async function versions() {
  const objects = [
    ...(await cluster.list('ConfigMap')),
    ...(await cluster.list('Secret')),
    ...(await cluster.list('TemplateInstance')),
  ];
  const marks = ({ annotations, labels }) =>
    annotations?.['tenon.dev/rendered']?.concat(labels?.['tenon.dev/strict'] ?? '');
  return new Map(
    objects.map(({ kind, metadata }) => [`${kind} ${metadata.namespace}/${metadata.name}`, marks(metadata)]),
  );
}

/** Plans, applies, and checks that exactly the plan happened. */
async function expectPlanToHappen(...objects) {
  const before = await versions();
  const { changes, failures } = await plan(...objects);
  expect(failures).toEqual([]);
  expect(await versions()).toEqual(before);
  await cluster.apply(objects);
  await eventually(async () => {
    const after = await versions();
    const happened = [...new Set([...before.keys(), ...after.keys()])].flatMap((key) => {
      if (before.get(key) === after.get(key)) return [];
      if (!after.get(key)) return `${after.has(key) ? 'release' : 'delete'} ${key}`;
      return `${before.get(key) ? 'update' : before.has(key) ? 'adopt' : 'create'} ${key}`;
    });
    expect(happened.sort()).toEqual(
      changes
        .filter(({ held }) => !held)
        .map(line)
        .sort(),
    );
  });
  await cluster.settle(500);
  return changes;
}

const fleet = (literal) => managed('fleet', literal);
const HOME = '{home: "{{ .Namespace.Name }}"}';

test('exactly the plan happens: creates, updates, adoptions and deletes, grouped', async () => {
  await namespaces('fleet', 8);
  await expectPlanToHappen(fleet(configMap('a', '{x: "1", same: kept}') + configMap('b') + configMap('c')));
  await cluster.apply(configMap('d', '{mine: kept}'), { namespace: 'fleet-3' });
  const next = fleet(configMap('a', '{x: "2", same: kept}') + configMap('b') + configMap('d', HOME));
  const { status, stdout, stderr } = await run(['diff', '-'], [next]);
  expect(status).toBe(1);
  expect(stdout).toMatch(
    /update ConfigMap a\n {2}this change in 8 namespaces: .*\n.*\n {4}data:\n {2}- {3}x: "1"\n {2}\+ {3}x: "2"\n\n/,
  );
  expect(stdout).toMatch(/create ConfigMap d\n {2}this change in 7 namespaces[^]*home: <namespace>/);
  expect(stdout).toContain('adopt ConfigMap fleet-3/d');
  expect(stderr).toBe('Plan: 7 to create, 8 to update, 1 to adopt, 8 to delete.\n');
  await expectPlanToHappen(next);
  expect(await run(['diff', '-'], [next])).toMatchObject({ status: 0, stdout: '' });
});

test('it asks nothing about objects that are unchanged, and its only writes are dry runs', async () => {
  await cluster.kubectl(['create', 'serviceaccount', 'tenon-viewer', '-n', 'tenon-system']);
  const token = await cluster.kubectl(['create', 'token', 'tenon-viewer', '-n', 'tenon-system']);
  const kubeconfig = cluster.plane.writeKubeconfig('viewer', token.trim());
  const next = fleet(
    configMap('a', '{x: "{{ eq .Namespace.Name "fleet-1" | ternary 3 2 }}", same: kept}') +
      configMap('b') +
      configMap('d', HOME),
  );
  await cluster.kubectl([
    'create',
    'clusterrolebinding',
    'viewer',
    '--clusterrole=cluster-admin',
    '--serviceaccount=tenon-system:tenon-viewer',
  ]);
  const mark = await cluster.settle(500);
  const { json } = await run(['diff', '-o=json', `--kubeconfig=${kubeconfig}`, '-'], [next]);
  expect(json().changes.map(line)).toEqual(['update ConfigMap fleet-1/a']);
  const requests = cluster.requestsSince(mark).filter(({ namespace }) => namespace?.startsWith('fleet-'));
  expect(requests.map(({ verb, namespace, name, uri }) => [verb, namespace, name, uri.includes('dryRun=All')])).toEqual(
    [
      ['get', 'fleet-1', 'a', false],
      ['patch', 'fleet-1', 'a', true],
    ],
  );
});

test("the brake is called out with the operator's token, and diff alone lists what is held", async () => {
  const next = fleet(configMap('b'));
  const { holds } = await plan(next);
  expect(holds).toMatchObject([{ deleting: 16, holding: 24 }]);
  await expectPlanToHappen(next);
  const { message } = await cluster.waitForCondition('ManagedResource', 'fleet', 'PruneHeld');
  expect(message).toContain(holds[0].token);
  expect((await run(['diff'])).stdout).toContain('delete ConfigMap a (held by the brake)');
  expect(await run(['status', 'mr/fleet'])).toMatchObject({ status: 1, stdout: expect.stringContaining('Held') });
  await expectPlanToHappen({
    ...next,
    metadata: { name: 'fleet', annotations: { 'tenon.dev/approve-prune': holds[0].token } },
  });
});

const child = template('child', configMap('"{{ .instance.name }}"', '{v: "{{ .parameters.v }}"}'), {
  parameters: [{ name: 'v', value: '' }],
});
const parent = template(
  'parent',
  `# children\n{{ range splitList "," .parameters.names }}\n---\n${JSON.stringify(instance('{{ . }}', child, [{ name: 'v', value: '{{ $.parameters.names }}' }]), null, 1)}\n{{ end }}`,
  { parameters: [{ name: 'names', required: true }] },
);
const source = (names) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'names', namespace: 'default' },
  data: { names },
});

test('a change to an input reaches through parents to children, and why traces it back', async () => {
  const valueFrom = { configMapKeyRef: { name: 'names', namespace: 'default', key: 'names' } };
  await expectPlanToHappen(child, parent, source('one,two'), instance('root', parent, [{ name: 'names', valueFrom }]));
  const changes = await expectPlanToHappen(source('two,three'));
  expect(changes.map(line)).toContain('delete ConfigMap tenon-system/one');

  expect((await run(['why', 'cm/two', '-n', 'tenon-system'])).stdout).toMatchInlineSnapshot(`
    "ConfigMap tenon-system/two
    └─ rendered by TemplateInstance tenon-system/two
       │  template: Template tenon-system/child (generation 1, sync revert)
       │  .parameters.v: "two,three"
       └─ rendered by TemplateInstance tenon-system/root
             template: Template tenon-system/parent (generation 1, sync revert)
             .parameters.names: key names of ConfigMap default/names
    "
  `);
  expect(await run(['why', 'configmap', 'names'])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('did not make'),
  });
  expect(await run(['why', 'confgmap/x'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Did you mean "configmap"?'),
  });
});

test('status shows the real cause under its parent, and --watch follows it', async () => {
  const watcher = spawn(process.execPath, [MAIN, 'status', 'templateinstances', '--watch'], { env: cluster.plane.env });
  onTestFinished(() => void watcher.kill());
  let seen = '';
  watcher.stdout.on('data', (text) => (seen += text));
  await eventually(() => expect(seen).toContain('root  Ready'));
  await cluster.apply({
    ...child,
    spec: {
      ...child.spec,
      gotemplate: `{{ if eq .instance.name "two" }}{{ fail "not two" }}{{ end }}${child.spec.gotemplate}`,
    },
  });
  await eventually(() => expect(seen).toContain('not two'));
  expect((await run(['status', 'templateinstance/root'])).stdout).toMatchInlineSnapshot(`
    "TemplateInstance tenon-system/root  Ready, but 1 of its 2 children is not ready
    ├─ TemplateInstance tenon-system/two  Failed (TemplateExecutionFailed)
    │  │  failed to execute template: template: template:1:35: executing "template" at <fail "not two">: error calling fail: not two
    │  └─ ConfigMap tenon-system/two
    └─ TemplateInstance tenon-system/three  Ready
       └─ ConfigMap tenon-system/three
    "
  `);
  expect((await run(['status'])).stdout).toMatch(/^TemplateInstance tenon-system\/root/);
});

test('Secret values are hidden, and so is all that a render which read one gives', async () => {
  await namespaces('hush', 1);
  const secret = (password) => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'db', namespace: 'default' },
    stringData: { password },
  });
  const copy =
    'apiVersion: v1\nkind: Secret\nmetadata: {name: copy}\nstringData: {p: {{ quote .Data.db.password }}, r: {{ randAlpha 9 }} }\n';
  const data = [{ name: 'db', type: 'Secret', ref: { name: 'db', namespace: 'default' }, watch: true }];
  await expectPlanToHappen(
    secret('first-word'),
    managed('hush', copy + configMap('leak', '{p: {{ quote .Data.db.password }} }'), data),
  );
  const { stdout } = await run(['diff', '-'], [secret('second-word')]);
  expect(stdout.match(/p: \(hidden, (before|after)\)/g)).toHaveLength(4);
  expect(stdout).not.toMatch(new RegExp(`-word| r: |${btoa('second-word')}`));
});

test("a Secret's value stays hidden where a parent hands it to a child", async () => {
  const parameters = [{ name: 'p' }];
  const heir = (key) => template('heir', configMap('heirloom', `{${key}: {{ quote .parameters.p }} }`), { parameters });
  const child = JSON.stringify(instance('heir', heir('a'), [{ name: 'p', value: '{{ .parameters.p }}' }]));
  const giver = template('giver', child, { parameters });
  const metadata = { name: 'will', namespace: 'tenon-system' };
  const objects = [
    { apiVersion: 'v1', kind: 'Secret', metadata, stringData: { p: 'third-word' } },
    heir('a'),
    giver,
    instance('giver', giver, [{ name: 'p', valueFrom: { secretKeyRef: { name: 'will', key: 'p' } } }]),
  ];
  const created = JSON.stringify(await expectPlanToHappen(...objects));
  const changed = (await run(['diff', '-'], [heir('b')])).stdout;
  const traced = (await run(['why', 'configmap/heirloom', '-n', 'tenon-system'])).stdout;
  expect(created).toContain('a: (hidden)');
  expect(changed).toContain('b: (hidden)');
  expect(traced).toContain('.parameters.p: (hidden)');
  expect(created + changed + traced).not.toContain('third-word');
});

test('conflicts, immutable fields and missing RBAC are called out, and prune nothing', async () => {
  await namespaces('locked', 1);
  const locked = (value, metadata = '') => `${configMap('fixed', `{v: "${value}"}`, metadata)}immutable: true\n`;
  await expectPlanToHappen(managed('locked', locked(1) + configMap('extra')));
  const failure = async (...objects) => {
    const { changes, failures } = await plan(...objects);
    expect(changes).toEqual([]);
    return failures.map(({ message }) => message).join();
  };
  expect(await failure(managed('locked', locked(2)))).toContain('data is immutable');
  const recreated = await plan(
    managed('locked', locked(2, 'annotations: {tenon.dev/recreate: "true"}') + configMap('extra')),
  );
  expect(recreated.changes.map(line)).toEqual(['recreate ConfigMap locked-0/fixed']);

  const rival = template('rival', configMap('extra', '{}', 'namespace: locked-0'));
  expect(await failure(rival, instance('rival', rival))).toContain('it belongs to ManagedResource locked');

  const accounts = managed(
    'locked',
    `${locked(1) + configMap('extra')}---\napiVersion: v1\nkind: ServiceAccount\nmetadata: {name: robot}`,
  );
  expect(await failure(accounts)).toMatch(/tenon-managed-resources may not list serviceaccounts.*with the rule/);
  const rights = (await run(['rbac', '-o=json', '-'], [accounts])).json().items;
  expect(await plan(accounts, ...rights)).toMatchObject({
    failures: [],
    changes: [{ action: 'create', name: 'robot' }],
  });
});

test('status shows every failing namespace, past the cap of the status', async () => {
  await namespaces('many', 130);
  await cluster.apply(managed('many', '{{ fail (print (.Namespace.Name | sha256Sum) (repeat 600 "x")) }}'));
  await eventually(async () => expect((await cluster.get('ManagedResource', 'many')).status.failedCount).toBe(130));
  expect((await cluster.get('ManagedResource', 'many')).status.failures.length).toBeLessThan(130);
  const { stdout } = await run(['status', 'mr/many']);
  expect(new Set(stdout.match(/namespace many-\d+/g)).size).toBe(130);
  expect(stdout).not.toContain('more namespace');
});

test('a change to a Tenant shows the namespace that it makes and the objects that follow', async () => {
  const group = 'tenantoperator.stakater.com';
  const quota = { apiVersion: `${group}/v1beta1`, kind: 'Quota', metadata: { name: 'any' }, spec: {} };
  const tenant = (...withTenantPrefix) => ({
    apiVersion: `${group}/v1beta3`,
    kind: 'Tenant',
    metadata: { name: 'acme' },
    spec: { quota: 'any', namespaces: { withTenantPrefix, metadata: { common: { labels: { follow: 'yes' } } } } },
  });
  await cluster.apply([quota, tenant('dev'), managed('follow', configMap('c'))]);
  await cluster.waitFor('ConfigMap', 'acme-dev/c');
  await cluster.settle(500);
  const { changes } = await plan(tenant('dev', 'qa'));
  expect(changes.map(({ action, kind, name }) => `${action} ${kind} ${name}`)).toEqual([
    'update ClusterRole tenon:tenant:acme',
    'create ConfigMap c',
    'create Namespace acme-qa',
  ]);
});

test('a create-only object that only gains protection is in the plan', async () => {
  const text = configMap('once', '{}', 'annotations: {tenon.dev/create-only: "true"}');
  const once = template('once', text);
  await expectPlanToHappen(once, instance('once', once));
  const changes = await expectPlanToHappen(template('once', text, { sync: { mode: 'strict' } }));
  expect(changes).toMatchObject([{ name: 'once', remark: 'only its label tenon.dev/strict is added' }]);
});
