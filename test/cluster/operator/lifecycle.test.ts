import { beforeAll, expect, test } from 'vitest';
import { createOperator } from '../../../src/sandbox/tenon.ts';
import { eventually, NAMESPACE, RELEASE, useTenon } from '../../support/cluster.ts';
import { DENIED, edit, GRANTS, instance, managedResource, metric, template } from './manifests.ts';

const cluster = useTenon({ grants: GRANTS });
const APIS = ['templates', 'managedResources', 'tenants', 'onboarding'];
const INSTANCE_CRD = 'templateinstances.templates.v2.stakater.com';

const renderedObjects = () => Promise.all(['web', 'shared'].map((name) => cluster.waitFor('ConfigMap', name)));
const storedWritesSince = (mark) => cluster.writesSince(mark).filter(({ uri }) => !uri.includes('dryRun'));
const isRunning = async (api) => !Number.isNaN(await metric(cluster.operator, `tenon_owners{api="${api}"}`));
const expectReady = () =>
  eventually(async () => expect(await (await fetch(`${cluster.operator.httpUrl}/readyz`)).text()).toBe('ok\n'));

beforeAll(async () => {
  await cluster.apply([template('locked', { mode: 'strict' }), instance('web', 'locked'), managedResource('shared')]);
  await renderedObjects();
});

test('a restart writes nothing', async () => {
  const mark = await cluster.settle();
  await cluster.operator.restart();
  await cluster.settle();
  expect(storedWritesSince(mark)).toEqual([]);
});

test('an upgrade brings the CRDs up to date, applies settings in place, and keeps the webhook working', async () => {
  const columns = '/spec/versions/0/additionalPrinterColumns';
  const older = [{ op: 'remove', path: columns }];
  await cluster.patch('CustomResourceDefinition', INSTANCE_CRD, older, { fieldManager: 'helm' });
  const elsewhere = '{apiVersion: v1, kind: ConfigMap, metadata: {name: reached, namespace: default}}';
  await cluster.namespace('platform');
  await cluster.apply([template('reach', { mode: 'revert' }, elsewhere), instance('reach', 'reach', 'platform')]);
  await cluster.waitForCondition('TemplateInstance', 'platform/reach', 'Ready', 'False');

  const mark = cluster.mark();
  await cluster.upgrade({ trustedNamespaces: ['platform'] }, ['--force-conflicts']);
  await cluster.waitFor('ConfigMap', 'reached');
  await expect(edit(cluster, 'web')).rejects.toThrow(DENIED);
  expect(storedWritesSince(mark).filter(({ resource }) => /secrets|webhook/.test(resource))).toEqual([]);
  expect(await cluster.kubectl(['get', INSTANCE_CRD])).toContain('PHASE');

  await cluster.delete('TemplateInstance', 'platform/reach');
  await cluster.waitUntilGone('TemplateInstance', 'platform/reach');
});

test('settings that are not valid are logged, and the last good ones stay', async () => {
  const target = `${NAMESPACE}/${RELEASE}-settings`;
  const { data } = await cluster.get('ConfigMap', target);
  await cluster.patch('ConfigMap', target, { data: { 'settings.json': '{"trustedNamespaces": "default"}' } });
  await eventually(() => expect(cluster.operator.log()).toContain('trustedNamespaces must be a list'));
  await expect(edit(cluster, 'web')).rejects.toThrow(DENIED);
  await cluster.patch('ConfigMap', target, { data });
  await cluster.upgrade({}, ['--force-conflicts']);
});

test.each(APIS)('with %s switched off, the others run and nothing is deleted', async (off) => {
  const before = await renderedObjects();
  await cluster.upgrade({ [off]: { enabled: false } });
  await eventually(async () => {
    expect(await Promise.all(APIS.map(isRunning))).toEqual(APIS.map((api) => api !== off));
  });
  await expectReady();
  const name = `without-${off.toLowerCase()}`;
  await cluster.apply(off === 'templates' ? managedResource(name) : instance(name, 'locked'));
  await cluster.waitFor('ConfigMap', name);
  expect(await renderedObjects()).toEqual(before);
});

test('an uninstall deletes nothing, and a new install picks everything up without a write', async () => {
  await cluster.upgrade();
  await expectReady();
  await cluster.settle(2000);
  const before = await renderedObjects();
  await cluster.helm(['uninstall', RELEASE, `--namespace=${NAMESPACE}`]);
  await cluster.operator.stop();
  await eventually(() => edit(cluster, 'web', { dryRun: true }));

  await cluster.upgrade();
  const mark = cluster.mark();
  await (await createOperator(cluster.plane, cluster.release, { name: 'reinstalled' })).start();
  await cluster.settle(2000);
  expect(await renderedObjects()).toEqual(before);
  const toOwners = storedWritesSince(mark).filter(({ resource }) => !/webhook|integrationconfigs/.test(resource));
  expect(toOwners).toEqual([]);
  await expect(edit(cluster, 'web')).rejects.toThrow(DENIED);
});
