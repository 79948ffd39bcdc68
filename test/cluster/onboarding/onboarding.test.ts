import { beforeAll, expect, test } from 'vitest';
import { TENANT_RULES } from '../../../src/apis/onboarding/grant.ts';
import { binding, role } from '../../../src/kube/rbac.ts';
import { eventually, useTenon } from '../../support/cluster.ts';

const cluster = useTenon({ values: { onboarding: { operatorNamespace: 'bao' } } });
const ROLE = 'openbao-operator-tenant-role';
const BINDING = 'openbao-operator-tenant-rolebinding';
const QUOTA = 'openbao-operator-tenant-quota';

beforeAll(async () => {
  for (const name of ['bao', 'self', 'old', 'new', 'shared', 'vault']) await cluster.namespace(name);
});

function request(target, targetNamespace, spec = {}) {
  const [namespace, name] = target.split('/');
  return {
    apiVersion: 'openbao.org/v1alpha1',
    kind: 'OpenBaoTenant',
    metadata: { namespace, name },
    spec: { targetNamespace, ...spec },
  };
}

async function onboard(target, targetNamespace, spec = {}, expected = 'True') {
  await cluster.apply(request(target, targetNamespace, spec));
  return cluster.waitForCondition('OpenBaoTenant', target, 'Provisioned', expected);
}

async function withdraw(target) {
  await cluster.delete('OpenBaoTenant', target);
  await cluster.waitUntilGone('OpenBaoTenant', target);
}

test('an editor onboards their own namespace, and gets only the Role and its binding', async () => {
  await cluster.apply(
    binding({ namespace: 'self', name: 'dev' }, { kind: 'ClusterRole', name: 'edit' }, [{ kind: 'User', name: 'dev' }]),
  );
  await eventually(() => cluster.as('dev').apply(request('self/mine', 'self')));
  await cluster.waitForCondition('OpenBaoTenant', 'self/mine', 'Provisioned');

  expect((await cluster.get('OpenBaoTenant', 'self/mine')).status.provisioned).toBe(true);
  expect((await cluster.get('Role', `self/${ROLE}`)).rules).toEqual(TENANT_RULES);
  const { subjects } = await cluster.get('RoleBinding', `self/${BINDING}`);
  expect(subjects).toEqual([{ kind: 'ServiceAccount', namespace: 'bao', name: 'openbao-operator-controller' }]);
  expect(await cluster.list('ResourceQuota', { namespace: 'self' })).toEqual([]);
  expect((await cluster.get('Namespace', 'self')).metadata.labels).toEqual({ 'kubernetes.io/metadata.name': 'self' });
});

test('a forbidden target is a violation that revokes the old grant and does not block deletion', async () => {
  const { message } = await onboard('self/mine', 'kube-system', {}, 'False/SecurityViolation');
  expect(message).toBe('security violation: OpenBaoTenant in namespace "self" cannot target namespace "kube-system"');
  expect((await cluster.get('OpenBaoTenant', 'self/mine')).status).toMatchObject({
    provisioned: false,
    lastError: message,
  });
  await cluster.waitUntilGone('RoleBinding', `self/${BINDING}`);
  expect(await cluster.get('Role', `kube-system/${ROLE}`)).toBeUndefined();
  await withdraw('self/mine');
});

test('a central request moves with its target, and waits for one that is not there yet', async () => {
  await onboard('bao/moving', 'old');
  await onboard('bao/moving', 'new');
  await cluster.waitUntilGone('Role', `old/${ROLE}`);
  expect(await cluster.get('Role', `new/${ROLE}`)).toBeDefined();

  expect((await onboard('bao/moving', 'later', {}, 'False')).message).toBe('target namespace later not found');
  await cluster.namespace('later');
  await cluster.waitForCondition('OpenBaoTenant', 'bao/moving', 'Provisioned');
  expect((await cluster.get('OpenBaoTenant', 'bao/moving')).status).not.toHaveProperty('lastError');
});

test('an edited Role, and a target that is made again, are repaired', async () => {
  await cluster.patch('Role', `later/${ROLE}`, { rules: [] });
  await eventually(async () => expect((await cluster.get('Role', `later/${ROLE}`)).rules).toEqual(TENANT_RULES));
  await cluster.delete('Namespace', 'later');
  await cluster.waitUntilGone('Namespace', 'later');
  await cluster.namespace('later');
  await cluster.waitFor('RoleBinding', `later/${BINDING}`);
});

test('requests share a target, where the central quota wins and the grant lasts until the last goes', async () => {
  const pods = async () => (await cluster.get('ResourceQuota', `shared/${QUOTA}`)).spec.hard.pods;
  await onboard('shared/mine', 'shared', { quota: { hard: { pods: 99 } } });
  const { uid } = (await cluster.get('RoleBinding', `shared/${BINDING}`)).metadata;
  await onboard('bao/shared', 'shared', { quota: { hard: { pods: 5 } } });
  await onboard('shared/mine', 'shared', { quota: { hard: { pods: 98 } } });
  expect(await pods()).toBe('5');

  await withdraw('bao/shared');
  await eventually(async () => expect(await pods()).toBe('98'));
  expect((await cluster.get('RoleBinding', `shared/${BINDING}`)).metadata.uid).toBe(uid);
  await withdraw('shared/mine');
  expect(await cluster.list('RoleBinding', { namespace: 'shared' })).toEqual([]);
  expect(await cluster.list('ResourceQuota', { namespace: 'shared' })).toEqual([]);
});

test('OpenBaoClusters, installed later, get Secret roles and keep the grant for as long as they last', async () => {
  await onboard('bao/vault', 'vault');
  await cluster.apply(`
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: openbaoclusters.openbao.org}
    spec:
      group: openbao.org
      scope: Namespaced
      names: {kind: OpenBaoCluster, plural: openbaoclusters}
      versions:
        - {name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}`);
  const spec = { tls: { mode: 'External' }, selfInit: { enabled: true } };
  await eventually(() =>
    cluster.apply({
      apiVersion: 'openbao.org/v1alpha1',
      kind: 'OpenBaoCluster',
      metadata: { namespace: 'vault', name: 'main' },
      spec,
    }),
  );
  const { rules } = await cluster.waitFor('Role', 'vault/openbao-operator-tenant-secrets-reader');
  expect(rules[0].resourceNames).toEqual(['main-tls-ca', 'main-tls-server']);
  await cluster.waitFor('RoleBinding', 'vault/openbao-operator-tenant-secrets-writer-rolebinding');

  await onboard('bao/vault', 'old');
  expect((await cluster.get('OpenBaoTenant', 'bao/vault')).status.grantedNamespaces).toEqual(['old', 'vault']);
  await cluster.delete('OpenBaoTenant', 'bao/vault');
  expect(
    (await cluster.waitForCondition('OpenBaoTenant', 'bao/vault', 'Provisioned', 'False/Terminating')).message,
  ).toContain('main');
  expect(await cluster.get('RoleBinding', `vault/${BINDING}`)).toBeDefined();
  await cluster.delete('OpenBaoCluster', 'vault/main');
  await cluster.waitUntilGone('OpenBaoTenant', 'bao/vault');
  expect(await cluster.list('Role', { namespace: 'vault' })).toEqual([]);
});

test('the provisioner can write only its own Roles, with their rules, for the controller', async () => {
  const provisioner = cluster.as(cluster.account('provisioner'));
  const secrets = { apiGroups: [''], resources: ['secrets'], verbs: ['get'] };
  const named = (name) => ({ namespace: 'self', name });
  await expect(provisioner.list('Namespace')).rejects.toThrow('cannot list');
  await expect(provisioner.get('Secret', 'self/any')).rejects.toThrow('cannot get');
  await expect(provisioner.apply(role(named('other'), TENANT_RULES))).rejects.toThrow('cannot patch');
  await expect(provisioner.apply(role(named(ROLE), [secrets]))).rejects.toThrow('only the rules');
  await expect(provisioner.apply(role(named('openbao-operator-tenant-secrets-reader'), [secrets]))).rejects.toThrow(
    'only the rules',
  );
  const toSelf = binding(named(BINDING), { kind: 'Role', name: ROLE }, [
    { kind: 'User', name: cluster.account('provisioner') },
  ]);
  await expect(provisioner.apply(toSelf)).rejects.toThrow('only to the OpenBao controller');
});

test("a namespace's admin cannot bind a harmless Role for the provisioner to fill", async () => {
  const user = [{ kind: 'User', name: 'mallory' }];
  const named = (name) => ({ namespace: 'self', name });
  const mallory = cluster.as('mallory');
  await cluster.apply(binding(named('mallory'), { kind: 'ClusterRole', name: 'admin' }, user));
  for (const name of ['own', ROLE, 'openbao-operator-tenant-secrets-writer']) {
    await eventually(() => mallory.create(role(named(name), [])));
    const attempt = mallory.create(binding(named(`to-${name}`), { kind: 'Role', name }, user));
    await (name === 'own' ? attempt : expect(attempt).rejects.toThrow("is the OpenBao controller's"));
  }
});

test('Pod Security labels are set once the chart asks for them', async () => {
  await cluster.upgrade({ onboarding: { operatorNamespace: 'bao', restrictPodSecurity: true } });
  await eventually(async () => {
    const { labels } = (await cluster.get('Namespace', 'later')).metadata;
    expect(labels['pod-security.kubernetes.io/enforce']).toBe('restricted');
  });
  const relabel = { metadata: { labels: { 'stakater.com/tenant': 'acme' } } };
  const provisioner = cluster.as(cluster.account('provisioner'));
  await eventually(() =>
    expect(provisioner.patch('Namespace', 'later', relabel, { dryRun: true })).rejects.toThrow('only by setting'),
  );
});
