import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, test } from 'vitest';
import { operatorToken } from '../../../src/sandbox/tenon.ts';
import { eventually, NAMESPACE, RELEASE, useTenon } from '../../support/cluster.ts';
import { provision, quota, tenant } from '../tenants/fixture.ts';
import { DENIED, edit, GRANTS, instance, managedResource, metric, template } from './manifests.ts';

const cluster = useTenon({ grants: GRANTS });
const APIS = ['templates', 'managedResources', 'tenants', 'onboarding'];
const INSTANCE_CRD = 'templateinstances.templates.v2.stakater.com';

const renderedObjects = () => Promise.all(['web', 'shared'].map((name) => cluster.waitFor('ConfigMap', name)));
const storedWritesSince = (mark) => cluster.writesSince(mark).filter(({ uri }) => !uri.includes('dryRun'));
const isRunning = async (api) => !Number.isNaN(await metric(cluster.operator, `tenon_owners{api="${api}"}`));
const expectReady = () =>
  eventually(async () => expect(await (await fetch(`${cluster.operator.httpUrl}/readyz`)).text()).toBe('ok\n'));

/** Helm 4 applies on the server, and so objects to the fields that these tests edit by hand. */
async function upgradeOverEdits(values) {
  const isHelm3 = (await cluster.helm(['version', '--short'])).startsWith('v3');
  await cluster.upgrade(values, isHelm3 ? [] : ['--force-conflicts']);
}

async function reinstall() {
  await cluster.upgrade();
  // The ServiceAccount is a new one, so the old token is void.
  cluster.plane.writeKubeconfig(cluster.operator.name, await operatorToken(cluster.plane, cluster.release));
  await cluster.operator.start();
}

async function createOwners() {
  await cluster.apply([template('locked', { mode: 'strict' }), instance('web', 'locked'), managedResource('shared')]);
  await cluster.apply(quota('open'));
  await provision(cluster, tenant('blue'));
  await renderedObjects();
}

beforeAll(createOwners);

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
  await upgradeOverEdits({ trustedNamespaces: ['platform'] });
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
  await upgradeOverEdits();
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

  const mark = cluster.mark();
  await reinstall();
  await cluster.settle(2000);
  expect(await renderedObjects()).toEqual(before);
  // The Template's EnforcementActive may have reported the webhook's absence.
  const expected = /validatingwebhookconfigurations|templates\/locked\/status/;
  expect(storedWritesSince(mark).filter(({ uri }) => !expected.test(uri))).toEqual([]);
  await expect(edit(cluster, 'web')).rejects.toThrow(DENIED);
});

describe('the steps under "Remove for good" in docs/install.md', () => {
  const [, section] = readFileSync('docs/install.md', 'utf8').split('## Remove for good');
  const [naming, deleting, keeping, finishing] = section.match(/(?<=```sh\n)[^`]+/g);

  const follow = (...steps) => promisify(execFile)('sh', ['-ec', naming + steps.join('')], { env: cluster.plane.env });

  test('delete what was rendered', async () => {
    await follow(deleting);
    await cluster.operator.stop();
    expect(await cluster.list('ConfigMap', { labelSelector: 'tenon.dev/owner' })).toEqual([]);
    expect(await cluster.get('Namespace', 'blue-dev')).toBeDefined();
  });

  test('or keep it, and leave nothing else', async () => {
    await reinstall();
    await createOwners();
    const uids = async () => (await renderedObjects()).map(({ metadata }) => metadata.uid);
    const before = await uids();
    await cluster.helm(['uninstall', RELEASE, `--namespace=${NAMESPACE}`]);
    await cluster.operator.stop();
    await follow(keeping, finishing);
    expect(await uids()).toEqual(before);
    const kinds = 'crds,clusterroles,clusterrolebindings,validatingadmissionpolicies,validatingadmissionpolicybindings';
    expect(await cluster.kubectl(['get', kinds, '-o', 'name'])).not.toMatch(/tenon|tenant|stakater|kubensync|openbao/);
  });
});
