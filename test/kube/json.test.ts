import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseJson, stringifyJson } from '../../src/kube/json.ts';

it.each([
  ['[9007199254740991]', [9007199254740991]],
  ['{"a": -9007199254740993}', { a: -9007199254740993n }],
  [
    '[1234567890123456789.5,0.12345678901234567891,100000000000000000000]',
    [Number('1234567890123456789.5'), 0.12345678901234568, 1e20],
  ],
  ['["\\":9007199254740993",9007199254740993]', ['":9007199254740993', 9007199254740993n]],
])('parses %s', (text, expected) => {
  expect(parseJson(text)).toEqual(expected);
});

it('gives back any int64 beside any text', () => {
  const large = fc.bigInt({ min: 2n ** 53n, max: 2n ** 63n - 1n });
  const property = fc.property(large, fc.string({ unit: 'binary' }), (number, text) => {
    const value = { number, list: [text, -number, `:${number}`] };
    expect(parseJson(stringifyJson(value))).toEqual(value);
  });
  fc.assert(property, { seed: 1 });
});
