// The data and literals that generated templates draw on.

export const DATA = {
  name: 'billing-API',
  empty: '',
  text: ' Hello,  wide\tWorld\nof "quotes" & <tags> ',
  uni: 'Größe ǆ 日本 😀',
  digits: '042',
  json: '{"b":[1,2.5,null,"x"],"a":{"c":true},"n":10000000}',
  port: 8080,
  zero: 0,
  two: 2,
  negative: -7,
  large: 9007199254740991,
  ratio: 0.75,
  tiny: -1.5e-7,
  on: true,
  off: false,
  none: null,
  envs: ['dev', 'prod', 'dev', 'qa'],
  nums: [3, 1, 2, 10],
  mixed: [1, 'a', null, 2.5, false, [], { k: 'v' }, ''],
  nolist: [],
  nomap: {},
  labels: { tier: 'gold', 'app.kubernetes.io/name': 'web', 10: 'x', 9: '', é: 'y' },
  base: { limits: { cpu: '1', memory: null }, replicas: 0, tags: ['a'], on: true, name: '' },
  over: { limits: { cpu: '', gpu: 2 }, replicas: 3, tags: [], on: false, name: { first: 'x' }, none: null },
  pods: [{ name: 'a', meta: { port: 80 } }, { name: 'b', meta: null }, { name: 'c' }],
};

/** What a ManagedResource's template sees, for structs, pointers, methods and typed maps. */
export const CONTEXT = {
  context: [
    { name: 'token', type: 'Secret' },
    { name: 'config', type: 'ConfigMap' },
    { name: 'absent', type: 'KubernetesResource' },
  ],
  data: {
    Namespace: {
      metadata: {
        name: 'acme-dev',
        uid: '5f1c',
        generation: 3,
        creationTimestamp: '2024-03-09T10:11:12Z',
        labels: { tier: 'gold', name: '' },
        ownerReferences: [{ apiVersion: 'v1', kind: 'Tenant', name: 'acme', uid: '77' }],
        finalizers: ['b', 'a'],
      },
      spec: { finalizers: ['kubernetes'] },
      status: { phase: 'Active' },
    },
    Data: { token: { key: '/wD+', name: 'aGk=' }, config: { name: 'web', port: 80, tags: ['a'] }, absent: null },
  },
};

const words = (text) => text.trim().split(/\s+/);
const quoted = (...texts) => texts.map((text) => JSON.stringify(text));

export const DATA_FIELDS = {
  string: words('.name .empty .text .uni .digits .json .labels.tier .base.limits.cpu'),
  number: words('.port .zero .two .negative .large .ratio .tiny .digits .over.replicas'),
  bool: words('.on .off'),
  list: words('.envs .nums .mixed .nolist .pods .base.tags'),
  dict: words('.labels .base .over .nomap .base.limits .over.limits'),
  odd: words('.none .nope .nope.deeper .none.x .name.x .base.limits.memory .meta .meta.port .k .constructor .labels.é'),
};

const inNamespace = (names) => words(names).map((name) => `.Namespace.${name}`);

export const CONTEXT_FIELDS = {
  string: [...inNamespace('Name Kind ObjectMeta.Name Labels.tier UID Status.Phase'), '.Data.token.key'],
  number: [...inNamespace('Generation CreationTimestamp.Unix CreationTimestamp.Year'), '.Data.config.port'],
  bool: inNamespace('CreationTimestamp.IsZero DeletionTimestamp.IsZero'),
  list: [...inNamespace('Finalizers Spec.Finalizers OwnerReferences Status.Conditions'), '.Data.config.tags'],
  dict: [...inNamespace('Labels Annotations'), ...words('.Data .Data.token .Data.config .Data.absent')],
  odd: [
    ...inNamespace('Spec Status TypeMeta CreationTimestamp DeletionTimestamp DeletionGracePeriodSeconds name'),
    ...inNamespace('Labels.nope Annotations.nope Nope DeletionTimestamp.Time'),
    ...words('.Namespace .Name .Controller .Data.nope .Data.absent.x'),
  ],
};

export const LITERALS = {
  string: [
    ...quoted('', 'a', 'b', ',', ' ', '\n', 'dev', 'tier', 'name', 'limits', 'cpu', 'a,b,,c', '__proto__', '_1'),
    ...quoted('HTTPServer2Go', 'snake_case-word', ' x y ', 'é', 'İßǅ', '😀x', '\u2028', "it's", 'a\\b', '<a&b>'),
    ...quoted('1', '-3', '0x1F', '0644', '1.5', '1e3', '1.0', '1_0', 'NaN', 'inf', 'true', '9223372036854775808'),
    ...quoted('YWI=', 'YWI', 'MFRA====', 'string', 'int', 'map', 'slice', '[]interface {}', '/a/../b.c/', 'a/b.tar.gz'),
    ...quoted('[1,"a"]', '{"a":{"b":1}}', '{"a":', 'null', '1e999', 'a: [1, b]', '- x\n- 1.0'),
    ...words('"\\xff\\xc3" "\\000\\a\\x7f" "\\u00ad" `raw\\n` `"`'),
  ],
  int: words('0 1 2 3 -1 5 7 -4 10 64'),
  number: [
    ...words(`0 1 -1 2 3 42 0x1F 0o17 017 0b101 1_000 'a' '\\n' '世' 1.0 0.5 -2.5 .1 1e3 1e-7 1e21 123456789.125 -0.0`),
    ...words('0x1p-2 2i 1+2i 9007199254740993 9223372036854775807 -9223372036854775808 18446744073709551615'),
  ],
  bool: words('true false'),
  pattern: quoted('a', '', '^[a-z]+', '(\\w)(\\w*)', '\\s+', '(?i)L+', '[^a-z]', 'x*', '\\b', '(?P<n>.)$', '(', '\\pL'),
  replacement: quoted('', '-', '$1', '${2}_$1', '$1x', '$$', '$n', '$'),
  layout: quoted('2006-01-02', 'Mon Jan _2 15:04:05.000 MST', '3:04PM -07:00', '02/01/06 002'),
  date: quoted('2024-02-29', '1999-12-31', '2023-02-29', 'x'),
  duration: quoted('1h30m', '-36h', '1.5s', '95', 'x'),
  version: quoted('1.2.3', 'v1.2', '1.2.3-rc.1+b5', '0.0.1', '2', 'x'),
  constraint: quoted('^1.2', '~1.2.0', '>=1.0.0-0, <2', '1.x || 2', '!=2', '1 - 2', 'x.y'),
  url: quoted('https://u:p@a.example:8/x%20y?q=1#f', 'a/b', 'mailto:a@b', '%zz', ''),
  source: quoted('{{ . }}', '{{ .name }}-{{ .nope }}', '{{ template "t" . }}', '{{ nope }}', '{{ fail "x" }}', 'x'),
  template: quoted('t', 'u', 'nope'),
};

export const SYNTAX_PIECES = [
  ...words('{{ }} {{- -}} ( ) | . $ $x := = , " ` \' /* */ - + \\ 0x 1e _ é # nil end else if range with define break'),
  ...[' ', '\n', '\r\n', '\t', '\u00a0', '{{end}}', '{{else}}', '{{ else if 1 }}', '{{ else with 1 }}'],
];
