// The webhook's answers for states that a running operator lets no object stay in.
import { expect, test } from 'vitest';
import { strictRoute } from '../../src/apis/templates/strict.ts';
import { formatMarks } from '../../src/engine/marks.ts';
import { defaultSettings } from '../../src/engine/settings.ts';

const marks = { uid: 'uid', owner: 'TemplateInstance/red/web', unit: '', hash: '', adopted: false };
const enforcing = {
  TemplateInstance: { metadata: { namespace: 'red', name: 'web' }, spec: { templateRef: {} } },
  Template: { metadata: { namespace: 'ops' }, spec: { sync: { mode: 'strict' } } },
};

function answerToDelete(get, instanceRef = 'red/web') {
  const annotations = {
    'tenon.dev/rendered': formatMarks(marks, '/ConfigMap/red/web'),
    'templates.v2.stakater.com/instance-ref': instanceRef,
  };
  const oldObject = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace: 'red', name: 'web', annotations } };
  return strictRoute({ get }, defaultSettings('ops', 'tenon'))({ oldObject, userInfo: { username: 'someone' } });
}
const among =
  (objects) =>
  async ({ kind }) =>
    objects[kind];

test.for([
  ['its instance is gone', { TemplateInstance: undefined }],
  [
    'its instance is being deleted',
    { TemplateInstance: { ...enforcing.TemplateInstance, metadata: { deletionTimestamp: 'now' } } },
  ],
  ['its Template is gone', { Template: undefined }],
  ['its Template is no longer strict', { Template: { spec: { sync: { mode: 'revert' } } } }],
])('an object may be deleted once %s', async ([, change]) => {
  expect(await answerToDelete(among(enforcing))).toContain('deletion is not allowed');
  expect(await answerToDelete(among({ ...enforcing, ...change }))).toBeUndefined();
});

test('a malformed instance-ref and a failed lookup are refusals', async () => {
  expect(await answerToDelete(among({}), 'web')).toContain('must be <namespace>/<name>');
  expect(await answerToDelete(() => Promise.reject(new Error('no answer')))).toContain('no answer');
});
