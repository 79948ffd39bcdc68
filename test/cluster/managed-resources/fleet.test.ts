import { beforeAll, expect, test } from 'vitest';
import { eventually, useTenon } from '../../support/cluster.ts';
import { annotate, configMapText, managedResource, waitToMatch } from '../../support/manifests.ts';

const cluster = useTenon({ grants: { 'managed-resources': ['configmaps'] } });
const MR = 'ManagedResource';
const COUNT = 70;
const text = configMapText('fleet', '', 'labels: {fleet: "yes"}');
const count = async () => (await cluster.list('ConfigMap', { labelSelector: 'fleet' })).length;
const reaches = (wanted) => eventually(async () => expect(await count()).toBe(wanted));
const token = async () =>
  /approve-prune=(\w+)/.exec((await cluster.waitForCondition(MR, 'fleet', 'PruneHeld')).message)[1];
const objectRequests = (mark) =>
  cluster
    .requestsSince(mark)
    .filter(({ resource, verb }) => resource === 'configmaps' && !['watch', 'list'].includes(verb));

beforeAll(() => Promise.all(Array.from({ length: COUNT }, (_, index) => cluster.namespace(`fleet-${index}`))));

test('one request for each object, and only its own for a new namespace', async () => {
  const start = await cluster.settle();
  await cluster.apply(managedResource('fleet', '^fleet-', text));
  await cluster.waitForCondition(MR, 'fleet');
  const mark = await cluster.settle();
  expect(objectRequests(start).filter(({ name }) => name === 'fleet')).toHaveLength(COUNT);
  await cluster.namespace('fleet-late');
  await reaches(COUNT + 1);
  await cluster.delete('Namespace', 'fleet-late');
  await reaches(COUNT);
  await cluster.settle();
  expect(objectRequests(mark).map(({ verb, namespace }) => `${verb} ${namespace}`)).toEqual([
    'patch fleet-late',
    'delete fleet-late',
  ]);
});

test('a selector typo is held with a condition, an Event and a metric, until it is reverted', async () => {
  await cluster.apply(managedResource('fleet', '^flete-', text));
  const held = await token();
  await eventually(async () =>
    expect(
      await cluster.list({ apiVersion: 'v1', kind: 'Event' }, { fieldSelector: 'reason=ApprovalRequired' }),
    ).toMatchObject([{ message: expect.stringContaining(held) }]),
  );
  expect(await (await fetch(`${cluster.operator.httpUrl}/metrics`)).text()).toMatch(
    new RegExp(`held_deletions\\{api="managedResources"\\} ${COUNT}\\n`),
  );
  await cluster.namespace('fleet-0', { touched: 'yes' });
  await cluster.operator.restart();
  await cluster.settle(2000);
  expect([await token(), await count()]).toEqual([held, COUNT]);
  await cluster.apply(managedResource('fleet', '^fleet-', text));
  await eventually(async () => expect(await cluster.condition(MR, 'fleet', 'PruneHeld')).toBeUndefined());
});

test('a typo made while the operator is down is held too', async () => {
  await cluster.operator.stop();
  await cluster.apply(managedResource('fleet', '^flete-', text));
  await cluster.operator.start();
  await token();
  expect(await count()).toBe(COUNT);
});

test('applies go on during a hold, and an approval covers exactly what was shown', async () => {
  const stale = await token();
  await cluster.apply(managedResource('fleet', '^fleet-[0-4]$', text + configMapText('added')));
  await cluster.waitFor('ConfigMap', 'fleet-4/added');
  await annotate(cluster, MR, 'fleet', { 'tenon.dev/approve-prune': stale });
  await cluster.settle();
  expect(await count()).toBe(COUNT);
  await annotate(cluster, MR, 'fleet', { 'tenon.dev/approve-prune': await token() });
  await reaches(5);
});

test('namespaces that leave one by one are never braked', async () => {
  const spec = {
    namespaceSelector: {
      regex: '^fleet-',
      labelSelector: { matchExpressions: [{ key: 'out', operator: 'DoesNotExist' }] },
    },
  };
  await cluster.apply(managedResource('fleet', undefined, text, spec));
  await reaches(COUNT);
  await Promise.all(Array.from({ length: COUNT }, (_, index) => cluster.namespace(`fleet-${index}`, { out: 'yes' })));
  await reaches(0);
});

test('what is held of namespaces that have since failed still counts after a restart', async () => {
  const failing = '{{ if .Namespace.Labels.broken }}{{ .Data.missing }}{{ end }}';
  await cluster.apply(managedResource('fleet', '^fleet-', text));
  await reaches(COUNT);
  await cluster.apply(managedResource('fleet', '^fleet-', failing));
  const held = await token();
  for (let index = 0; index < COUNT / 2; index++) await cluster.namespace(`fleet-${index}`, { broken: 'yes' });
  await waitToMatch(cluster, MR, 'fleet', { status: { failedCount: COUNT / 2 } });
  await cluster.operator.restart();
  await cluster.settle(2000);
  expect([await count(), await token()]).toEqual([COUNT, held]);
  await annotate(cluster, MR, 'fleet', { 'tenon.dev/approve-prune': held });
  await reaches(COUNT / 2);
});
