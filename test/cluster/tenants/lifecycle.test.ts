import { beforeAll, expect, test } from 'vitest';
import { eventually, useTenon } from '../../support/cluster.ts';
import { CONFIG, configure, namespace, provision, quota, soonAllows, soonRefuses } from './fixture.ts';
import { tenant, TENANT_LABEL } from './fixture.ts';

const cluster = useTenon();
beforeAll(() => cluster.apply(quota('open')));

const metadataOf = async (name) => (await cluster.get('Namespace', name)).metadata;
const grantsIn = async (name) =>
  (await cluster.list('RoleBinding', { namespace: name }))
    .filter(({ roleRef }) => roleRef.name !== 'tenon-namespace-owner')
    .flatMap(({ roleRef, subjects }) => subjects.map((subject) => `${subject.name}=${roleRef.name}`))
    .sort();
const soonGrants = (name, expected) => eventually(async () => expect(await grantsIn(name)).toEqual(expected));
const everyone = {
  owners: { users: ['olga@acme.example'] },
  editors: { groups: ['devs'] },
  viewers: { users: ['vera'] },
};

test('a Tenant gets its namespaces, roles, quota and limits, and follows changes', async () => {
  const limitrange = { limits: [{ type: 'Container', max: { cpu: 2 } }] };
  await cluster.apply(quota('small', { pods: '10' }, { limitrange }));
  const namespaces = { withTenantPrefix: ['dev'], withoutTenantPrefix: ['shop'] };
  const metadata = { common: { labels: { team: 'a' } } };
  await provision(
    cluster,
    tenant('acme', { quota: 'small', accessControl: everyone, namespaces: { ...namespaces, metadata } }),
  );

  expect((await metadataOf('shop')).labels).toMatchObject({
    [TENANT_LABEL]: 'acme',
    'stakater.com/quota': 'small',
    team: 'a',
  });
  expect(await grantsIn('acme-dev')).toEqual(['devs=edit', 'olga@acme.example=admin', 'vera=view']);
  expect((await cluster.get('ResourceQuota', 'shop/tenant-quota')).spec.hard).toEqual({ pods: '10' });
  expect((await cluster.get('LimitRange', 'shop/tenant-limits')).spec.limits[0].max).toEqual({ cpu: '2' });
  expect((await cluster.get('Tenant', 'acme')).status.deployedNamespaces).toEqual(['acme-dev', 'shop']);
  expect(await cluster.kubectl(['get', 'tenant', 'acme'])).toMatch(/acme +True +Provisioned +small +2/);

  await provision(cluster, tenant('acme', { namespaces }));
  await soonGrants('shop', ['acme-owner=admin']);
  await cluster.waitUntilGone('LimitRange', 'shop/tenant-limits');
  expect((await metadataOf('shop')).labels).not.toHaveProperty('team');
});

test('drift is repaired, down to a lost label and a deleted namespace', async () => {
  await provision(cluster, tenant('drift'));
  await cluster.delete('RoleBinding', 'drift-dev/tenon:owner:admin');
  await soonGrants('drift-dev', ['drift-owner=admin']);
  await cluster.patch('Namespace', 'drift-dev', { metadata: { labels: { [TENANT_LABEL]: null } } });
  await eventually(async () => expect((await metadataOf('drift-dev')).labels[TENANT_LABEL]).toBe('drift'));

  const { uid } = await metadataOf('drift-dev');
  await cluster.delete('Namespace', 'drift-dev');
  await eventually(async () => expect((await metadataOf('drift-dev')).uid).not.toBe(uid));
  await soonGrants('drift-dev', ['drift-owner=admin']);
});

test('a Tenant waits for its Quota, and a mistyped one takes nothing away', async () => {
  await cluster.apply(tenant('early', { quota: 'late' }));
  const { message } = await cluster.waitForCondition('Tenant', 'early', 'Ready', 'False/QuotaNotFound');
  expect(message).toContain('waiting for Quota late');
  expect(await cluster.get('Namespace', 'early-dev')).toBeUndefined();
  await cluster.apply(quota('late', { pods: 1 }));
  await cluster.waitForCondition('Tenant', 'early');

  const mark = await cluster.settle(600);
  await cluster.apply(tenant('early', { quota: 'ltae' }));
  await cluster.waitForCondition('Tenant', 'early', 'Ready', 'False/QuotaNotFound');
  expect(cluster.writesSince(mark).filter(({ subresource }) => subresource !== 'status')).toEqual([]);
});

test('nobody gets a role in a namespace whose quota the API server rejects', async () => {
  await cluster.apply([quota('typo', { 'request.cpu': 1 }), tenant('eager', { quota: 'typo' })]);
  await eventually(async () => expect((await cluster.condition('Tenant', 'eager')).message).toContain('request.cpu'));
  expect(await grantsIn('eager-dev')).toEqual([]);
  await cluster.apply(quota('typo', { 'requests.cpu': 1 }));
  await soonGrants('eager-dev', ['eager-owner=admin']);
});

test('a Quota in use outlasts its deletion until its last Tenant leaves', async () => {
  await cluster.apply(quota('leaving', { pods: 1 }));
  await provision(cluster, tenant('lodger', { quota: 'leaving' }));
  await cluster.waitForCondition('Quota', 'leaving');
  await cluster.delete('Quota', 'leaving');
  expect((await cluster.waitForCondition('Quota', 'leaving', 'Ready', 'False/InUse')).message).toContain('lodger');
  await provision(cluster, tenant('lodger'));
  await cluster.waitUntilGone('Quota', 'leaving');
});

test("a Tenant takes no namespace that is another's, reserved or unlabelled, and still gets the rest", async () => {
  await cluster.namespace('legacy');
  await provision(cluster, tenant('a-b', { namespaces: { withTenantPrefix: ['cc'] } }));
  const withoutTenantPrefix = ['legacy', 'kube-system', 'default', 'tenon-system'];
  await cluster.apply(tenant('a', { namespaces: { withTenantPrefix: ['b-cc', 'own'], withoutTenantPrefix } }));

  const { message } = await cluster.waitForCondition('Tenant', 'a', 'Ready', 'False/NamespaceConflict');
  expect(message).toContain('a-b-cc already exists: it belongs to Tenant a-b');
  expect(message).toContain('kube-system is reserved');
  expect((await cluster.get('Tenant', 'a')).status.deployedNamespaces).toEqual(['a-own']);
  expect(await grantsIn('a-b-cc')).toEqual(['a-b-owner=admin']);
  expect(await grantsIn('legacy')).toEqual([]);

  await cluster.namespace('legacy', { [TENANT_LABEL]: 'a' });
  await soonGrants('legacy', ['a-owner=admin']);
});

test('a labelled namespace joins, moves and leaves with its label', async () => {
  await provision(cluster, tenant('left'), tenant('right'));
  await cluster.create(namespace('drifter', 'left'));
  await soonGrants('drifter', ['left-owner=admin']);
  await cluster.patch('Namespace', 'drifter', { metadata: { labels: { [TENANT_LABEL]: 'right' } } });
  await soonGrants('drifter', ['right-owner=admin']);
  await cluster.patch('Namespace', 'drifter', { metadata: { labels: { [TENANT_LABEL]: null } } });
  await soonGrants('drifter', []);
  expect((await metadataOf('drifter')).deletionTimestamp).toBeUndefined();
});

test("an owner's new namespace gets the Tenant's metadata, rules and roles", async () => {
  const namespaces = { metadata: { common: { labels: { team: 'b' } } } };
  await provision(cluster, tenant('maker', { namespaces, imageRegistries: { allowed: ['registry.example'] } }));
  await eventually(() => cluster.as('maker-owner').create(namespace('made', 'maker')));
  await soonGrants('made', ['maker-owner=admin']);
  expect(await metadataOf('made')).toMatchObject({
    labels: { team: 'b' },
    annotations: { 'tenon.dev/allowed-registries': 'registry.example' },
  });
});

test('a listed namespace that is moved is not taken back, nor purged with its old Tenant', async () => {
  const namespaces = { withTenantPrefix: ['dev', 'qa', 'kept'], onDeletePurgeNamespaces: true };
  await provision(cluster, tenant('giver', { namespaces }), tenant('taker'));
  await cluster.patch('Namespace', 'giver-dev', { metadata: { labels: { [TENANT_LABEL]: 'taker' } } });
  await soonGrants('giver-dev', ['taker-owner=admin']);
  await cluster.waitForCondition('Tenant', 'giver', 'Ready', 'False/NamespaceConflict');

  // Unseen, one moves to a Tenant that is yet to come, and one loses its label.
  await cluster.operator.stop();
  await cluster.patch('Namespace', 'giver-qa', { metadata: { labels: { [TENANT_LABEL]: 'heir' } } });
  await cluster.patch('Namespace', 'giver-kept', { metadata: { labels: { [TENANT_LABEL]: null } } });
  await cluster.delete('Tenant', 'giver');
  await cluster.operator.start();
  await cluster.waitUntilGone('Tenant', 'giver');
  for (const name of ['giver-dev', 'giver-qa', 'giver-kept'])
    expect(await metadataOf(name)).not.toHaveProperty('deletionTimestamp');
  await provision(cluster, tenant('heir'));
  await soonGrants('giver-qa', ['heir-owner=admin']);
});

test('each owner and editor gets a sandbox of their own, even where short names collide', async () => {
  const [first, second, long] = ['anna@aurora.com', 'anna@aurora.org', 'x'.repeat(70)];
  const accessControl = {
    owners: { users: [first] },
    editors: { users: [second, long] },
    viewers: { users: ['vera'] },
  };
  const withSandboxes = (settings) => tenant('play', { accessControl, namespaces: { sandboxes: settings } });
  await provision(cluster, withSandboxes({ enabled: true }));
  const sandboxes = (await cluster.get('Tenant', 'play')).status.deployedSandboxes;
  expect(sandboxes).toEqual({
    [first]: 'play-anna-aurora-sandbox',
    [second]: expect.stringMatching(/^play-anna-aurora-\w{6}-sandbox$/),
    [long]: expect.stringMatching(/^play-x{43}-\w{6}-sandbox$/),
  });
  expect(await grantsIn(sandboxes[first])).toHaveLength(4);

  await provision(cluster, withSandboxes({ enabled: true, private: true }));
  await soonGrants(sandboxes[first], [`${first}=admin`]);
  delete accessControl.owners;
  await provision(cluster, withSandboxes({ enabled: true, private: true }));
  await soonGrants(sandboxes[first], []);
  expect((await cluster.get('Tenant', 'play')).status.deployedSandboxes[second]).toBe(sandboxes[second]);
});

test('members can read the classes that the status lists, and no others', async () => {
  const storageClass = (name) => ({
    apiVersion: 'storage.k8s.io/v1',
    kind: 'StorageClass',
    metadata: { name },
    provisioner: 'example.com/disks',
  });
  await cluster.apply([storageClass('fast'), storageClass('gold')]);
  const lists = { storageClasses: { allowed: ['fast'] }, podPriorityClasses: {}, ingressClasses: { allowed: [''] } };
  await provision(cluster, tenant('classy', { accessControl: everyone, ...lists }));
  const { status } = await cluster.get('Tenant', 'classy');
  expect(status.storageClasses.available).toEqual([{ name: 'fast' }]);
  expect(status.podPriorityClasses.available).toContainEqual({ name: 'system-node-critical' });

  const viewer = cluster.as('vera');
  await eventually(() => viewer.get('StorageClass', 'fast'));
  await expect(viewer.list('PriorityClass')).resolves.toHaveLength(2);
  await expect(viewer.get('StorageClass', 'gold')).rejects.toThrow('cannot get');
  await expect(viewer.list('IngressClass')).rejects.toThrow('cannot list');
  await provision(cluster, tenant('classy'));
  await cluster.waitUntilGone('ClusterRoleBinding', 'tenon:tenant:classy:classes');
});

test('namespaces outlive their list entry and their Tenant, which gets them back when applied again', async () => {
  await provision(cluster, tenant('oops', { namespaces: { withTenantPrefix: ['dev', 'prod'] } }));
  const { uid } = await metadataOf('oops-prod');
  await provision(cluster, tenant('oops'));
  expect(await grantsIn('oops-prod')).toEqual(['oops-owner=admin']);

  await cluster.delete('Tenant', 'oops');
  await cluster.waitUntilGone('Tenant', 'oops');
  expect(await grantsIn('oops-prod')).toEqual([]);
  expect(await cluster.get('ClusterRoleBinding', 'tenon:tenant:oops')).toBeUndefined();

  await provision(cluster, tenant('oops'));
  expect(await metadataOf('oops-prod')).toMatchObject({ uid });
  expect(await grantsIn('oops-prod')).toEqual(['oops-owner=admin']);
});

test('a purging Tenant stays until its last namespace is gone, and says which remain', async () => {
  await provision(
    cluster,
    tenant('gone', { namespaces: { withTenantPrefix: ['dev'], onDeletePurgeNamespaces: true } }),
  );
  const slow = namespace('gone-slow', 'gone');
  await cluster.create({ ...slow, metadata: { ...slow.metadata, finalizers: ['example.com/slow'] } });
  await soonGrants('gone-slow', ['gone-owner=admin']);

  await cluster.delete('Tenant', 'gone');
  await cluster.waitUntilGone('Namespace', 'gone-dev');
  await eventually(async () =>
    expect((await cluster.condition('Tenant', 'gone')).message).toMatch(/deleted:\ngone-slow$/),
  );
  await cluster.patch('Namespace', 'gone-slow', { metadata: { finalizers: null } });
  await cluster.waitUntilGone('Tenant', 'gone');
  expect(await cluster.get('Namespace', 'gone-slow')).toBeUndefined();
});

test('malformed Tenants report themselves and hold up no other', async () => {
  const { spec, ...bare } = tenant('bare');
  const labels = { 'not a key': 'x' };
  await cluster.apply([
    bare,
    tenant('dotted.name'),
    tenant('labels', { namespaces: { ...spec.namespaces, metadata: { common: { labels } } } }),
  ]);
  await provision(cluster, tenant('sound'));
  await cluster.waitForCondition('Tenant', 'bare', 'Ready', 'False/InvalidSpec');
  await cluster.waitForCondition('Tenant', 'dotted.name', 'Ready', 'False/InvalidNamespace');
  expect((await cluster.waitForCondition('Tenant', 'labels', 'Ready', 'False')).message).toContain('not a key');
  for (const name of ['bare', 'dotted.name', 'labels']) await cluster.delete('Tenant', name);
  for (const name of ['bare', 'dotted.name', 'labels']) await cluster.waitUntilGone('Tenant', name);
});

test("the IntegrationConfig's roles and isolation reach every tenant, and it names what is not acted on", async () => {
  const specific = [{ namespaces: ['tiers-prod'], labels: { tier: 'prod' } }];
  await provision(
    cluster,
    tenant('tiers', { namespaces: { withTenantPrefix: ['dev', 'prod'], metadata: { specific } } }),
  );
  const custom = [{ labelSelector: { matchLabels: { tier: 'prod' } }, owner: { clusterRoles: ['view'] } }];
  await configure(cluster, {
    accessControl: { rbac: { tenantRoles: { custom } } },
    tenantPolicies: { network: { disableIntraTenantNetworking: true } },
    components: { console: true, showback: false, templateOperatorV2: { mode: 'Managed' } },
    integrations: { argocd: { namespace: 'argocd' }, vault: { enabled: false, authMethod: 'token' } },
  });
  await soonGrants('tiers-prod', ['tiers-owner=view']);
  expect(await grantsIn('tiers-dev')).toEqual(['tiers-owner=admin']);
  await cluster.waitFor('NetworkPolicy', 'tiers-dev/disable-intra-tenant-networking-tiers');
  const { message } = await cluster.condition('IntegrationConfig', CONFIG, 'FieldsIgnored');
  expect(message).toMatch(/: spec.components.console, spec.integrations.argocd$/);
});

test('a deleted IntegrationConfig is made again, and its rules go with it', async () => {
  const owner = cluster.as('tiers-owner');
  const spec = { type: 'NodePort', ports: [{ port: 80 }] };
  const service = { apiVersion: 'v1', kind: 'Service', metadata: { namespace: 'tiers-dev', name: 'web' }, spec };
  await configure(cluster, { tenantPolicies: { network: { disableNodePortServices: true } } });
  await soonRefuses(owner, service, 'NodePort');
  await cluster.waitUntilGone('NetworkPolicy', 'tiers-dev/disable-intra-tenant-networking-tiers');
  await cluster.delete('IntegrationConfig', CONFIG);
  await cluster.operator.restart();
  await cluster.waitForCondition('IntegrationConfig', CONFIG);
  await soonAllows(owner, service);
});

test("many tenants share the writes of their Quota's status", async () => {
  await cluster.apply(quota('crowded', { pods: 1 }));
  const mark = cluster.mark();
  const started = performance.now();
  await provision(cluster, ...Array.from({ length: 20 }, (_, index) => tenant(`crowd${index}`, { quota: 'crowded' })));
  await eventually(async () => expect((await cluster.get('Quota', 'crowded')).status.tenantCount).toBe(20));
  const writes = cluster.writesSince(mark).filter(({ name, subresource }) => name === 'crowded' && subresource);
  expect(writes.length).toBeLessThanOrEqual(1 + Math.ceil((performance.now() - started) / 500));
});

test('one more tenant costs its own writes, and an annotation or a restart none', async () => {
  const mark = await cluster.settle(2000);
  await provision(cluster, tenant('last', { quota: 'small', namespaces: { withTenantPrefix: ['dev', 'qa', 'prod'] } }));
  const atRest = await cluster.settle(1500);
  const counts = {};
  for (const { resource } of cluster.writesSince(mark)) counts[resource] = (counts[resource] ?? 0) + 1;
  const { quotas, ...own } = counts;
  const perNamespace = { namespaces: 3, resourcequotas: 3, limitranges: 3, rolebindings: 6 };
  expect(own).toEqual({ tenants: 2, clusterroles: 1, clusterrolebindings: 1, ...perNamespace });
  expect(quotas).toBe(1);

  await cluster.patch('Tenant', 'last', { metadata: { annotations: { note: 'edited' } } });
  await cluster.settle(600);
  expect(
    cluster.requestsSince(atRest).filter(({ verb, resource }) => verb !== 'watch' && resource !== 'leases'),
  ).toEqual([]);

  await cluster.operator.restart();
  await cluster.settle(2000);
  expect(cluster.writesSince(atRest)).toEqual([]);
});
