import { describe, expect, test } from 'vitest';
import { eventually, useTenon } from '../../support/cluster.ts';
import {
  annotate,
  configMap,
  configMapText,
  declare,
  instance,
  PREFIX,
  template,
  waitToMatch,
} from '../../support/manifests.ts';
import { at, shorthands, TI } from './fixture.ts';

const cluster = useTenon({
  grants: {
    'template-operator-v2': ['configmaps', 'secrets', 'deployments.apps', 'networkpolicies.networking.k8s.io'],
  },
});
const { has, install } = shorthands(cluster);
const edit = (name, data) => cluster.patch('ConfigMap', at(name), { data });

describe.concurrent('sync', () => {
  test('revert undoes edits, removals and deletes, and leaves other fields', async () => {
    await install('drift', configMapText('drift', 'a: one, b: two'));
    await edit('drift', { a: 'edited', theirs: 'x' });
    await has('drift', { a: 'one', theirs: 'x' });
    await edit('drift', { b: null });
    await has('drift', { b: 'two' });
    await cluster.patch('ConfigMap', at('drift'), { metadata: { labels: null } });
    await waitToMatch(cluster, 'ConfigMap', at('drift'), { metadata: { labels: { [`${PREFIX}/instance`]: 'drift' } } });
    await cluster.delete('ConfigMap', at('drift'));
    await has('drift', { a: 'one', b: 'two' });
  });

  test('revert sees stringData, empty selectors, and an apply under its own name', async () => {
    await install(
      'blind',
      `${configMapText('blind', 'a: one')}---
{apiVersion: v1, kind: Secret, metadata: {name: blind}, stringData: {a: one}}
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: blind}, spec: {podSelector: {}, ingress: []}}`,
    );
    await cluster.patch('Secret', at('blind'), { stringData: { a: 'edited' } });
    await waitToMatch(cluster, 'Secret', at('blind'), { data: { a: btoa('one') } });
    await cluster.patch('NetworkPolicy', at('blind'), {
      spec: { podSelector: { matchLabels: { a: 'b' } }, ingress: [{}] },
    });
    await eventually(async () =>
      expect((await cluster.get('NetworkPolicy', at('blind'))).spec).toEqual({
        podSelector: {},
        policyTypes: ['Ingress'],
      }),
    );
    await new Promise((resolve) => setTimeout(resolve, 1100));
    const {
      metadata: { labels, annotations },
    } = await cluster.get('ConfigMap', at('blind'));
    await cluster.apply(configMap(at('blind'), { a: 'forged' }, { labels, annotations }), { fieldManager: 'tenon' });
    await has('blind', { a: 'one' });
  });

  test('a controller that fights is met with backoff and named', async () => {
    await install('fight', configMapText('fight', 'a: ours'));
    for (let round = 0; round < 9; round++) {
      await cluster.patch('ConfigMap', at('fight'), { data: { a: 'theirs' } }, { fieldManager: 'rival' });
      await has('fight', { a: 'ours' });
    }
    expect((await cluster.waitForCondition(TI, at('fight'), 'Contested')).message).toContain(
      `rival keeps changing ConfigMap ${at('fight')}`,
    );
  });

  test('off freezes after the first clean pass, and revert thaws', async () => {
    const text = (value) => configMapText('frozen', `a: ${value}`);
    await install('frozen', text('one'), { sync: undefined });
    await cluster.waitForCondition(TI, at('frozen'), 'Synced', 'False/Frozen');
    await edit('frozen', { a: 'edited' });
    await cluster.apply([
      template(at('frozen'), text('two'), { sync: undefined, ...declare('p') }),
      instance(at('frozen'), undefined, { p: 'x' }),
    ]);
    await waitToMatch(cluster, TI, at('frozen'), {
      status: {
        phase: 'Ready',
        observedGeneration: 2,
        firstAppliedAt: expect.any(String),
        resolvedTemplateRef: { generation: 1 },
      },
    });
    await has('frozen', { a: 'edited' });
    await cluster.apply(template(at('frozen'), text('two'), declare('p')));
    await has('frozen', { a: 'two' });
  });

  test('switching from strict to off lifts the protection; a frozen instance is still torn down', async () => {
    await install('thaw', configMapText('thaw'), { sync: { mode: 'strict' } });
    await cluster.apply(template(at('thaw'), configMapText('thaw'), { sync: { mode: 'off' } }));
    await cluster.waitForCondition(TI, at('thaw'), 'Synced', 'False/Frozen');
    expect((await cluster.get('ConfigMap', at('thaw'))).metadata.labels).not.toHaveProperty(['tenon.dev/strict']);
    await cluster.delete(TI, at('thaw'));
    await cluster.waitUntilGone('ConfigMap', at('thaw'));
  });

  test('a create-only object gains and loses protection with its Template, and keeps its content', async () => {
    const ONCE = 'annotations: {tenon.dev/create-only: "true"}';
    const set = (mode, metadata) =>
      cluster.apply(template(at('once'), configMapText('once', 'a: two', metadata), { sync: { mode } }));
    const isStrict = (expected) =>
      eventually(async () =>
        expect('tenon.dev/strict' in (await cluster.get('ConfigMap', at('once'))).metadata.labels).toBe(expected),
      );
    await install('once', configMapText('once', 'a: one', ONCE));
    await set('strict', ONCE);
    await isStrict(true);
    await expect(edit('once', { a: 'edited' })).rejects.toThrow('modifications to enforced fields are not allowed');
    await set('revert', ONCE);
    await isStrict(false);
    await set('strict', ONCE);
    await isStrict(true);
    await has('once', { a: 'one' });
    await set('revert');
    await has('once', { a: 'two' });
    await isStrict(false);
  });

  test('ignored fields are set at creation, then neither reverted, overwritten nor removed', async () => {
    const text = (image, replicas) => `
apiVersion: apps/v1
kind: Deployment
metadata: {name: scaled, annotations: {example.com/note: ${image}}}
spec:
  ${replicas}
  selector: {matchLabels: {app: a}}
  template:
    metadata: {labels: {app: a}}
    spec: {containers: [{name: a, image: ${image}, workingDir: /${image}}]}`;
    const spec = {
      sync: {
        mode: 'revert',
        ignoreFields: [
          'spec.replicas',
          'metadata.annotations.example.com/note',
          'spec.template.spec.containers[*].workingDir',
        ],
      },
    };
    const shows = (image, replicas) =>
      waitToMatch(cluster, 'Deployment', at('scaled'), {
        metadata: { annotations: { 'example.com/note': 'one' } },
        spec: { replicas, template: { spec: { containers: [{ image, workingDir: '/one' }] } } },
      });
    await install('scaled', text('one', 'replicas: 2'), spec);
    await shows('one', 2);
    await cluster.patch('Deployment', at('scaled'), { spec: { replicas: 7 } }, { subresource: 'scale' });
    await cluster.apply(template(at('scaled'), text('two', 'replicas: 3'), spec));
    await shows('two', 7);
    await cluster.apply(template(at('scaled'), text('three', ''), spec));
    await shows('three', 7);
  });

  test('suspend pauses writes and teardown, and says so', async () => {
    await install('paused', configMapText('paused', 'a: one'));
    await annotate(cluster, TI, at('paused'), { 'tenon.dev/suspend': 'true' });
    await cluster.waitForCondition(TI, at('paused'), 'Suspended');
    await edit('paused', { a: 'edited' });
    await cluster.delete(TI, at('paused'));
    expect((await cluster.waitForCondition(TI, at('paused'), 'Ready', 'False/DeletionBlocked')).message).toContain(
      'tenon.dev/suspend',
    );
    await has('paused', { a: 'edited' });
    await annotate(cluster, TI, at('paused'), { 'tenon.dev/suspend': null });
    await cluster.waitUntilGone('ConfigMap', at('paused'));
  });
});

test('passwords, times and keys stay as they are, and a restart writes nothing', async () => {
  const text = `{{ $ca := genCA "ca" 1 }}${configMapText('random', 'password: {{ randAlphaNum 20 | quote }}, v: {{ quote .parameters.v }}')}${configMapText('clock', 'at: "{{ now | date "150405.000000" }}", ca: {{ quote $ca.Cert }}')}${configMapText('named-{{ now | date "150405.000000" }}')}`;
  await install('volatile', text, declare('v'), { v: 'one' });
  const {
    data: { password },
  } = await cluster.get('ConfigMap', at('random'));
  // Another writer's field raises the generation, which is not Tenon's to report.
  await cluster.patch('NetworkPolicy', at('blind'), { spec: { egress: [{}] } });
  // A fight is remembered only by the process that had it.
  await cluster.delete(TI, at('fight'));
  const mark = await cluster.settle();
  await cluster.operator.restart();
  await cluster.settle(2000);
  expect(cluster.writesSince(mark).filter(({ uri }) => !uri.includes('dryRun'))).toEqual([]);
  await cluster.apply(instance(at('volatile'), undefined, { v: 'two' }));
  await has('random', { password, v: 'two' });
});

test('a generated key stays when only a label of its object is mended', async () => {
  await install('key', configMapText('key', 'key: {{ genPrivateKey "ecdsa" | quote }}'));
  const { data } = await cluster.get('ConfigMap', at('key'));
  await cluster.patch('ConfigMap', at('key'), { metadata: { labels: { 'tenon.dev/strict': 'true' } } });
  await annotate(cluster, TI, at('key'), { look: 'again' });
  await eventually(async () => {
    const mended = await cluster.get('ConfigMap', at('key'));
    expect([mended.metadata.labels['tenon.dev/strict'], mended.data]).toEqual([undefined, data]);
  });
});

test('drift and deletions from while the operator was down are made good', async () => {
  await install('down', configMapText('down-a', 'a: one') + configMapText('down-b'));
  await install('deleted', configMapText('deleted'));
  await cluster.operator.stop();
  await edit('down-a', { a: 'edited' });
  await cluster.apply(template(at('down'), configMapText('down-a', 'a: one')));
  await cluster.delete(TI, at('deleted'));
  await cluster.patch('Template', at('deleted'), { metadata: { finalizers: null } });
  await cluster.delete('Template', at('deleted'));
  await cluster.operator.start();
  await has('down-a', { a: 'one' });
  for (const name of ['down-b', 'deleted']) await cluster.waitUntilGone('ConfigMap', at(name));
});

test('an object that drops out together with the right to list it stays listed as Failed until it is pruned', async () => {
  const revoke = await cluster.grant('template-operator-v2', 'limitranges');
  await install('hidden', '{apiVersion: v1, kind: LimitRange, metadata: {name: hidden}}');
  await cluster.operator.stop();
  await revoke();
  await cluster.apply(template(at('hidden'), ''));
  await cluster.operator.start();
  const { message } = await cluster.waitForCondition(TI, at('hidden'), 'Ready', 'False/DisposalFailed');
  expect(message).toContain('may not list limitranges');
  await waitToMatch(cluster, TI, at('hidden'), {
    status: { renderedResources: [{ name: 'hidden', status: 'Failed' }] },
  });
  await cluster.grant('template-operator-v2', 'limitranges');
  await waitToMatch(cluster, TI, at('hidden'), { status: { phase: 'Ready', renderedCount: 0 } });
  expect(await cluster.get('LimitRange', at('hidden'))).toBeUndefined();
});

test("template-operator-v2's objects are taken over in place", async () => {
  await cluster.operator.stop();
  const finalizers = [`${PREFIX}/template-instance-resource`];
  const uids = {};
  for (const [name, mode] of [
    ['legacy', 'revert'],
    ['legacy-frozen', 'off'],
  ]) {
    await cluster.apply(template(at(name), configMapText(name, 'a: new'), { sync: { mode } }));
    const {
      metadata: { uid },
    } = await cluster.apply(instance(at(name), undefined, {}, {}, { finalizers: [`${PREFIX}/template-instance`] }));
    const metadata = {
      finalizers,
      labels: { [`${PREFIX}/instance`]: name, [`${PREFIX}/instance-uid`]: uid },
      annotations: { [`${PREFIX}/instance-ref`]: at(name) },
    };
    await cluster.apply(configMap(at(`${name}-stale`), {}, metadata), { fieldManager: 'template-operator' });
    await cluster.apply(configMap(at(`${name}-copy`), {}, { labels: metadata.labels }));
    uids[name] = (
      await cluster.apply(configMap(at(name), { a: 'old', dropped: 'x' }, metadata), {
        fieldManager: 'template-operator',
      })
    ).metadata.uid;
    await cluster.patch(
      TI,
      at(name),
      { status: { trackedGVKs: ['/v1/ConfigMap'], firstAppliedAt: '2026-01-01T00:00:00Z' } },
      { subresource: 'status' },
    );
  }
  await cluster.operator.start();
  await cluster.waitUntilGone('ConfigMap', at('legacy-stale'));
  await cluster.waitForCondition(TI, at('legacy-frozen'), 'Synced', 'False/Frozen');
  for (const [name, data] of [
    ['legacy', { a: 'new' }],
    ['legacy-frozen', { a: 'old', dropped: 'x' }],
  ]) {
    const object = await cluster.get('ConfigMap', at(name));
    expect([object.metadata.uid, object.metadata.finalizers, object.data]).toEqual([uids[name], undefined, data]);
    await cluster.delete(TI, at(name));
    await cluster.waitUntilGone('ConfigMap', at(name));
    expect(await cluster.get('ConfigMap', at(`${name}-copy`))).toBeDefined();
  }
});
