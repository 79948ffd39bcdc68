// What is stored on users' objects must open in every later release, so these texts never change.
import { expect, test } from 'vitest';
import { formatMarks, readMarks } from '../../src/engine/marks.ts';
import { formatRecord, readRecord } from '../../src/engine/record.ts';

const annotated = (name, annotations) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { namespace: 'a', name, annotations },
});
const MARKS = '{"v":1,"uid":"u","by":"ManagedResource//m","for":"a","on":"/Secret/a/s","hash":"h","adopted":true}';
const RECORD = '{"v":1,"kinds":["v1/Secret"],"places":{"/Secret":["a"]},"account":"x"}';

test('marks, format 1', () => {
  const marks = readMarks(annotated('s', { 'tenon.dev/rendered': MARKS }));
  expect(marks).toEqual({ uid: 'u', owner: 'ManagedResource//m', unit: 'a', hash: 'h', adopted: true });
  expect(formatMarks(marks, '/Secret/a/s')).toBe(MARKS);
});

test.for([
  ['a copy', annotated('copy', { 'tenon.dev/rendered': MARKS })],
  ['another kind of the same name', { ...annotated('s', { 'tenon.dev/rendered': MARKS }), kind: 'ConfigMap' }],
  ['broken JSON', annotated('s', { 'tenon.dev/rendered': '{' })],
])('%s has no marks', ([, object]) => {
  expect(readMarks(object)).toBeUndefined();
});

test("an owner's record, format 1", () => {
  const record = readRecord(annotated('s', { 'tenon.dev/inventory': RECORD }));
  expect(record).toEqual({ kinds: ['v1/Secret'], places: { '/Secret': ['a'] }, account: 'x' });
  expect(formatRecord(record)).toBe(RECORD);
});
