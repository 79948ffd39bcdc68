import { beforeAll, expect, test } from 'vitest';
import { conditionOf, eventually, NAMESPACE as HOME, useTenon } from '../../support/cluster.ts';
import { configMap, configMapText, declare, instance, secret, template, waitToMatch } from '../../support/manifests.ts';

const cluster = useTenon({ grants: { 'template-operator-v2': ['configmaps', 'secrets'] } });
const TI = 'TemplateInstance';
const echo = (name) => configMapText(name, 'value: {{ toJson .parameters.p | quote }}');
const field = (ref) => ({ valueFrom: { objectFieldRef: { apiVersion: 'v1', kind: 'ConfigMap', ...ref } } });
const shows = (name, value) =>
  waitToMatch(cluster, 'ConfigMap', `${HOME}/${name}`, { data: { value: JSON.stringify(value) } });
const run = (name, declared, given) =>
  cluster.apply([
    template(`${HOME}/${name}`, echo(name), { parameters: [{ name: 'p', ...declared }] }),
    instance(`${HOME}/${name}`, undefined, given === undefined ? {} : { p: given }),
  ]);

beforeAll(async () => {
  for (const name of ['east', 'west']) await cluster.namespace(name, { region: 'yes' });
  const labels = { set: 'yes' };
  await cluster.apply([
    configMap('west/b', { key: 'B' }, { labels }),
    configMap('east/z', { key: 'Z', empty: '' }, { labels }),
    configMap('east/a', { key: 'A' }, { labels }),
  ]);
});

test.concurrent.for([
  ['default', { value: 'text' }, undefined, 'text'],
  ['structured-default', { value: { list: [1, true] }, type: 'object' }, undefined, { list: [1, true] }],
  ['override', { value: 'text' }, 'mine', 'mine'],
  ['empty-literal', { value: 'text' }, '', ''],
  ['unset', {}, undefined, ''],
  ['unset-array', { type: 'array' }, undefined, []],
  ['unset-object', { type: 'object' }, undefined, {}],
  ['number', { type: 'number' }, '1e3', '1e3'],
  ['bool', { type: 'bool' }, '0', '0'],
  ['key', {}, { valueFrom: { configMapKeyRef: { namespace: 'east', name: 'a', key: 'key' } } }, 'A'],
  [
    'empty-key',
    {},
    { valueFrom: { configMapKeyRef: { namespace: 'east', name: 'z', key: 'empty' } }, defaultValue: 'no' },
    '',
  ],
  ['get-scalar', {}, field({ namespace: 'east', name: 'a', jsonPath: '.data.key' }), 'A'],
  ['get-map', { type: 'object' }, field({ namespace: 'east', name: 'a', jsonPath: '.data' }), { key: 'A' }],
  ['list-sorted', { type: 'array' }, field({ namespace: 'east', jsonPath: '.items[*].data.key' }), ['A', 'Z']],
  ['list-of-one', {}, field({ namespace: 'west', jsonPath: '.items[*].data.key' }), ['B']],
  ['list-empty', {}, field({ namespace: 'kube-node-lease', jsonPath: '.items' }), []],
  ['list-cluster', {}, field({ jsonPath: ".items[?(@.metadata.labels.set=='yes')].metadata.name" }), ['a', 'z', 'b']],
])('resolves %s', async ([name, declared, given, expected]) => {
  await run(name, declared, given);
  await shows(name, expected);
});

test.concurrent.for([
  ['required', { required: true, value: 'ignored' }, undefined, 'InvalidParameter', 'is required'],
  ['required-empty', { required: true }, '', 'InvalidParameter', 'is required'],
  [
    'fixed',
    { disableOverride: true },
    'x',
    'OverrideNotAllowed',
    'parameter "p" cannot be overridden by this instance',
  ],
  ['not-number', { type: 'number' }, 'ten', 'InvalidParameter', 'parameter "p": expected number, got "ten"'],
  ['not-bool', { type: 'bool' }, 'yes', 'InvalidParameter', 'expected bool'],
  ['not-array', { type: 'array' }, '[1]', 'InvalidParameter', 'expected array'],
  [
    'not-string',
    { type: 'string' },
    field({ namespace: 'east', name: 'a', jsonPath: '.data' }),
    'InvalidParameter',
    'expected string',
  ],
  [
    'no-key',
    {},
    { valueFrom: { configMapKeyRef: { namespace: 'east', name: 'a', key: 'nope' } } },
    'ParameterResolutionFailed',
    'has no key "nope"',
  ],
  [
    'no-match',
    {},
    field({ namespace: 'east', jsonPath: '.items[*].spec.x' }),
    'ParameterResolutionFailed',
    'matches nothing',
  ],
  [
    'bad-path',
    {},
    { ...field({ namespace: 'east', jsonPath: '.items[' }), defaultValue: 'x' },
    'ParameterResolutionFailed',
    '.items[',
  ],
  ['no-namespace', {}, field({ name: 'a', jsonPath: '.data' }), 'ParameterResolutionFailed', 'needs its namespace'],
  ['no-kind', {}, field({ kind: 'Nope', jsonPath: '.items' }), 'ParameterResolutionFailed', 'CustomResourceDefinition'],
  ['denied', {}, field({ kind: 'Pod', jsonPath: '.items' }), 'ParameterAccessDenied', 'resources: ["pods"]'],
  [
    'no-namespaces',
    {},
    field({ namespaceSelector: { matchLabels: { no: 'ne' } }, jsonPath: '.items' }),
    'NamespaceSelectorMatchedZero',
    'matches no namespace',
  ],
  [
    'cluster-kind',
    {},
    {
      ...field({ kind: 'Namespace', namespaceSelector: { matchLabels: { region: 'yes' } }, jsonPath: '.items' }),
      defaultValue: 'x',
    },
    'ParameterResolutionFailed',
    'cluster-scoped',
  ],
])('refuses %s', async ([name, declared, given, reason, message]) => {
  await run(name, declared, given);
  expect(
    (await cluster.waitForCondition(TI, `${HOME}/${name}`, 'ParametersValid', `False/${reason}`)).message,
  ).toContain(message);
  await cluster.waitForCondition(TI, `${HOME}/${name}`, 'Ready', `False/${reason}`);
  expect(await cluster.get('ConfigMap', `${HOME}/${name}`)).toBeUndefined();
});

test.concurrent.for([
  ['absent', { valueFrom: { secretKeyRef: { name: 'absent', key: 'key' } } }, 'SourceNotFound'],
  ['forbidden', field({ kind: 'Pod', jsonPath: '.items' }), 'AccessDenied'],
  ['unknown', field({ kind: 'Nope', jsonPath: '.items' }), 'ResolutionFailed'],
])('falls back to defaultValue when the source is %s', async ([name, given, fallbackReason]) => {
  await run(name, {}, { ...given, defaultValue: 'fallback' });
  await shows(name, 'fallback');
  const { status } = await waitToMatch(cluster, TI, `${HOME}/${name}`, {
    status: { resolvedParameters: [{ name: 'p', usedDefault: true, fallbackReason }] },
  });
  expect(conditionOf({ status }, 'ParametersValid').message).toContain(`p (${fallbackReason})`);
});

test('names an undeclared parameter', async () => {
  await cluster.apply([template(`${HOME}/plain`, ''), instance(`${HOME}/plain`, undefined, { typo: 'x' })]);
  const { message } = await cluster.waitForCondition(TI, `${HOME}/plain`, 'ParametersValid', 'False/InvalidParameter');
  expect(message).toBe('parameter "typo": parameter not defined in template');
});

test('follows a Secret from before it exists, and never shows it', async () => {
  const valueFrom = { secretKeyRef: { name: 'late', key: 'key' } };
  await run('late', { exposeInStatus: true }, { valueFrom });
  await cluster.waitForCondition(TI, `${HOME}/late`, 'Ready', 'False/ParameterResolutionFailed');
  for (const key of ['hunter2', 'rotated']) {
    await cluster.apply(secret(`${HOME}/late`, { key }));
    await shows('late', key);
  }
  await cluster.waitForCondition(TI, `${HOME}/late`, 'ParameterWatchesActive', 'True/WatchesActive');
  expect((await cluster.get(TI, `${HOME}/late`)).status.resolvedParameters).toEqual([{ name: 'p', valueFrom }]);
});

test('keeps a binary Secret intact', async () => {
  const data = { key: Buffer.from([0, 255, 254, 128, 10]).toString('base64') };
  await cluster.apply([
    { ...secret(`${HOME}/keystore`), data },
    template(
      `${HOME}/binary`,
      '{apiVersion: v1, kind: Secret, metadata: {name: copy}, data: {key: "{{ b64enc .parameters.p }}"}}',
      declare('p'),
    ),
    instance(`${HOME}/binary`, undefined, { p: { valueFrom: { secretKeyRef: { name: 'keystore', key: 'key' } } } }),
  ]);
  await waitToMatch(cluster, 'Secret', `${HOME}/copy`, { data });
});

test('keeps a Secret out of errors, Events and logs', async () => {
  await cluster.apply(secret(`${HOME}/private`, { key: 'S3CR3T value' }));
  const p = { valueFrom: { secretKeyRef: { name: 'private', key: 'key' } } };
  const cases = {
    'leak-fail': ['{{ fail .parameters.p }}', declare('p')],
    'leak-yaml': ['a: [{{ .parameters.p }}', declare('p')],
    'leak-server': [configMapText('leak', '', 'labels: {a: {{ quote .parameters.p }} }'), declare('p')],
    'leak-name': [configMapText('{{ .parameters.p }}'), declare('p')],
    'leak-path': [configMapText('a/{{ .parameters.p }}'), declare('p')],
    'leak-type': ['', { parameters: [{ name: 'p', type: 'number' }] }],
  };
  for (const [name, [text, spec]] of Object.entries(cases))
    await cluster.apply([template(`${HOME}/${name}`, text, spec), instance(`${HOME}/${name}`, undefined, { p })]);
  for (const name of Object.keys(cases)) await cluster.waitForCondition(TI, `${HOME}/${name}`, 'Ready', 'False');
  expect((await cluster.condition(TI, `${HOME}/leak-server`, 'Applied')).message).toContain('metadata.labels');
  const visible =
    JSON.stringify([await cluster.list(TI), await cluster.list({ apiVersion: 'v1', kind: 'Event' })]) +
    cluster.operator.log();
  expect(visible).not.toContain('S3CR3T');
});

test('follows a namespaceSelector through create, relabel and delete', async () => {
  await run(
    'regions',
    { exposeInStatus: true },
    field({ namespaceSelector: { matchLabels: { region: 'yes' } }, jsonPath: '.items[*].data.key' }),
  );
  await shows('regions', ['A', 'Z', 'B']);
  await cluster.namespace('north', { region: 'yes' });
  await cluster.apply(configMap('north/n', { key: 'N' }));
  await shows('regions', ['A', 'Z', 'N', 'B']);
  await cluster.namespace('east');
  await cluster.delete('Namespace', 'north');
  await shows('regions', ['B']);
  await eventually(async () => {
    const { status } = await cluster.get(TI, `${HOME}/regions`);
    expect([status.matchedNamespaces, status.resolvedParameters[0].value]).toEqual([['west'], '["B"]']);
  });
});

test('polls a source that it may get and not watch', async () => {
  await cluster.grant('template-operator-v2', 'serviceaccounts', { verbs: ['get'] });
  const account = (level) => ({
    apiVersion: 'v1',
    kind: 'ServiceAccount',
    metadata: { name: 'polled', namespace: 'west', labels: { level } },
  });
  await cluster.apply(account('one'));
  await run(
    'polled',
    {},
    field({ kind: 'ServiceAccount', namespace: 'west', name: 'polled', jsonPath: '.metadata.labels.level' }),
  );
  await shows('polled', 'one');
  await cluster.apply(account('two'));
  await shows('polled', 'two');
});
