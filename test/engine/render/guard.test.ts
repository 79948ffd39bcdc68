import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createRenderer } from '../../../src/engine/render/renderer.ts';

const { render } = createRenderer({ workers: false });
const HEAD = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: demo\n';
const request = {
  name: 't',
  functions: 'sprig',
  missingKey: 'error',
  output: 'manifests',
  trusted: false,
  guard: 'always',
};

async function dataOf(body, value, extra = {}) {
  const { objects } = await render({ ...request, source: `${HEAD}data:\n${body}\n`, data: { v: value, ...extra } });
  expect(objects).toHaveLength(1);
  return objects[0].data;
}

describe('the shape guard refuses', () => {
  it.each([
    ['a new key', '  a: {{ .v }}', 'x\n  b: y'],
    ['a new key at the root', '  a: {{ .v }}', 'x\nkind: Secret'],
    ['a key that replaces its own', '  a: {{ .v }}', 'x\n  a: y'],
    ['a new key after a carriage return', '  a: {{ .v }}', 'x\r  b: y'],
    ['a new key after U+0085', '  a: {{ .v }}', 'x\x85  b: y'],
    ['a new key after U+2028', '  a: {{ .v }}', 'x\u2028  b: y'],
    ['a new document', '  a: {{ .v }}', `x\n---\n${HEAD}`],
    ['an early end of the document', '  a: {{ .v }}\n  b: kept', 'x\n...'],
    ['a list as the whole value', '  a: {{ .v }}', '[a]'],
    ['an empty mapping as the whole value', '  a: {{ .v }}', '{}'],
    ['a nested block', '  a: {{ .v }}', '\n    b: y'],
    ['a mapping as a list item', '  a:\n  - {{ .v }}', 'b: y'],
    ['a second list item', '  a:\n  - {{ .v }}', 'x\n  - y'],
    ['a comma in a flow list', '  a: [{{ .v }}]', 'x, y'],
    ['a comma in a flow mapping', '  a: {b: {{ .v }}}', 'x, c: y'],
    ['closing a double quote', '  a: ["{{ .v }}"]', 'x", "y'],
    ['closing a single quote', "  a: ['{{ .v }}']", "x', 'y"],
    ['a quote that squote does not escape', '  a: [{{ squote .v }}]', "x', 'y"],
    ['a pair of quotes that swallows a key', '  a: {{ .v }}\n  b: kept\n  c: z{{ .v }}', '"'],
    ['a comment that cuts off a suffix', '  a: {{ .v }}.tenant.example', 'bank.example #'],
    ['a comment that cuts off a quoted suffix', '  a: "{{ .v }}-suffix"', 'x" #'],
    ['a space that turns a suffix into a comment', '  a: {{ .v }}#fragment', 'x '],
    ['a comment as the whole value', '  a: {{ .v }}', '#fff'],
    ['leaving a comment', '  a: x # for {{ .v }}', 'me\n  b: y'],
    ['leaving a comment to fill an empty value', '  a: # for {{ .v }}', '\n    y'],
    ['an alias', '  a: &secret x\n  b: {{ .v }}', '*secret'],
    ['an anchor', '  a: &name x\n  b: {{ .v }}\n  c: *name', '&name y'],
    ['a tag', '  a: {{ .v }}', '!!binary aGk='],
    ['a block scalar that swallows keys', '  a: {{ .v }}\n    b: kept', '|'],
    ['leaving a block scalar', '  a: |\n    {{ .v }}', 'x\n  b: y'],
    ['a document inside a block scalar', '  a: |\n    {{ .v }}', `x\n---\n${HEAD}`],
    ['a key that brings a value', '  {{ .v }}: z', 'a: x\n  b'],
    ['a key that moves to the root', '  a: x\n  {{ .v }}: z', '\nimmutable'],
    ['a key that joins the script above', '  a: |\n    run\n  {{ .v }}: z', '  evil #'],
    ['white space that moves a written key', '  a: x\n  {{ .v }}b: z', '\n'],
    ['a merge key', '  {{ .v }}: {b: y}', '<<'],
    ['a key that replaces a written one', '  level: restricted\n  {{ quote .v }}: privileged', 'level'],
    ['a key that replaces a merged one', '  <<: {level: restricted}\n  {{ .v }}: privileged', 'level'],
    ['a key that replaces one spelt otherwise', '  "true": x\n  {{ .v }}: z', 'on'],
    ['text that breaks the document', '  a: {{ .v }}', 'x: y'],
    ['YAML passed through nindent', '  a:{{ .v | nindent 4 }}', 'b: y'],
  ])('%s', async (_name, body, value) => {
    await expect(dataOf(body, value)).rejects.toMatchObject({ phase: 'refused' });
  });

  it('a line break that ends an indented document early', async () => {
    const source = `${HEAD}data: {{ .v }}\nimmutable: true`.replace(/^/gm, '  ');
    await expect(render({ ...request, source, data: { v: '\n1' } })).rejects.toMatchObject({ phase: 'refused' });
  });

  it('a new key in JSON output', async () => {
    const source = '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a\\/{{ .v }}"}}';
    await expect(render({ ...request, source, data: { v: 'x", "namespace": "other' } })).rejects.toMatchObject({
      phase: 'refused',
    });
    expect((await render({ ...request, source, data: { v: 'x' } })).objects[0].metadata).toEqual({ name: 'a/x' });
  });

  it('with the place of the action at fault, and without its text', async () => {
    const body = '  a: {{ .w }}\n  b: {{ .v }}\n  c: {{ .w }}';
    const error = await dataOf(body, 'hunter2\n  d: y', { w: 'fine text' }).catch((thrown) => thrown);
    expect(error.place).toEqual({ line: 7, column: 8 });
    expect(error.message).toMatch(/^template: t:7:8: .*tenon.dev\/raw-output/);
    expect(error.message).not.toContain('hunter2');
  });
});

describe('the shape guard passes', () => {
  const hostile = 'x"\n---\nb: [y] # \'';
  it.each([
    ['any text through quote', '  a: {{ quote .v }}', hostile, { a: hostile }],
    ['any text through toJson', '  a: {{ toJson .v }}', hostile, { a: hostile }],
    ['a word', '  a: pre-{{ .v }}-post', 'x', { a: 'pre-x-post' }],
    ['words', '  a: {{ .v }}', ' x, y ', { a: 'x, y' }],
    ['a URL', '  a: {{ .v }}', 'https://h:1/a#b', { a: 'https://h:1/a#b' }],
    ['text that is not ASCII', '  é: {{ .v }}\n  b: {{ .v }}', '日本😀', { é: '日本😀', b: '日本😀' }],
    ['an empty value', '  a: {{ .v }}\n  b: "{{ .v }}"', '', { a: null, b: '' }],
    ['numbers and booleans', '  a: {{ .v }}\n  b: [{{ true }}, {{ 1.5 }}]', -3, { a: -3, b: [true, 1.5] }],
    ['JSON inside single quotes', "  a: '{{ .v }}'", '{"b": [1]}', { a: '{"b": [1]}' }],
    ['a value in a comment', '  a: x # {{ .v }}', 'b: [y]', { a: 'x' }],
    ['neighbouring actions', '  a: {{ .v }}{{ .v }} {{ .v }}', 'x', { a: 'xx x' }],
    [
      'keys from a range',
      '{{- range $k, $v := .v }}\n  {{ quote $k }}: {{ quote $v }}\n{{- end }}',
      { 'a: b': '1', '<<': '#' },
      { 'a: b': '1', '<<': '#' },
    ],
    ['a bare key', '  {{ .v }}: z', 'team/name', { 'team/name': 'z' }],
    ['a key that a written one replaces', '  {{ .v }}: mine\n  level: fixed', 'level', { level: 'fixed' }],
    ['a key that repeats a written entry', '  level: x\n  {{ .v }}: "x"', 'level', { level: 'x' }],
    [
      'lines through nindent',
      '  a: |\n    {{- .v | nindent 4 }}\n  b: z',
      `${hostile}\n`,
      { a: `${hostile}\n`, b: 'z' },
    ],
    ['lines through indent', '  a: |-\n{{ .v | indent 4 }}', hostile, { a: hostile }],
    ['no lines through nindent', '  a: |{{ .v | nindent 4 }}\n  b: z', '', { a: '', b: 'z' }],
    [
      'a value inside a script',
      '  a: |\n    # {{ .v }}\n    k: {{ .v }}',
      '"x": [y] #',
      { a: '# "x": [y] #\nk: "x": [y] #\n' },
    ],
    ['structure from toYaml', '  a:{{ toYaml .v | nindent 4 }}', { b: ['x'] }, { a: { b: ['x'] } }],
    ['structure from toJson', '  a: {{ toJson .v }}', { b: ['x'] }, { a: { b: ['x'] } }],
    [
      'structure from include',
      '{{- define "x" }}b: {{ quote . }}{{ end }}\n  a:{{ include "x" .v | nindent 4 }}',
      'x',
      { a: { b: 'x' } },
    ],
    ["the template's own anchors", '  a: &name {{ .v }}\n  b: *name', 'x', { a: 'x', b: 'x' }],
    ['CRLF', '  a: {{ .v }}\r\n  b: |\r\n    {{ .v }}\r', 'x', { a: 'x', b: 'x\n' }],
  ])('%s', async (_name, body, value, expected) => {
    expect(await dataOf(body, value)).toEqual(expected);
  });

  it("a template's own bad YAML on to the decoder", async () => {
    await expect(dataOf('  a: {{ .v }}: y', 'x')).rejects.toMatchObject({ phase: 'decode' });
  });

  it('anything when it is off', async () => {
    const { objects } = await render({
      ...request,
      guard: undefined,
      source: `${HEAD}{{ .v }}`,
      data: { v: 'data: {a: b}' },
    });
    expect(objects[0].data).toEqual({ a: 'b' });
  });
});

it('lets no generated text change anything but its own scalars', async () => {
  const body = [
    '  plain: {{ .v }}.suffix',
    '  double: "{{ .v }}.suffix"',
    "  single: '{{ .v }}.suffix'",
    '  flow: [{{ .v }}.suffix, kept]',
    '  block: |\n    {{ .v }}.suffix',
    '  comment: kept # {{ .v }}',
  ];
  const piece = fc.constantFrom(
    ...'x \n\t"\'#:,[]{}&*!|>-?\\',
    '\n  ',
    '\n    ',
    ': ',
    ' #',
    '\n---\n',
    '\n...\n',
    'k: v',
  );
  const text = fc.array(piece, { maxLength: 5 }).map((pieces) => pieces.join(''));
  const suffixed = expect.stringMatching(/\.suffix\n?$/);
  const shapes = { flow: [suffixed, 'kept'], comment: 'kept' };
  const property = fc.asyncProperty(fc.constantFrom(...body), text, async (line, value) => {
    const data = await dataOf(`${line}\n  last: kept`, value).catch((error) => {
      expect(['refused', 'decode']).toContain(error.phase);
    });
    const key = /\w+/.exec(line)[0];
    if (data) expect(data).toEqual({ [key]: shapes[key] ?? suffixed, last: 'kept' });
  });
  await fc.assert(property, { seed: 1, numRuns: 3000 });
});
