import { expect, it } from 'vitest';
import { compileJsonPath, JsonPathError } from '../../src/kube/jsonpath.ts';

const data = {
  items: [
    { name: 'a', ports: [] },
    { name: 'b', ports: [80, 2n ** 60n + 1n] },
  ],
  labels: { z: '1', 'a.b': '2' },
};

it.each([
  ['{.items[0].name}-db', ['a', '-db'], 'a-db', false],
  ['{.labels.a\\.b}', ['2'], '2', false],
  ['{.items[?(@.name=="b")].ports[0]}', [80], '80', true],
  ['{range .items[*]}{.name}{";"}{end}', ['a', ';', 'b', ';'], 'a;b;', true],
  ['{.labels.*}', ['2', '1'], '2 1', true],
  ['{.items[*].ports[*]}', [80, 2n ** 60n + 1n], '80 1152921504606846977', true],
  ['{range .items[0].ports[*]}{.nope}{end}', [], '', true],
])('%s finds and prints its matches', (template, matches, text, isListQuery) => {
  const path = compileJsonPath(template);
  expect([path.find(data), path.text(data), path.isListQuery]).toEqual([matches, text, isListQuery]);
});

it('fails on a missing or inherited field, unless that is allowed', () => {
  expect(() => compileJsonPath('{.constructor}').find(data)).toThrow('constructor is not found');
  expect(compileJsonPath('{.constructor}').find(data, { allowMissing: true })).toEqual([]);
});

it('keeps the data out of its errors', () => {
  expect(() => compileJsonPath('{.a[?(@.b)]}').find({ a: 'hunter2' })).toThrow(/^a value is not array or slice/);
});

it.each(['{.a', '{.a[x]}', '{end}'])('refuses %s when compiling', (template) => {
  expect(() => compileJsonPath(template)).toThrow(JsonPathError);
});

it('stops a query that multiplies its matches', () => {
  let nested = [1];
  for (let depth = 0; depth < 40; depth++) nested = [nested];
  expect(() => compileJsonPath(`{${'[0,0,0]'.repeat(40)}}`).find(nested)).toThrow(/visits more than/);
});
