import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { formatManifests, formatYaml } from '../../src/kube/format-manifests.ts';
import { ManifestError, parseDocuments, parseManifests, parseYaml } from '../../src/kube/manifests.ts';

function errorOf(text) {
  try {
    parseManifests(text);
  } catch (error) {
    return error;
  }
  return expect.unreachable();
}

describe('parseManifests', () => {
  it('uses a bigint only for an int64 past 2^53', () => {
    const values = [9007199254740991, 9007199254740993n, -(2n ** 63n), 2 ** 64];
    const list = '[9007199254740991, 9007199254740993, -9223372036854775808, 18446744073709551616]';
    expect(parseManifests(`a: ${list}`)).toEqual([{ a: values }]);
    expect(parseManifests(`{"a": ${list}}`)).toEqual([{ a: values }]);
  });

  it('refuses a JSON number that no float holds', () => {
    expect(errorOf('{"a": 1}\n{"a": [-1e999]}').message).toBe(
      'document 2, line 2: a number is too large for a float64',
    );
  });

  it('replaces Lists with their items', () => {
    const text =
      'kind: List\nitems:\n- kind: A\n- {apiVersion: v1, kind: SecretList, items: [{type: x}]}\n---\nkind: List\n---\nkind: AllowList';
    expect(parseManifests(text)).toEqual([
      { kind: 'A' },
      { apiVersion: 'v1', kind: 'Secret', type: 'x' },
      { kind: 'AllowList' },
    ]);
  });

  it('reads a JSON stream after a byte order mark', () => {
    expect(parseManifests('\ufeff{"a": 1}\r\n{"b": "\\/"}\r\n')).toEqual([{ a: 1 }, { b: '/' }]);
  });

  it('keeps __proto__ an ordinary key, and copies what an alias repeats', () => {
    const [object] = parseManifests('__proto__: &x {admin: true}\nb: *x');
    expect(Object.keys(object)).toEqual(['__proto__', 'b']);
    expect(object.admin).toBeUndefined();
    expect(object.b).not.toBe(object['__proto__']);
  });

  it.each([
    ['a: 1\n---\n# c\n---\nb: 1\nc: hunter2: x', 2, 6],
    ['a: *hunter2', 1, 1],
    ['a: 1\nb: !!int hunter2', 1, 2],
    ['a: 1\nb: {{ hunter2 }}', 1, 2],
    ['a: 1\n~: hunter2', 1, 2],
    ['a: 1\nb: .inf', 1, 2],
    ['a: 1\n--- hunter2', 2, 2],
    ['a: 1\n---\n\nhunter2', 2, 4],
    ['{"a": 1}\n{"a": 1}\n{hunter2', 3, 3],
    ['{"a": 1}\n"hunter2": 1}', 2, 2],
    ['kind: List\nitems: [hunter2]', 1, 1],
  ])('names the document and line in %j, and no content', (text, document, line) => {
    const error = errorOf(text);
    expect(error).toBeInstanceOf(ManifestError);
    expect(error).toMatchObject({ document, line });
    expect(error.message).not.toContain('hunter2');
  });

  it.each([
    ['documents that lone CRs would hide', 'a: 1\r---\rb: 2\r', /lone CR/],
    ['a tab as indentation', 'a:\n\tb: 1', /not tabs/],
    ['a Markdown fence', '```yaml\na: 1\n```', /Markdown fence/],
    ['a no-break space', 'a:\xa01\nb: 2', /no-break space/],
    ['a comment in JSON', '// note\n{\n  "a": 1\n}', /starts with #/],
    ['a cycle', 'a: &a [*a]', /contains itself/],
    ['a long string repeated', `a: &a ${'x'.repeat(1e6)}\nb: [${'*a,'.repeat(50)}]`, /excessive aliasing/],
    [
      'a bomb spread over documents',
      `a: &a ${'x'.repeat(1e5)}\nb: [${'*a,'.repeat(50)}]\n---\n`.repeat(5),
      /excessive aliasing/,
    ],
    ['deep flow nesting', `a: ${'['.repeat(1e5)}`, /max depth/],
    ['deep block nesting', `a:\n${'- '.repeat(1e5)}x`, /max depth/],
    ['deep JSON', `{"a": ${'['.repeat(1e5)}${']'.repeat(1e5)}}`, /max depth/],
  ])('refuses %s', (_name, text, message) => {
    expect(errorOf(text).message).toMatch(message);
  });

  it('reads nesting just within the limit', () => {
    expect(parseManifests(`a: ${'['.repeat(990)}${']'.repeat(990)}`)).toHaveLength(1);
  });
});

it('parseDocuments says where each object starts', () => {
  expect(parseDocuments('# c\n---\na: 1\n---\n---\n\nb: 2')).toEqual([
    { object: { a: 1 }, document: 1, line: 3 },
    { object: { b: 2 }, document: 2, line: 7 },
  ]);
});

it('parseYaml reads one value of any type', () => {
  expect(['[a, 010]', 'yes', ''].map(parseYaml)).toEqual([['a', 8], true, null]);
  expect(() => parseYaml('a: [')).toThrow(ManifestError);
});

it('formatManifests writes what reads back the same', () => {
  const text = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.string({ unit: fc.constantFrom(...'ab \n:#-\'"<1\t\u2028'), maxLength: 200, size: 'max' }),
    fc.constantFrom('<<', 'no', '1e3', '---', '...'),
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.integer(),
      fc.constantFrom(null, true, 1.5e-9, 2n ** 60n + 1n),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(text, tie('value'), { maxKeys: 3, noNullPrototype: true }),
    ),
  }));
  const property = fc.property(fc.array(fc.record({ spec: value }), { maxLength: 3 }), (objects) => {
    expect(parseManifests(formatManifests(objects))).toEqual(objects);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

it('formatManifests writes objects of one shape as it writes each alone', () => {
  const awkward = ['', '1', 'no', '<<', '-', 'a:', 'a:b', '1:30', '"', "'", 'gap_0_', 'a gap_1_\n', 'x y '.repeat(30)];
  const text = fc.oneof(fc.constantFrom(...awkward), fc.string(), fc.string({ unit: 'grapheme' }));
  const shaped = (key, note, word) => ({ z: word, [key]: [word, { note, list: [[word], 1, null, {}] }], a: 'same' });
  const property = fc.property(text, text, fc.array(text, { minLength: 4 }), (key, note, words) => {
    const objects = words.map((word) => shaped(key, note, word));
    expect(formatManifests(objects)).toBe(objects.map(formatYaml).join('---\n'));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
