import { loadAll } from 'js-yaml';
import { beforeAll, describe, expect, test } from 'vitest';
import { defaultSettings } from '../../../src/engine/settings.ts';
import { eventually, NAMESPACE, RELEASE, useTenon } from '../../support/cluster.ts';

const cluster = useTenon({ start: false, controllers: [] });

const KINDS = {
  Template: 'templates.v2.stakater.com/v2alpha1',
  TemplateInstance: 'templates.v2.stakater.com/v2alpha1',
  ManagedResource: 'automation.kubensync.com/v1alpha1',
};
/** Without strict validation, as most clients other than kubectl write. */
const submit = (kind, spec) =>
  cluster.create(`{apiVersion: ${KINDS[kind]}, kind: ${kind}, metadata: {name: trial}, spec: {${spec}}}`, {
    dryRun: true,
    strict: false,
  });

const chart = (repository) => `helm: {chart: {repository: {name: web, ${repository}}}}`;
const HELM = chart('url: "oci://example.com", version: 1.2.3');
const SOURCE = 'apiVersion: v1, kind: Service';
const output = (source, jsonPath = '{.a}') =>
  `gotemplate: a, outputs: [{name: a, ${source}, fields: [{name: a, jsonPath: "${jsonPath}"}]}]`;
const parameter = (fields) => `templateRef: {name: a, namespace: a}, parameters: [{name: a, ${fields}}]`;
const fieldRef = (fields) => parameter(`valueFrom: {objectFieldRef: {${SOURCE}, ${fields}}}`);
const SELECTOR = 'namespaceSelector: {matchLabels: {a: b}}';
const labels = (selector) => `namespaceSelector: {labelSelector: {${selector}}}`;

describe('the CRDs', () => {
  // The API server takes a moment to load admission policies.
  beforeAll(() => eventually(() => expect(submit('ManagedResource', 'typo: 1')).rejects.toThrow('unknown field')));

  // prettier-ignore
  test.each([
    ['Template', 'sync: {}', 'exactly one of gotemplate or helm must be specified'],
    ['Template', `gotemplate: a, ${HELM}`, 'exactly one of gotemplate or helm must be specified'],
    ['Template', chart('url: "ftp://example.com", version: 1.2.3'), 'repository.url'],
    ['Template', chart('url: "oci://example.com", version: ^1.2.3'), 'repository.version'],
    ['Template', 'gotemplate: a, parameters: [{name: a}, {name: a}]', 'Duplicate value'],
    ['Template', 'gotemplate: a, parameters: [{name: a, required: true, disableOverride: true}]', 'parameter cannot be both required and non-overridable'],
    ['Template', 'gotemplate: a, sync: {mode: always}', 'Unsupported value'],
    ['Template', output('keyTemplate: a'), 'each outputs entry must set exactly one combination'],
    ['Template', output(`from: {${SOURCE}, name: a}, fromAll: {${SOURCE}}`), 'each outputs entry must set exactly one combination'],
    ['Template', output(`fromAll: {${SOURCE}}, forEach: "{.a}", keyTemplate: a`), 'each outputs entry must set exactly one combination'],
    ['Template', output(`from: {${SOURCE}, name: a}, forEach: "{.a}"`), 'keyTemplate is required when forEach is set'],
    ['Template', output(`from: {${SOURCE}, name: a}, forEach: .a, keyTemplate: a`), 'forEach must be a single JSONPath query wrapped in {...}'],
    ['Template', output(`fromAll: {${SOURCE}}`, '{.a}{.b}'), 'jsonPath must be a single JSONPath query wrapped in {...}'],
    ['Template', output('fromAll: {apiVersion: a/b/c, kind: A}'), "apiVersion must be 'version' or 'group/version'"],
    ['Template', output('fromAll: {apiVersion: v1, kind: Secret}'), 'reading from Secrets is not allowed'],
    ['Template', output('from: {apiVersion: v1, kind: Secret, name: a}'), 'reading from Secrets is not allowed'],
    ['Template', 'gotemplate: a, targetNamespaces: {explicit: {alow: {literal: [a]}}}', 'spec.targetNamespaces.explicit has an unknown field'],
    ['Template', 'gotemplate: a, targetNamespaces: {explicit: {deny: {literals: [a]}}}', 'explicit.deny has an unknown field'],
    ['Template', 'gotemplate: a, targetNamespaces: {selector: {team: a}}', 'selector has an unknown field'],
    ['TemplateInstance', 'templateRef: {name: a}', 'templateRef.namespace: Required'],
    ['TemplateInstance', parameter(''), 'each parameter must set exactly one of value or valueFrom'],
    ['TemplateInstance', parameter('value: a, valueFrom: {secretKeyRef: {name: a, key: a}}'), 'exactly one of value or valueFrom'],
    ['TemplateInstance', parameter('value: 1'), 'must be of type string'],
    ['TemplateInstance', parameter('valueFrom: {}'), 'at least 1 properties'],
    ['TemplateInstance', parameter('defaultValue: a'), 'defaultValue is only allowed with valueFrom'],
    ['TemplateInstance', parameter('value: a, defaultValue: a'), 'value and defaultValue are mutually exclusive'],
    ['TemplateInstance', fieldRef('jsonPath: items'), 'jsonPath must start with a dot'],
    ['TemplateInstance', fieldRef('jsonPath: "{.items}"'), 'jsonPath must not be wrapped in curly braces'],
    ['TemplateInstance', fieldRef(`jsonPath: .a, namespace: a, ${SELECTOR}`), 'namespace and namespaceSelector are mutually exclusive'],
    ['TemplateInstance', fieldRef(`jsonPath: .a, name: a, ${SELECTOR}`), 'namespaceSelector requires LIST mode'],
    ['TemplateInstance', fieldRef('jsonPath: .a, namespaceSelector: {matchLabel: {a: b}}'), 'must specify a non-empty matchLabels or matchExpressions'],
    ['ManagedResource', 'namespaceSelecter: {regex: a}', 'spec has an unknown field'],
    ['ManagedResource', 'namespaceSelector: {matchLabels: {a: b}}', 'its fields are regex, labelSelector'],
    ['ManagedResource', labels('matchLabel: {a: b}'), 'its fields are matchLabels, matchExpressions'],
    ['ManagedResource', labels('matchExpressions: {key: a, operator: Exists}'), 'must be a list of'],
    ['ManagedResource', labels('matchExpressions: [{key: a, operator: NotIn, value: [b]}]'), 'must be a list of'],
    ['ManagedResource', labels('matchExpressions: [{key: a, operator: NotIn, values: b}]'), 'must be a list of'],
  ])('refuse a %s with %s', (kind, spec, message) => expect(submit(kind, spec)).rejects.toThrow(message));

  test.each([
    ['Template', `${HELM}, sync: {}`, { helm: { version: 'v3' }, sync: { mode: 'off' } }],
    ['Template', 'gotemplate: a, parameters: [{name: a, value: {b: [1]}}]', { parameters: [{ value: { b: [1] } }] }],
    ['Template', output(`from: {${SOURCE}, name: a}, forEach: "{.a}", keyTemplate: a`), { outputs: [{ name: 'a' }] }],
    ['TemplateInstance', parameter('value: ""'), { parameters: [{ value: '' }] }],
    ['TemplateInstance', fieldRef(`jsonPath: .items, ${SELECTOR}`), { parameters: [{ name: 'a' }] }],
    ['ManagedResource', labels('matchLabels: {}, matchExpressions: {}'), { namespaceSelector: {} }],
    ['ManagedResource', labels('matchExpressions: [{key: a, operator: In, values: [b]}]'), { namespaceSelector: {} }],
  ])('accept a %s with %s', async (kind, spec, stored) => {
    expect((await submit(kind, spec)).spec).toMatchObject(stored);
  });
});

describe('the accounts', () => {
  const operator = `system:serviceaccount:${NAMESPACE}:${RELEASE}`;

  async function may(user, verb, resource, namespace, name) {
    const spec = { user, resourceAttributes: { verb, resource, namespace, name } };
    const review = { apiVersion: 'authorization.k8s.io/v1', kind: 'SubjectAccessReview', metadata: {}, spec };
    return (await cluster.create(review)).status.allowed;
  }

  test.each([
    [operator, 'get', 'secrets', NAMESPACE, 'unrelated'],
    [operator, 'list', 'secrets', NAMESPACE],
    [operator, 'create', 'configmaps', 'default'],
    [operator, 'impersonate', 'serviceaccounts', NAMESPACE, 'default'],
    [`${operator}-template-operator-v2`, 'create', 'configmaps', NAMESPACE],
    [`${operator}-template-operator-v2`, 'get', 'secrets', NAMESPACE, `${RELEASE}-key`],
    [`${operator}-managed-resources`, 'create', 'configmaps', 'default'],
  ])('%s may not %s %s in %s', async (...request) => expect(await may(...request)).toBe(false));

  test('gain what the values grant', async () => {
    const extraRules = [{ apiGroups: [''], resources: ['configmaps'], verbs: ['create'] }];
    await cluster.upgrade({ impersonation: { enabled: true }, managedResources: { extraRules } });
    await eventually(async () => {
      expect(await may(operator, 'impersonate', 'serviceaccounts', 'default', 'default')).toBe(true);
      expect(await may(`${operator}-managed-resources`, 'create', 'configmaps', 'default')).toBe(true);
    });
  });
});

describe('the values', () => {
  const render = async (values) =>
    loadAll(
      await cluster.helm(['template', 'other', 'chart', '-n', 'ops', '-f', '-'], { input: JSON.stringify(values) }),
    );
  const find = (objects, kind, name = 'other') => objects.find((it) => it?.kind === kind && it.metadata.name === name);

  test("default to the operator's own settings", async () => {
    const stored = JSON.parse(find(await render({}), 'ConfigMap', 'other-settings').data['settings.json']);
    expect({ ...stored, namespace: 'ops', release: 'other' }).toEqual(defaultSettings('ops', 'other'));
  });

  test('give a pod that the restricted Pod Security level admits', async () => {
    await cluster.namespace('ops', { 'pod-security.kubernetes.io/enforce': 'restricted' });
    const objects = await render({ tolerations: [{ operator: 'Exists' }], extraEnvVars: [{ name: 'A', value: 'b' }] });
    await cluster.apply(find(objects, 'ServiceAccount'));
    const { spec } = find(objects, 'Deployment').spec.template;
    const pod = await cluster.create({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: 'a', namespace: 'ops' },
      spec,
    });
    expect(pod.spec.containers[0].env).toEqual([{ name: 'A', value: 'b' }]);
  });

  test("move the webhooks' port", async () => {
    const objects = await render({ webhook: { port: 10250 } });
    const [{ args, ports }] = find(objects, 'Deployment').spec.template.spec.containers;
    const { targetPort } = find(objects, 'Service').spec.ports.find(({ port }) => port === 443);
    expect(args).toContain('--webhook-address=:10250');
    expect(ports).toContainEqual({ name: targetPort, containerPort: 10250 });
  });

  test('switch on monitoring and cert-manager', async () => {
    const on = { enabled: true, labels: { release: 'prometheus' } };
    const metrics = { serviceMonitor: on, alerts: on, dashboard: on };
    const objects = await render({ metrics, certManager: { enabled: true } });
    expect(find(objects, 'ServiceMonitor').metadata.labels).toMatchObject(on.labels);
    expect(find(objects, 'PrometheusRule').spec.groups[0].name).toBe('tenon');
    expect(JSON.parse(find(objects, 'ConfigMap', 'other-dashboard').data['tenon.json']).title).toBe('Tenon');
    const certificate = { secretName: 'other-webhook-tls', dnsNames: ['other.ops.svc'], issuerRef: { name: 'other' } };
    expect(find(objects, 'Certificate', 'other-webhook').spec).toMatchObject(certificate);
  });

  test.each([{ trustedNamespace: ['a'] }, { trustedNamespaces: 'a' }, { brake: { fraction: 50 } }])(
    'are refused when they are %j',
    (values) => expect(render(values)).rejects.toThrow('schema'),
  );
});
