import { afterAll, describe, expect, it } from 'vitest';
import { RenderError } from '../../../src/engine/render/contract.ts';
import { jsonPieces } from '../../../src/engine/render/json-pieces.ts';
import { ListReceiver, ListSender } from '../../../src/engine/render/long-lists.ts';
import { MainThread } from '../../../src/engine/render/main-thread.ts';
import { createRenderer } from '../../../src/engine/render/renderer.ts';
import { parseJson } from '../../../src/kube/json.ts';

const object = (name, rest = '') => `---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n${rest}`;
const request = (source, more) => ({
  source,
  name: 't',
  functions: 'sprig',
  missingKey: 'default',
  output: 'manifests',
  data: {},
  trusted: true,
  ...more,
});
const PARENT = `{{ range .names }}\n${object('{{ . }}')}{{ end }}`;
const names = (count) => Array.from({ length: count }, (_, index) => `tenant-${index}`);
/** A source this long always goes to a worker. */
const PADDING = `{{/* ${'x'.repeat(40_000)} */}}`;

describe.each([
  ['inline', false, ''],
  ['on the shared main thread', true, ''],
  ['in a worker', true, PADDING],
])('a render %s', (_name, workers, padding) => {
  const renderer = createRenderer({ workers });
  afterAll(() => renderer.close());
  const render = (source, more) => renderer.render(request(source + padding, more));
  const failure = (source, more) =>
    render(source, more).then(
      () => expect.unreachable(),
      (error) => error,
    );

  it('gives objects with 64-bit integers intact, and skips empty documents', async () => {
    const { objects, volatile } = await render(`---\n# none\n${object('a', 'big: {{ .big }}\n')}---\n`, {
      data: { big: 2n ** 62n + 1n },
    });
    expect(objects).toEqual([{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' }, big: 2n ** 62n + 1n }]);
    expect(volatile).toBeUndefined();
  });

  it('gives the same object for the same text, whatever its size or format', async () => {
    const json =
      '{"apiVersion": "v1", "kind": "List", "items": [{"apiVersion": "v1", "kind": "A", "metadata": {"name": "a"}}]}';
    for (const source of [object('a'), object('a', `text: ${'x'.repeat(20_000)}\n`), json]) {
      expect((await render(source)).objects[0]).toBe((await render(source)).objects[0]);
    }
  });

  it('takes bytes in the data for a string, wherever they are', async () => {
    const data = { store: Buffer.from([0xff, 0, 0xfe]), more: [1, { ['__proto__']: Uint8Array.of(0x80) }] };
    const source = 'a: {{ b64enc .store }}\nb: {{ len .store }}\nc: {{ index .more 1 "__proto__" | b64enc }}';
    expect((await render(source, { data, output: 'values' })).values).toEqual({ a: '/wD+', b: 3, c: 'gA==' });
  });

  it('follows a long list through changes, and is not swayed by what an earlier render did to it', async () => {
    const source = '{{ range .p.items }}{{ $_ := set . "n" (add1 .n) }}{{ end }}\nall: {{ toJson .p.items }}';
    let items = names(300).map((_, n) => ({ n }));
    const original = items;
    for (let round = 0; round < 12; round++) {
      items = round === 11 ? original : [...items.slice(1), { n: 1000 + round }];
      const { values } = await render(source, { data: { p: { items } }, output: 'values' });
      expect(values.all).toEqual(items.map(({ n }) => ({ n: n + 1 })));
    }
  });

  it('gives one mapping for values', async () => {
    expect((await render('kind: List\na: {{ 1 }}', { output: 'values' })).values).toEqual({ kind: 'List', a: 1 });
    expect((await render('# none', { output: 'values' })).values).toEqual({});
    expect(await failure('- a', { output: 'values' })).toMatchObject({ phase: 'decode' });
  });

  it.each([
    ['\n{{ nope }}', {}, { phase: 'parse', place: { line: 2 } }, /function "nope" not defined/],
    ['{{ fail "no" }}', {}, { phase: 'execute', place: { line: 1, column: 3 } }, /error calling fail: no/],
    [object('a') + object('b: c'), {}, { phase: 'decode', place: { document: 2 } }, /manifest document 2: line 10 /],
    ['kind: A', {}, { phase: 'decode' }, /needs an apiVersion/],
    ['apiVersion: v1\nkind: A\nmetadata: x', {}, { phase: 'decode' }, /v1\/A has invalid metadata: expected a mapping/],
    [object('12'), {}, { phase: 'decode' }, /metadata.name that is not a string; quote it/],
    [object('a', '  namespace: no'), {}, { phase: 'decode' }, /metadata.namespace that is not a string/],
    [object('a{{ .nope }}'), { refuseNoValue: true }, { phase: 'refused', place: { line: 5 } }, /<no value>/],
    [object('a') + object('b'), { maxDocuments: 1 }, { phase: 'refused' }, /more than 1 documents/],
    [object('{{ "a\\nb: c" }}'), { guard: 'always' }, { phase: 'refused' }, /changes the YAML/],
    [object('a', 'text: {{ repeat 4000000 "x" }}'), {}, { phase: 'decode' }, /3 MiB/],
  ])('reports the fault in %j', async (source, more, fields, message) => {
    const error = await failure(source, more);
    expect(error).toBeInstanceOf(RenderError);
    expect(error).toMatchObject(fields);
    expect(error.message).toMatch(message);
  });

  it.each([
    '{{ fail .secret }}',
    '{{ mustRegexMatch (print "(" .secret) "" }}',
    'a: *{{ .secret }}',
    '{{ .secret }}',
    'apiVersion: v1\nkind: {{ .secret }}',
  ])('keeps a secret out of the error of %s', async (source) => {
    const error = await failure(source, { data: { secret: 'hunter2' }, confidential: true });
    expect(JSON.stringify([error.message, error.place])).not.toContain('hunter2');
  });

  it('marks only the objects that depend on a key, with a digest that follows the inputs', async () => {
    const source = object('steady') + object('{{ .name }}', 'key: {{ genPrivateKey "ed25519" | quote }}');
    const [first, again, renamed] = await Promise.all(
      ['a', 'a', 'b'].map((name) => render(source, { data: { name, unread: Math.random() } })),
    );
    expect([...first.volatile.objects]).toEqual([first.objects[1]]);
    expect(again.objects[1].key).not.toBe(first.objects[1].key);
    expect(again.volatile.digest).toBe(first.volatile.digest);
    expect(renamed.volatile.digest).not.toBe(first.volatile.digest);
  });

  it('still renders a template that rejects the stand-in for the clock', async () => {
    const source = `{{ if lt (now | date "2006") "2020" }}{{ fail "old" }}{{ end }}\n${object('a')}`;
    const { objects, volatile } = await render(source);
    expect([...volatile.objects]).toEqual(objects);
  });

  it('derives random values from the seed', async () => {
    const nameFrom = async (seed) => (await render(object('{{ randAlpha 20 }}'), { seed })).objects[0].metadata.name;
    expect(await nameFrom('one')).toBe(await nameFrom('one'));
    expect(await nameFrom('one')).not.toBe(await nameFrom('two'));
  });
});

describe('a renderer', () => {
  const renderer = createRenderer({ limits: { milliseconds: 20_000 } });
  afterAll(() => renderer.close());

  it("keeps a large parent's objects through a flood of small renders", async () => {
    const parent = (list) => renderer.render(request(PARENT, { data: { names: list }, seed: 'parent' }));
    const before = await parent(names(10_000));
    for (let index = 0; index < 3000; index++) {
      await renderer.render(
        request(object('{{ .name }}', `text: ${'x'.repeat(2000)}`), { data: { name: `small-${index}` } }),
      );
    }
    const after = await parent(['new', ...names(10_000)]);
    expect(after.objects).toHaveLength(10_001);
    expect(before.objects.filter((item, index) => item !== after.objects[index + 1])).toEqual([]);
  });

  it('finishes a trusted render while hostile ones are still waiting', async () => {
    const own = createRenderer();
    let ended = 0;
    const endless = '{{ range 1000000 }}{{ range 1000000 }}{{ end }}{{ end }}';
    const hostile = names(100).map((seed) =>
      own.render(request(endless, { trusted: false, seed })).catch(() => ended++),
    );
    const { objects } = await own.render(request(object('a') + PADDING));
    expect(objects).toHaveLength(1);
    expect(ended).toBeLessThan(50);
    await own.close();
    await Promise.all(hostile);
  });

  it.each([
    ['a list of millions of items', 'a: [{{ repeat 5000000 "{}," }}]'],
    ['JSON with millions of items', '{"a": [{{ repeat 5000000 "{}," }}{}]}'],
    ['an alias bomb', `a0: &a0 [x]\n{{ range 30 }}a{{ add1 . }}: &a{{ add1 . }} [*a{{ . }}, *a{{ . }}]\n{{ end }}`],
    ['endless documents', '{{ repeat 1000000 "---\\na: b\\n" }}'],
  ])('refuses %s', async (_name, source) => {
    await expect(renderer.render(request(source, { trusted: false }))).rejects.toThrow(
      /limit|more than 100000 documents|excessive aliasing/,
    );
  });
});

it('lets the event loop turn between pieces of work, and runs trusted ones first', async () => {
  const thread = new MainThread();
  const order = [];
  const busy = (name) => () => {
    for (const end = performance.now() + 11; performance.now() < end;);
    order.push(name);
  };
  setImmediate(() => order.push('event loop'));
  await Promise.all([
    thread.run(false, busy('first')),
    thread.run(false, busy('untrusted')),
    thread.run(true, busy('trusted')),
  ]);
  expect(order).toEqual(['first', 'event loop', 'trusted', 'untrusted']);
});

it('writes large data as small pieces of one JSON text', () => {
  const data = {
    gone: undefined,
    big: 2n ** 60n + 1n,
    lists: [names(50_000).map((name) => ({ name })), [], null],
    é: {},
  };
  const pieces = [...jsonPieces(data)];
  expect(Math.max(...pieces.map((piece) => piece.length))).toBeLessThan(200_000);
  expect(parseJson(pieces.join(''))).toEqual(data);
});

it('sends a worker only the items that it lacks, and a new worker asks for all', () => {
  const [sender, receiver] = [new ListSender(), new ListReceiver()];
  const items = names(1000).map((name) => ({ name }));
  const first = sender.split({ items });
  expect(first.map((shipment) => receiver.receive(shipment))).toEqual([true, true, true, true, true]);
  expect(receiver.join(first.at(-1).layout)).toEqual({ items });
  const changed = items.with(7, { name: 'new' });
  const [shipment] = sender.split({ items: changed });
  expect(shipment.added.map(([, item]) => item)).toEqual([{ name: 'new' }]);
  expect([receiver.receive(shipment), new ListReceiver().receive(shipment)]).toEqual([true, false]);
  expect(receiver.join(shipment.layout)).toEqual({ items: changed });
});
