import { beforeAll, expect, test } from 'vitest';
import { eventually, NAMESPACE, RELEASE, useTenon } from '../../support/cluster.ts';
import { DENIED, edit, instance, metric, template } from './manifests.ts';

const cluster = useTenon({ grants: { 'template-operator-v2': ['configmaps', 'services'] } });
const STRICT = { mode: 'strict' };

async function rendered(name, templateName = 'locked', namespace = 'default', kind = 'ConfigMap') {
  await cluster.apply(instance(name, templateName, namespace));
  return cluster.waitFor(kind, `${namespace}/${name}`, { interval: 1 });
}

beforeAll(() =>
  cluster.apply([
    template('locked', STRICT),
    template('partly', { ...STRICT, ignoreFields: ['data.free', 'metadata.labels', 'metadata.finalizers'] }),
    template('loose', { mode: 'revert' }),
  ]),
);

test('refuses edits and deletes from the moment the object exists', async () => {
  await rendered('web');
  const prefix =
    'admission webhook "sync-enforcement.templates.v2.stakater.com" denied the request: ' +
    'resource is managed by sync-enabled TemplateInstance default/web; ';
  await expect(edit(cluster, 'web')).rejects.toMatchObject({ status: 403, message: prefix + DENIED });
  await expect(cluster.delete('ConfigMap', 'web')).rejects.toThrow(`${prefix}deletion is not allowed`);
  await expect(cluster.patch('ConfigMap', 'web', {})).rejects.toThrow(DENIED);
  const collection = { method: 'DELETE', path: '/api/v1/namespaces/default/configmaps' };
  await expect(cluster.client.request(collection)).rejects.toThrow('deletion is not allowed');
  const series = 'tenon_admission_seconds_count{path="/validate-rendered-resource",result="denied"}';
  expect(await metric(cluster.operator, series)).toBe(4);
  await cluster.waitForCondition('Template', `${NAMESPACE}/locked`, 'EnforcementActive', 'True/WebhookActive');
});

test('allows edits to ignored fields, but not to the labels that protect the object', async () => {
  await rendered('part', 'partly');
  await cluster.patch('ConfigMap', 'part', { data: { free: 'mine' }, metadata: { labels: { team: 'a' } } });
  await expect(edit(cluster, 'part')).rejects.toThrow(DENIED);
  const unlabel = { metadata: { labels: { 'tenon.dev/strict': null } } };
  await expect(cluster.patch('ConfigMap', 'part', unlabel)).rejects.toThrow(DENIED);
});

test('lets status be written, unless the write changes labels', async () => {
  const service =
    '{apiVersion: v1, kind: Service, metadata: {name: lb}, spec: {type: LoadBalancer, ports: [{port: 80}]}}';
  await cluster.apply(template('service', STRICT, service));
  await rendered('lb', 'service', 'default', 'Service');
  const patchStatus = (body) => cluster.patch('Service', 'lb', body, { subresource: 'status' });
  await patchStatus({ status: { loadBalancer: { ingress: [{ hostname: 'lb.example.com' }] } } });
  await expect(patchStatus({ metadata: { labels: { 'tenon.dev/strict': null } } })).rejects.toThrow(DENIED);
});

test('leaves a copy of a rendered object editable and deletable', async () => {
  const { metadata, ...original } = await rendered('original');
  const { labels, annotations } = metadata;
  await cluster.create({ ...original, metadata: { name: 'copy', labels, annotations } });
  expect((await edit(cluster, 'copy')).data.fixed).toBe('edited');
  await cluster.delete('ConfigMap', 'copy');
});

test('allows edits while the instance is suspended, and undoes them after', async () => {
  await rendered('paused');
  const suspend = (value) =>
    cluster.patch('TemplateInstance', 'paused', { metadata: { annotations: { 'tenon.dev/suspend': value } } });
  await suspend('true');
  await eventually(() => edit(cluster, 'paused'));
  await suspend(null);
  await eventually(async () => expect((await cluster.get('ConfigMap', 'paused')).data.fixed).toBe('rendered'));
  await expect(edit(cluster, 'paused')).rejects.toThrow(DENIED);
});

test("lets an object that is being deleted lose another controller's finalizer", async () => {
  await rendered('held', 'partly');
  await cluster.patch('ConfigMap', 'held', { metadata: { finalizers: ['example.com/hold'] } });
  await cluster.patch('TemplateInstance', 'held', { spec: { templateRef: { name: 'nothing' } } });
  await cluster.apply(template('nothing', STRICT, '# nothing'));
  await eventually(async () =>
    expect((await cluster.get('ConfigMap', 'held')).metadata.deletionTimestamp).toBeDefined(),
  );
  await cluster.patch('ConfigMap', 'held', { metadata: { finalizers: null } });
  await cluster.waitUntilGone('ConfigMap', 'held');
});

test('with the operator stopped, only edits to strict objects fail', async () => {
  await cluster.namespace('doomed');
  await Promise.all([rendered('kept'), rendered('open', 'loose'), rendered('gone', 'locked', 'doomed')]);
  await cluster.operator.stop();
  await expect(edit(cluster, 'kept')).rejects.toThrow('failed calling webhook');
  await edit(cluster, 'open');
  await cluster.delete('ConfigMap', 'open');
  await cluster.apply(instance('later', 'locked'));
  await cluster.delete('Namespace', 'doomed');
  await cluster.waitUntilGone('ConfigMap', 'doomed/gone');
  await cluster.operator.start();
  await expect(edit(cluster, 'kept')).rejects.toThrow(DENIED);
  await cluster.waitUntilGone('Namespace', 'doomed', { timeout: 60_000 });
});

test('EnforcementActive follows the webhook configuration', async () => {
  const enforcement = (expected) =>
    cluster.waitForCondition('Template', `${NAMESPACE}/locked`, 'EnforcementActive', expected);
  await rendered('told');
  await cluster.delete('ValidatingWebhookConfiguration', RELEASE);
  await enforcement('False/WebhookInactive');
  await cluster.upgrade();
  await enforcement('True/WebhookActive');
  await expect(edit(cluster, 'told')).rejects.toThrow(DENIED);

  const elsewhere = { op: 'replace', path: '/webhooks/0/clientConfig/url' };
  const value = `https://${cluster.release.webhookAddress}/missing`;
  await cluster.patch('ValidatingWebhookConfiguration', RELEASE, [{ ...elsewhere, value }]);
  await enforcement('Unknown/WebhookStateUnknown');
  const readiness = await fetch(`${cluster.operator.httpUrl}/readyz`);
  expect([readiness.status, await readiness.text()]).toEqual([503, expect.stringContaining('failed calling webhook')]);
  expect((await fetch(`${cluster.operator.httpUrl}/readyz/admission`)).status).toBe(200);
});

test('works through a Service, as it does in a pod', async () => {
  await cluster.delete('ValidatingWebhookConfiguration', RELEASE);
  await cluster.upgrade({}, ['--set-string=webhook.url=']);
  // With no nodes, only an ExternalName leads anywhere. The API server still expects the Service's name in the certificate.
  const [externalName, port] = cluster.release.webhookAddress.split(':');
  const spec = { type: 'ExternalName', externalName, clusterIP: null, clusterIPs: null };
  await cluster.patch('Service', `${NAMESPACE}/${RELEASE}`, { spec });
  const { webhooks } = await cluster.get('ValidatingWebhookConfiguration', RELEASE);
  const toPort = (_, at) => ({ op: 'replace', path: `/webhooks/${at}/clientConfig/service/port`, value: Number(port) });
  await cluster.patch('ValidatingWebhookConfiguration', RELEASE, webhooks.map(toPort));
  await cluster.waitForCondition('Template', `${NAMESPACE}/locked`, 'EnforcementActive');
  await expect(edit(cluster, 'told')).rejects.toThrow(DENIED);
});
