import { expect, it } from 'vitest';
import { addQuantities, formatQuantity, parseQuantity } from '../../src/kube/quantity.ts';

it.each([
  ['0Gi', '0'],
  ['1.5', '1500m'],
  ['1.5Gi', '1536Mi'],
  ['1024Mi', '1Gi'],
  ['0.5Ki', '512'],
  ['1.1Ki', '1126400m'],
  ['1000', '1k'],
  ['+.5', '500m'],
  ['-0.1n', '-1n'],
  ['12e6', '12e6'],
  ['1E4', '10e3'],
  ['1E', '1E'],
  ['100Ei', '9223372036854775807'],
  [0.25, '250m'],
])('writes %s as %s', (text, canonical) => {
  expect(formatQuantity(parseQuantity(text))).toBe(canonical);
});

it.each(['', '1K', '1 Gi', '1GB', '1e', '1.2.3', 'Gi', '1e999999999'])('refuses %j', (text) => {
  expect(() => parseQuantity(text)).toThrow('is not a quantity');
});

it.each([
  ['0.1', '0.2', '300m'],
  ['1Gi', '512Mi', '1536Mi'],
  ['0', '1Gi', '1Gi'],
  ['1k', '1000000m', '2k'],
  ['9007199254740993', '1', '9007199254740994'],
])('adds %s and %s exactly', (leftText, rightText, sum) => {
  const [left, right] = [parseQuantity(leftText), parseQuantity(rightText)];
  expect(formatQuantity(addQuantities(left, right))).toBe(sum);
});
