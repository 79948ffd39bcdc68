import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startStage } from '../../faults/stage.ts';
import { eventually, NAMESPACE } from '../../support/cluster.ts';
import {
  configMap,
  configMapText,
  declare,
  instance,
  managedResource,
  PREFIX,
  template,
  waitToMatch,
} from '../../support/manifests.ts';

let stage;
beforeAll(async () => void (stage = await startStage()));
afterAll(() => stage?.stop());

const strikes = (injection) => eventually(() => expect(injection.hits).toBeGreaterThan(0));

test('an operator that starts on an expired token waits for a new one', async () => {
  const expiry = stage.proxy.expireToken(stage.token);
  await stage.operator.kill();
  expiry.hits = 0;
  const started = stage.operator.start();
  await strikes(expiry);
  await stage.renewToken();
  await expect(started).resolves.toBeUndefined();
});

test('teardown leaves nothing behind after a long run of 500s and one refusal', async () => {
  const { cluster, proxy } = stage;
  await stage.pulse();
  await cluster.waitFor('ConfigMap', 'pulse');
  const when = ({ verb }) => verb === 'delete';
  const outage = proxy.inject({ type: 'status', code: 500 }, { when });
  await cluster.delete('TemplateInstance', 'pulse');
  await strikes(outage);
  await sleep(11_000);
  const refusal = proxy.inject({ type: 'status', code: 403 }, { when, times: 1 });
  outage.remove();
  await cluster.waitUntilGone('TemplateInstance', 'pulse');
  expect([refusal.hits, await cluster.get('ConfigMap', 'pulse')]).toEqual([1, undefined]);
});

/** Has every cluster-wide list of ConfigMaps fail, from the next moment on. */
async function failLists(code) {
  const when = ({ verb, plural, namespace }) => plural === 'configmaps' && !namespace && verb === 'list';
  const failing = stage.proxy.inject({ type: 'status', code }, { when });
  stage.proxy.inject({ type: 'gone' }, { when: ({ plural }) => plural === 'configmaps' });
  await strikes(failing);
  return failing;
}

test.for([500, 403])('what drops out of a render while lists answer %i is pruned afterwards', async (code) => {
  const { cluster, proxy } = stage;
  const [name, selector] = [`dropped-${code}`, { dropped: 'no' }];
  const namespaceSelector = { labelSelector: { matchLabels: selector } };
  await cluster.namespace(name, selector);
  await cluster.apply(managedResource(name, undefined, configMapText(name), { namespaceSelector }));
  await cluster.waitForCondition('ManagedResource', name);
  await failLists(code);
  await cluster.patch('Namespace', name, { metadata: { labels: { dropped: 'yes' } } });
  await waitToMatch(cluster, 'ManagedResource', name, { status: { namespaceCount: 0 } });
  proxy.heal();
  await cluster.waitUntilGone('ConfigMap', `${name}/${name}`);
});

test('teardown does not take a refused cluster-wide list for an empty one', async () => {
  const { cluster, proxy } = stage;
  const target = `${NAMESPACE}/elsewhere`;
  await cluster.apply([template(target, configMapText('elsewhere', '', 'namespace: default')), instance(target)]);
  await cluster.waitForCondition('TemplateInstance', target);
  await failLists(403);
  await cluster.delete('TemplateInstance', target);
  await sleep(1000);
  proxy.heal();
  await cluster.waitUntilGone('TemplateInstance', target);
  expect(await cluster.get('ConfigMap', 'elsewhere')).toBeUndefined();
});

test('a namespace that leaves while its objects are being made loses them', async () => {
  const { cluster, proxy } = stage;
  const namespaceSelector = { labelSelector: { matchLabels: { leaving: 'no' } } };
  await cluster.namespace('leaving', { leaving: 'no' });
  const slow = proxy.inject({ type: 'lag', ms: 1000 }, { when: ({ name }) => name === 'late' });
  await cluster.apply(managedResource('leaving', undefined, configMapText('late'), { namespaceSelector }));
  await cluster.waitFor('ConfigMap', 'leaving/late');
  await cluster.namespace('leaving', { leaving: 'yes' });
  await cluster.waitUntilGone('ConfigMap', 'leaving/late');
  slow.remove();
});

test('a renamed instance keeps its objects, though the new one is slow to start', async () => {
  const { cluster, proxy } = stage;
  await cluster.apply([template('default/old', configMapText('heirloom')), instance('default/old')]);
  const { metadata } = await cluster.waitFor('ConfigMap', 'heirloom');
  const outage = proxy.inject({ type: 'status', code: 500 }, { when: ({ name }) => name === 'new', times: 4 });
  await cluster.apply(instance('default/new', 'default/old'));
  await cluster.delete('TemplateInstance', 'old');
  await cluster.waitForCondition('TemplateInstance', 'new');
  await cluster.waitUntilGone('TemplateInstance', 'old');
  expect([outage.hits, (await cluster.get('ConfigMap', 'heirloom')).metadata.uid]).toEqual([4, metadata.uid]);
});

const reading =
  (wanted) =>
  ({ name, query }) =>
    name === wanted || query.get('fieldSelector')?.endsWith(`=${wanted}`);
const sourced = (name) => ({ valueFrom: { configMapKeyRef: { name, key: 'a' } } });

test.for([
  ['its record', 'plain', ({ name }) => name === 'plain-new', {}],
  ['a parameter', 'reads', reading('source'), { p: sourced('source') }],
])('a renamed instance keeps its objects, though it is first refused %s', async ([, name, when, parameters]) => {
  const { cluster, proxy } = stage;
  const [shared, old, heir] = [name, `${name}-old`, `${name}-new`].map((each) => `default/${each}`);
  await cluster.apply([
    configMap('default/source', { a: 'one' }),
    template(shared, configMapText(name), declare('p')),
    instance(old, shared),
  ]);
  const { metadata } = await cluster.waitFor('ConfigMap', name);
  const refusal = proxy.inject({ type: 'status', code: 403 }, { when });
  await cluster.apply(instance(heir, shared, parameters));
  await strikes(refusal);
  await cluster.delete('TemplateInstance', old);
  await sleep(1000);
  refusal.remove();
  await cluster.waitForCondition('TemplateInstance', heir);
  await cluster.waitUntilGone('TemplateInstance', old);
  expect((await cluster.get('ConfigMap', name)).metadata.uid).toBe(metadata.uid);
});

test('a refused ManagedResource is awaited by the one that it copies, and only briefly by others', async () => {
  const { cluster, proxy } = stage;
  const data = [{ name: 'd', type: 'ConfigMap', ref: { namespace: 'renamed', name: 'data' } }];
  const named = (name) => managedResource(name, '^renamed$', configMapText('estate'), { data });
  await cluster.namespace('renamed');
  await cluster.apply([
    configMap('renamed/data'),
    named('before'),
    managedResource('unrelated', '^renamed$', configMapText('unrelated')),
  ]);
  const { metadata } = await cluster.waitFor('ConfigMap', 'renamed/estate');
  await cluster.waitFor('ConfigMap', 'renamed/unrelated');
  const refusal = proxy.inject({ type: 'status', code: 403 }, { when: reading('data') });
  await cluster.apply(named('after'));
  await cluster.waitForCondition('ManagedResource', 'after', 'Ready', 'False');
  for (const name of ['before', 'unrelated']) await cluster.delete('ManagedResource', name);
  await cluster.waitUntilGone('ConfigMap', 'renamed/unrelated');
  await sleep(500);
  refusal.remove();
  await cluster.waitForCondition('ManagedResource', 'after');
  await cluster.waitUntilGone('ManagedResource', 'before');
  expect((await cluster.get('ConfigMap', 'renamed/estate')).metadata.uid).toBe(metadata.uid);
});

/** Keeps deletes of instances waiting in admission, which comes after the API server has looked for finalizers. */
async function holdDeletes() {
  const { cluster } = stage;
  const [cert, key] = [cluster.plane.certificateFile, cluster.plane.keyFile].map((file) => readFileSync(file));
  const gate = { hits: 0, open: undefined };
  const opened = new Promise((resolve) => (gate.open = resolve));
  const server = createServer({ cert, key }, async (incoming, outgoing) => {
    const { apiVersion, kind, request } = await json(incoming);
    gate.hits++;
    if (!request.dryRun) await opened;
    outgoing.setHeader('content-type', 'application/json');
    outgoing.end(JSON.stringify({ apiVersion, kind, response: { uid: request.uid, allowed: true } }));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const rule = { apiGroups: [PREFIX], apiVersions: ['*'], resources: ['templateinstances'], operations: ['DELETE'] };
  const clientConfig = { url: `https://127.0.0.1:${server.address().port}`, caBundle: cert.toString('base64') };
  const webhook = {
    name: 'gate.example.com',
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    timeoutSeconds: 30,
  };
  await cluster.apply({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name: 'gate' },
    webhooks: [{ ...webhook, clientConfig, rules: [rule] }],
  });
  return gate;
}

test('an owner whose delete overtakes its finalizer is torn down all the same', async () => {
  const { cluster, proxy } = stage;
  const gate = await holdDeletes();
  const noFinalizer = proxy.inject({ type: 'status', code: 500 }, { when: ({ name }) => name === 'hasty' });
  await cluster.apply([template('default/hasty', configMapText('made-in-haste')), instance('default/hasty')]);
  await eventually(async () => {
    await cluster.delete('TemplateInstance', 'hasty', { dryRun: true });
    expect(gate.hits).toBeGreaterThan(0);
  });
  gate.hits = 0;
  const deleted = cluster.delete('TemplateInstance', 'hasty');
  await strikes(gate);
  noFinalizer.remove();
  await cluster.waitFor('ConfigMap', 'made-in-haste');
  gate.open();
  expect(await deleted).toBeUndefined();
  await cluster.waitUntilGone('ConfigMap', 'made-in-haste');
});
