import { expect, it } from 'vitest';
import { compileSelector, parseSelector, selectorToString } from '../../src/kube/selectors.ts';

const LABELS = { team: 'a', 'example.com/tier': 'gold', empty: '' };

it.each([
  ['', true, true],
  ['team=a', true, false],
  ['team == a , example.com/tier in (gold, silver)', true, false],
  ['team!=a', false, true],
  ['team notin (b,c)', true, true],
  ['empty=', true, false],
  ['empty', true, false],
  ['!team', false, true],
  ['constructor', false, false],
])('%j matches the labels: %s, and no labels: %s', (text, withLabels, without) => {
  for (const selector of [parseSelector(text), parseSelector(selectorToString(parseSelector(text)))]) {
    const matches = compileSelector(selector);
    expect([matches(LABELS), matches(undefined)]).toEqual([withLabels, without]);
  }
});

it('writes one string whatever the order', () => {
  const matchExpressions = [{ key: 'b', operator: 'NotIn', values: ['2', '1'] }];
  expect(selectorToString({ matchLabels: { c: '3', a: '' }, matchExpressions })).toBe('a=,b notin (1,2),c=3');
});

it.each([
  [{ key: 'a', operator: 'in', values: ['1'] }, 'must be In, NotIn, Exists or DoesNotExist'],
  [{ key: 'a', operator: 'NotIn', values: [] }, 'needs at least one value'],
  [{ key: 'a', operator: 'Exists', values: ['1'] }, 'takes no values'],
  [{ key: 'a', operator: 'In', values: ['1,b=2'] }, 'the value "1,b=2"'],
  [{ key: 'a', operator: 'In', values: ['x'.repeat(64)] }, 'at most 63'],
  ...['', '/a', 'a/', 'a/b/c', 'Example.com/a', 'a b'].map((key) => [{ key, operator: 'Exists' }, `the key "${key}"`]),
])('refuses %j', (requirement, message) => {
  const selector = { matchExpressions: [requirement as never] };
  expect(() => compileSelector(selector)).toThrow(message as string);
  expect(() => selectorToString(selector)).toThrow(message as string);
});
