import { once } from 'node:events';
import { createServer } from 'node:net';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { registryProgram, startChartRepository, startRegistry } from '../../support/chart-servers.ts';
import { eventually, NAMESPACE, RELEASE, useTenon } from '../../support/cluster.ts';

const apiVersion = 'templates.v2.stakater.com/v2alpha1';
const login = { username: 'robot', password: 'repository-password' };

const settings = `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  greeting: {{ .Values.greeting | quote }}
  namespace: {{ .Release.Namespace }}
  minor: {{ .Capabilities.KubeVersion.Minor | quote }}
  hasTemplates: {{ .Capabilities.APIVersions.Has "${apiVersion}/Template" | quote }}
{{- if hasPrefix "bad" .Values.greeting }}{{ fail (print "refusing " .Values.greeting) }}{{ end }}
`;
const password = `apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
data:
  password: {{ randAlphaNum 20 | b64enc }}
`;
const hook = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: hook, annotations: {helm.sh/hook: pre-install}}\n';
const crd = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`;
const plain = { 'values.yaml': 'greeting: hello', 'templates/settings.yaml': settings, 'templates/hook.yaml': hook };

const cluster = useTenon({
  grants: {
    'template-operator-v2': [
      ...['configmaps', 'secrets'],
      ...['customresourcedefinitions.apiextensions.k8s.io', 'widgets.example.com'],
    ],
  },
});

let charts, plainChart;
beforeAll(async () => {
  charts = await startChartRepository();
  plainChart = await charts.publish({ name: 'app', files: plain });
  await cluster.namespace('team');
});
afterAll(() => charts?.stop());

const template = (name, repository, namespace = NAMESPACE) => ({
  apiVersion,
  kind: 'Template',
  metadata: { name, namespace },
  spec: {
    targetNamespaces: { explicit: { allow: { literal: ['team'] } } },
    sync: { mode: 'revert' },
    parameters: [{ name: 'greeting', value: 'hi' }],
    helm: { chart: { repository }, valuesTemplate: 'greeting: {{ .parameters.greeting | quote }}' },
  },
});

const instance = (name, { namespace = 'team', from = NAMESPACE, greeting } = {}) => ({
  apiVersion,
  kind: 'TemplateInstance',
  metadata: { name, namespace },
  spec: { templateRef: { name, namespace: from }, parameters: greeting ? [{ name: 'greeting', ...greeting }] : [] },
});

const secret = (name, stringData, namespace = NAMESPACE) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name, namespace },
  stringData,
});

const ready = (target) => cluster.waitForCondition('TemplateInstance', target);
const failed = async (target) => {
  await cluster.waitForCondition('TemplateInstance', target, 'Ready', 'False');
  return JSON.stringify((await cluster.get('TemplateInstance', target)).status);
};

test("renders a chart with the cluster's capabilities, and follows its parameters and version", async () => {
  const first = await charts.publish({
    name: 'app',
    version: '0.9.0',
    files: { ...plain, 'templates/old.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: old}' },
  });
  await cluster.apply([template('web', first), instance('web')]);
  await ready('team/web');
  const { minor } = await cluster.discovery.serverVersion();
  const rendered = await cluster.get('ConfigMap', 'team/web');
  expect(rendered.data).toEqual({ greeting: 'hi', namespace: 'team', minor, hasTemplates: 'true' });
  expect(await cluster.get('ConfigMap', 'team/old')).toBeDefined();
  expect(await cluster.get('ConfigMap', 'team/hook')).toBeUndefined();
  await cluster.waitForCondition('Template', `${NAMESPACE}/web`, 'SourceAccessible', 'True/RepositoryReachable');

  await cluster.apply([template('web', plainChart), instance('web', { greeting: { value: 'a: b\n---' } })]);
  await cluster.waitUntilGone('ConfigMap', 'team/old');
  await eventually(async () =>
    expect(await cluster.get('ConfigMap', 'team/web')).toMatchObject({
      metadata: { uid: rendered.metadata.uid },
      data: { greeting: 'a: b\n---' },
    }),
  );
});

test('a chart that cannot be pulled is a condition, and what was rendered stays', async () => {
  await cluster.apply([template('kept', plainChart), instance('kept')]);
  await ready('team/kept');
  const before = await cluster.get('ConfigMap', 'team/kept');

  await cluster.apply(template('kept', { ...plainChart, version: '9.9.9' }));
  const target = `${NAMESPACE}/kept`;
  const source = await cluster.waitForCondition('Template', target, 'SourceAccessible', 'False/RepositoryUnreachable');
  expect(source.message).toMatch(/^source access failed: failed to pull chart app 9.9.9/);
  expect((await cluster.get('Template', target)).status.phase).toBe('Error');
  expect(await failed('team/kept')).toContain('9.9.9');
  expect(await cluster.get('ConfigMap', 'team/kept')).toEqual(before);

  await cluster.apply(template('kept', plainChart));
  await ready('team/kept');
});

test("a chart's failure is quoted, unless the values came from a Secret", async () => {
  await cluster.apply([template('failing', plainChart), instance('failing', { greeting: { value: 'bad-literal' } })]);
  expect(await failed('team/failing')).toContain('refusing bad-literal');

  const greeting = { valueFrom: { secretKeyRef: { name: 'greeting', key: 'text' } } };
  await cluster.apply([secret('greeting', { text: 'bad-hunter2' }, 'team'), instance('failing', { greeting })]);
  const status = await eventually(async () => {
    const text = await failed('team/failing');
    expect(text).toContain('app/templates/settings.yaml');
    expect(text).not.toContain('bad-literal');
    return text;
  });
  expect(status + cluster.operator.log()).not.toContain('hunter2');
});

test("a tenant's text cannot add to a chart that leaves it unquoted, unless the Template allows it", async () => {
  const unquoted = `apiVersion: v1
kind: ConfigMap
metadata: {name: loose}
data:
  greeting: {{ .Values.greeting }}
{{- if hasPrefix "x" .Values.greeting }}{{ fail "no x" }}{{ end }}`;
  const loose = template('loose', await charts.publish({ name: 'loose', files: { 'templates/a.yaml': unquoted } }));
  const expectRefusal = async (value, message) => {
    await cluster.apply(instance('loose', { greeting: { value } }));
    await eventually(async () => expect(await failed('team/loose')).toContain(message));
  };
  await cluster.apply(loose);
  await expectRefusal('"quoted"', 'cannot check the text in .Values.greeting');
  await expectRefusal('hi\n  added: key', "the text in .Values.greeting changes the structure of the chart's output");
  expect(await cluster.get('ConfigMap', 'team/loose')).toBeUndefined();

  loose.metadata.annotations = { 'tenon.dev/raw-output': 'true' };
  await cluster.apply(loose);
  expect((await cluster.waitFor('ConfigMap', 'team/loose')).data).toEqual({ greeting: 'hi', added: 'key' });
});

test("applies a chart's CRD before the objects of its kind", async () => {
  const widget = 'apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: first}';
  const chart = await charts.publish({ name: 'widgets', files: { 'crds/a.yaml': crd, 'templates/a.yaml': widget } });
  const trusted = template('widgets', chart);
  delete trusted.spec.targetNamespaces;
  await cluster.apply([trusted, instance('widgets', { namespace: NAMESPACE })]);
  await ready(`${NAMESPACE}/widgets`);
  expect(await cluster.get('Widget', `${NAMESPACE}/first`)).toBeDefined();
});

test('a generated password survives a restart without a write', async () => {
  const chart = await charts.publish({ name: 'database', files: { ...plain, 'templates/password.yaml': password } });
  await cluster.apply([template('database', chart), instance('database')]);
  await ready('team/database');
  const before = await cluster.get('Secret', 'team/database');

  await cluster.operator.stop();
  const mark = cluster.mark();
  // Its return shows that the chart has been rendered again.
  await cluster.delete('ConfigMap', 'team/database');
  await cluster.operator.start();
  await cluster.waitFor('ConfigMap', 'team/database');
  await cluster.settle();
  expect(
    cluster.writesSince(mark).filter((write) => write.resource === 'secrets' && write.namespace === 'team'),
  ).toEqual([]);
  expect(await cluster.get('Secret', 'team/database')).toEqual(before);
});

test.for([
  ['repository', startChartRepository],
  ['registry', startRegistry],
])('pulls from a private %s once its Secret exists', async ([name, startServer], { skip }) => {
  skip(name === 'registry' && !registryProgram, 'needs docker-registry');
  const server = await startServer({ login });
  onTestFinished(server.stop);
  const chart = { ...(await server.publish({ name: 'app', files: plain })), auth: { secretRef: { name } } };
  await cluster.apply([template(name, chart), instance(name)]);
  const source = await cluster.waitForCondition('Template', `${NAMESPACE}/${name}`, 'SourceAccessible', 'False');
  expect(source.message).toContain(`failed to get auth secret ${name} in namespace ${NAMESPACE}`);

  await cluster.apply(secret(name, server.dockerConfig ? { '.dockerconfigjson': server.dockerConfig } : login));
  await ready(`team/${name}`);
  await cluster.waitForCondition('Template', `${NAMESPACE}/${name}`, 'Valid');
  expect((await cluster.get('ConfigMap', `team/${name}`)).data.greeting).toBe('hi');
  expect(cluster.operator.log()).not.toContain(login.password);
});

test("a tenant's Template reaches only a repository that an administrator lists", async () => {
  const other = await startChartRepository();
  onTestFinished(other.stop);
  const chart = await other.publish({ name: 'app', files: plain });
  await cluster.apply([template('own', chart, 'team'), instance('own', { from: 'team' })]);
  expect(await failed('team/own')).toContain('helmRepositories');
  await cluster.waitForCondition('Template', 'team/own', 'Valid', 'False');
  expect(other.requests).toEqual([]);

  await cluster.upgrade({ templates: { helmRepositories: [other.url] } });
  await ready('team/own');
});

test('a stop does not wait for a silent repository, and does not blame it', async () => {
  const silent = createServer((socket) => socket.on('error', () => {}).resume());
  onTestFinished(() => silent.close());
  await once(silent.listen(0, '127.0.0.1'), 'listening');
  const pulling = once(silent, 'connection');
  const chart = { ...plainChart, url: `http://127.0.0.1:${silent.address().port}` };
  await cluster.apply([template('silent', chart), instance('silent')]);
  await pulling;

  expect(await cluster.operator.stop()).toBe(0);
  expect((await cluster.get('Lease', `${NAMESPACE}/${RELEASE}`)).spec.holderIdentity).toBeFalsy();
  const owners = [cluster.get('Template', `${NAMESPACE}/silent`), cluster.get('TemplateInstance', 'team/silent')];
  expect(JSON.stringify(await Promise.all(owners))).not.toContain('cancelled');
});
