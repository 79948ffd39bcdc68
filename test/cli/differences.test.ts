import { expect, test } from 'vitest';
import { differingParts, diffValues } from '../../src/cli/differences.ts';

const diff = (before, after) => diffValues(...differingParts(before, after));

test('a removed key does not make its mapping look emptied', () => {
  expect(diff({ data: { a: 1, b: 2 } }, { data: { a: 1 } })).toBe('  data:\n-   b: 2\n');
  expect(diff({}, { spec: { podSelector: {} } })).toBe('+ spec:\n+   podSelector: {}\n');
  expect(diff({ a: 1 }, { a: 1 })).toBe('');
});

test('long unchanged runs are cut', () => {
  const list = [...'abcdefghijkl'];
  expect(diff({ list }, { list: [...list, 'z'] })).toBe('  list:\n  - a\n  - b\n  …\n  - j\n  - k\n  - l\n+ - z\n');
});
