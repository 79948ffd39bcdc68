import { expect, test } from 'vitest';
import { instance, managed, namespace, template, tenon } from './run.ts';

const A = [{ name: 'a' }];
const CASES = [
  ['{{ if }}', [], ['syntax']],
  ['{{ quote .parameters.b }}', A, ['undeclared-parameter', 'unused-parameter']],
  ['{{ with .parameters }}{{ quote .a }}{{ end }}', A, []],
  ['{{ $p := .parameters }}{{ index $p "a" | quote }}', A, []],
  ['{{ toJson .parameters }}', A, []],
  ['k: {{ .parameters.a }}\n', A, ['unquoted-value']],
  ['{{ $v := .parameters.a }}\n- {{ lower $v }}', A, ['unquoted-value']],
  ['{{/* tenon:ignore unquoted-value */}}k: {{ .parameters.a }}\n', A, []],
  ['k: {{ .parameters.a }}\n', [{ name: 'a', type: 'number' }], []],
  ['k: "{{ .parameters.a }}"\nl: x-{{ .parameters.a }}\nm: |\n  n: {{ .parameters.a }}\n', A, []],
  ['{{ range .parameters.a }}{{ quote .metadata.labels.team }}{{ end }}', A, ['optional-key']],
  ['{{ .parameters.a.size | default 1 | int }}', A, ['optional-key']],
  ['{{ range .parameters.a }}{{ index .metadata "labels" | default dict | toJson }}{{ end }}', A, []],
  ['{{ range .parameters.a }}{{ range $.parameters.a }}x{{ end }}{{ end }}', A, ['nested-loop']],
  ['{{ range .parameters.a }}{{ range .ports }}x{{ end }}{{ end }}', A, []],
  ['{{ quote .instance.nmae }}{{ quote .Values.x }}', [], ['unknown-field', 'unknown-field']],
  ['{{ $_ := set . "x" 1 }}{{ quote .x }}', [], []],
  ['{{ $held := dict "root" $ }}{{ $_ := set $held.root "x" 1 }}{{ quote .x }}', [], []],
];

const rulesIn = async (input) =>
  (await tenon(['lint', '-o=json', '-'], { input }))
    .json()
    .problems.map(({ rule }) => rule)
    .sort();

test.for(CASES)('%j with %j gives %j', async ([text, parameters, rules]) => {
  expect(await rulesIn([template('t', text, { parameters })])).toEqual(rules);
});

test('it checks fields, instances and ManagedResources', async () => {
  const needy = template('t', '{{ quote .parameters.a }}', { parameters: [{ name: 'a', required: true }], snyc: {} });
  const objects = [
    needy,
    instance('i', needy, [{ name: 'b', value: '' }]),
    managed('m', 'k: "{{ .Namespace.Labels.x }}"'),
  ];
  expect(await rulesIn(objects)).toEqual(['optional-key', 'parameter', 'parameter', 'schema']);
});

test.for([
  ['{{ quote .Data.db.key }}', []],
  ['{{ index .Data "db" | toJson }}', []],
  ['{{ toJson .Data }}', []],
  ['{{ quote .Data.dbs.key }}', ['undeclared-parameter', 'unused-parameter']],
])("a ManagedResource's %j gives %j", async ([text, rules]) => {
  const data = [{ name: 'db', type: 'ConfigMap', ref: { name: 'db', namespace: 'default' } }];
  expect(await rulesIn([managed('m', text, data)])).toEqual(rules);
});

test.for([
  ['{{ .Namespace.Nmae }}', 'Did you mean "Name"?'],
  ['{{ .namespace.Name }}', 'Did you mean "Namespace"?'],
  ['{{ $n := .Namespace }}{{ with $n.Status }}{{ .Phaze }}{{ end }}', 'Did you mean "Phase"?'],
  ['{{ range $i, $o := .Namespace.OwnerReferences }}{{ $o.Uid }}{{ end }}', 'Did you mean "UID"?'],
  ['{{ range .Namespace.Labels }}{{ .Namespace.Name }}{{ end }}', 'reach the top with $'],
  ['{{ .Namespace.Spec.Labels }}', 'The fields here are Finalizers'],
  ['{{ .Namespace.ObjectMeta.Name }}{{ .Namespace.Kind }}{{ .Namespace.CreationTimestamp.Unix }}', undefined],
  ['{{ define "x" }}{{ .Name }}{{ end }}{{ template "x" .Namespace }}', undefined],
  ['{{ $v := . }}{{ if true }}{{ $v = .Namespace }}{{ end }}{{ $v.Name }}', undefined],
])('lint and render agree on whether the fields in %j exist', async ([text, advice]) => {
  const owned = namespace('a', { m: 'yes' });
  owned.metadata.ownerReferences = [{ apiVersion: 'v1', kind: 'Node', name: 'n', uid: 'u' }];
  const input = [managed('m', `# ${text}`), owned];
  const [linted, rendered] = await Promise.all(['lint', 'render'].map((command) => tenon([command, '-'], { input })));
  expect([linted.status, rendered.status]).toEqual(advice ? [1, 1] : [0, 0]);
  if (advice) expect(linted.stdout).toContain(advice);
});

test('warnings fail only with --strict, and the examples have none', async () => {
  const input = [template('t', '', { parameters: A })];
  expect((await tenon(['lint', '-'], { input })).status).toBe(0);
  expect((await tenon(['lint', '--strict', '-'], { input })).status).toBe(1);
  expect(await tenon(['lint', '--strict', '-R', 'examples'])).toMatchObject({ status: 0, stdout: '' });
});

test("it runs the schemas' CEL rules", async () => {
  const objectFieldRef = {
    apiVersion: 'v1',
    kind: 'Pod',
    jsonPath: '.items',
    namespace: 'a',
    namespaceSelector: { matchLabels: { a: 'b' } },
  };
  const input = [instance('i', template('t', ''), [{ name: 'a', value: '', valueFrom: { objectFieldRef } }])];
  const { stdout } = await tenon(['lint', '-'], { input });
  expect(stdout).toMatch(/exactly one of value or valueFrom[^]*namespace and namespaceSelector are mutually exclusive/);
});
