import { expect, onTestFinished, test } from 'vitest';
import { createOperator, operatorToken } from '../../../src/sandbox/tenon.ts';
import { eventually, useTenon } from '../../support/cluster.ts';
import { startFaultProxy } from '../../support/fault-proxy.ts';
import { provision, quota, tenant } from './fixture.ts';

const cluster = useTenon({ replicas: 2 });
const STAGES = ['dev', 'qa', 'prod'];

const secret = (namespace) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { namespace, generateName: 'load-' } });
const pod = (namespace, cpu) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { namespace, generateName: 'load-' },
  spec: { containers: [{ name: 'app', image: 'app', resources: { requests: { cpu } } }] },
});

/** A tenant of three namespaces, once the API server enforces their quotas. */
async function budgeted(name, hard) {
  await cluster.apply(quota(name, hard));
  await provision(cluster, tenant(name, { quota: name, namespaces: { withTenantPrefix: STAGES } }));
  const namespaces = STAGES.map((stage) => `${name}-${stage}`);
  for (const namespace of namespaces) {
    await cluster.waitFor('ServiceAccount', `${namespace}/default`);
    await enforces(namespace, hard);
  }
  return { owner: cluster.as(`${name}-owner`), namespaces };
}

const enforces = (namespace, hard) =>
  eventually(async () =>
    expect((await cluster.get('ResourceQuota', `${namespace}/tenant-quota`)).status.hard).toEqual(hard),
  );

test.each([
  ['count', { secrets: '10' }, secret],
  ['cpu', { 'requests.cpu': '1' }, (namespace) => pod(namespace, '100m')],
])('50 concurrent creates with room for 10 admit exactly 10, by %s', async (name, hard, make) => {
  const { owner, namespaces } = await budgeted(name, hard);
  const results = await Promise.allSettled(
    Array.from({ length: 50 }, (_, index) => owner.create(make(namespaces[index % 3]))),
  );

  expect(results.filter(({ status }) => status === 'fulfilled')).toHaveLength(10);
  for (const { reason } of results.filter(({ reason }) => reason)) expect(reason.message).toMatch(/quota/);
  await eventually(async () =>
    expect((await cluster.get('Quota', name)).status.tenants).toEqual({ [name]: { status: { hard, used: hard } } }),
  );
  for (const namespace of namespaces) await enforces(namespace, hard);
});

test('what one namespace frees another can use, and tenants that share a Quota each have their own', async () => {
  const { owner, namespaces } = await budgeted('shared', { secrets: '2' });
  const first = await owner.create(secret(namespaces[0]));
  await owner.create(secret(namespaces[1]));
  await expect(owner.create(secret(namespaces[2]))).rejects.toThrow('Cannot exceed Namespace quota');

  await provision(cluster, tenant('neighbour', { quota: 'shared', namespaces: { withTenantPrefix: STAGES } }));
  await eventually(() => cluster.create(secret('neighbour-dev')));
  await owner.delete('Secret', first);
  await eventually(() => owner.create(secret(namespaces[2])));
});

test('a request that is too large keeps no room from the next', async () => {
  const { owner, namespaces } = await budgeted('large', { 'requests.cpu': '1' });
  await owner.create(pod(namespaces[0], '600m'));
  await expect(owner.create(pod(namespaces[1], '600m'))).rejects.toThrow(/quota/);
  await expect(owner.create(pod(namespaces[2], '400m'))).resolves.toBeDefined();
});

test('with Tenon down, each namespace is capped at the whole budget', async () => {
  const { owner, namespaces } = await budgeted('down', { secrets: '1' });
  await Promise.all(cluster.operators.map((operator) => operator.stop()));
  await owner.create([secret(namespaces[0]), secret(namespaces[1])]);
  await expect(owner.create(secret(namespaces[0]))).rejects.toThrow('exceeded quota');
});

test('a request that a replica cannot judge in time is refused, not let through', async () => {
  const { plane, release, operator } = cluster;
  await Promise.all(cluster.operators.map((each) => each.stop()));
  const proxy = await startFaultProxy(plane);
  const kubeconfig = plane.writeKubeconfig('slow', await operatorToken(plane, release), proxy.url);
  const slow = await createOperator(plane, release, {
    name: 'slow',
    kubeconfig,
    webhookAddress: operator.webhookAddress,
  });
  onTestFinished(() => slow.stop().then(() => proxy.close()));
  await slow.start();
  const { owner, namespaces } = await budgeted('slow', { secrets: '5' });

  proxy.inject({ type: 'hang' }, { when: ({ name }) => name === 'tenon.quota.slow' });
  // The API server asks again after each refusal, and may run out of time itself.
  await expect(owner.create(secret(namespaces[0]))).rejects.toThrow(/try again|quota evaluation timed out/);
});
