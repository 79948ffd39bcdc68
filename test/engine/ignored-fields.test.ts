import { expect, test } from 'vitest';
import { compileIgnored } from '../../src/engine/ignored-fields.ts';

const object = {
  metadata: { name: 'x', labels: { 'a.b/c': '1', d: '2' } },
  spec: {
    ports: [
      { port: 1, node: 2 },
      { port: 3, node: 4 },
    ],
  },
};

test.for([
  ['metadata.labels.a.b/c', { labels: { d: '2' } }],
  ['metadata.labels.a\\.b/c', { labels: { d: '2' } }],
  ["metadata.labels['a.b/c']", { labels: { d: '2' } }],
  ['.metadata.labels["a.b/c"]', { labels: { d: '2' } }],
  ['metadata.labels', {}],
])('%s names a key with dots', ([path, rest]) => {
  expect(compileIgnored([path]).strip(object).metadata).toEqual({ name: 'x', ...rest });
});

test('[*] is every element and [1] is one', () => {
  expect(compileIgnored(['spec.ports[*].node']).strip(object).spec.ports).toEqual([{ port: 1 }, { port: 3 }]);
  expect(compileIgnored(['spec.ports[1].node']).strip(object).spec.ports).toEqual([{ port: 1, node: 2 }, { port: 3 }]);
});

test('an object without the field is returned as it is', () => {
  expect(compileIgnored(['metadata.finalizers', 'constructor.name']).strip(object)).toBe(object);
});

test('carries a live value to the element of the same name, and leaves a new element as rendered', () => {
  const desired = {
    items: [
      { name: 'a', size: 1 },
      { name: 'new', size: 1 },
    ],
  };
  const live = {
    items: [
      { name: 'sidecar', size: 5 },
      { name: 'a', size: 9 },
    ],
  };
  expect(compileIgnored(['items[*].size']).carry(desired, live, {}).items).toEqual([
    { name: 'a', size: 9 },
    { name: 'new', size: 1 },
  ]);
});

test('carries a field that is no longer rendered only if we own it', () => {
  const ignored = compileIgnored(['spec.replicas']);
  const live = { spec: { replicas: 7 } };
  expect(ignored.carry({}, live, { 'f:spec': { 'f:replicas': {} } })).toEqual(live);
  expect(ignored.touches({}, { 'f:spec': { 'f:paused': {} } })).toBe(false);
});

test.for(['', 'a..b', 'a[x]'])('refuses the path %j', (path) => {
  expect(() => compileIgnored([path])).toThrow('is not a field path');
});
