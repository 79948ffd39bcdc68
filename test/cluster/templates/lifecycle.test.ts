import { describe, expect, test } from 'vitest';
import { conditionOf, eventually, NAMESPACE as HOME, useTenon } from '../../support/cluster.ts';
import {
  annotate,
  configMap,
  configMapText,
  declare,
  instance,
  PREFIX,
  secret,
  template,
  waitToMatch,
} from '../../support/manifests.ts';

const cluster = useTenon({
  grants: {
    'template-operator-v2': [
      'configmaps',
      'secrets',
      'services',
      'namespaces',
      'deployments.apps',
      'networkpolicies.networking.k8s.io',
      'roles.rbac.authorization.k8s.io',
      'rolebindings.rbac.authorization.k8s.io',
      'customresourcedefinitions.apiextensions.k8s.io',
      'widgets.example.com',
    ],
  },
});
const TI = 'TemplateInstance';
const at = (name) => `${HOME}/${name}`;
const has = (name, data) => waitToMatch(cluster, 'ConfigMap', at(name), { data });
const edit = (name, data) => cluster.patch('ConfigMap', at(name), { data });

async function install(name, text, spec, parameters) {
  await cluster.apply([template(at(name), text, spec), instance(at(name), undefined, parameters)]);
  await cluster.waitForCondition(TI, at(name));
}

describe.concurrent('a Template', () => {
  test.for([
    ['good', configMapText('x', 'a: "{{ .parameters.nope }}"'), {}, 'Valid', 'True/RenderSucceeded'],
    ['skipped', '{{ fail "never run" }}', declare('p'), 'Valid', 'False/DryRunSkipped'],
    ['nameless', '{apiVersion: v1, kind: ConfigMap}', {}, 'Invalid', 'False/RenderFailed'],
    ['unparsed', '{{ if }}', {}, 'Invalid'],
    ['mistyped', '', { parameters: [{ name: 'p', type: 'number', value: 'ten' }] }, 'Invalid'],
    [
      'repeated',
      '',
      {
        outputs: ['a', 'b'].map((name) => ({
          name,
          fromAll: { apiVersion: 'v1', kind: 'ConfigMap' },
          fields: [{ name: 'same', jsonPath: '{.data}' }],
        })),
      },
      'Invalid',
    ],
  ])('is validated: %s', async ([name, text, spec, phase, dryRun]) => {
    await cluster.apply(template(at(name), text, spec));
    await cluster.waitForCondition(
      'Template',
      at(name),
      'Valid',
      phase === 'Valid' ? 'True/ValidationSucceeded' : 'False/ValidationFailed',
    );
    expect((await cluster.get('Template', at(name))).status).toMatchObject({ phase, observedGeneration: 1 });
    if (dryRun) await cluster.waitForCondition('Template', at(name), 'DryRunRendered', dryRun);
  });

  test('is held while an instance uses it', async () => {
    await install('held', configMapText('held'));
    await cluster.delete('Template', at('held'));
    const { message } = await cluster.waitForCondition('Template', at('held'), 'Deleting', 'False/DeletionBlocked');
    expect(message).toBe('Template is referenced by 1 TemplateInstance(s) and cannot be deleted');
    await cluster.delete(TI, at('held'));
    await cluster.waitUntilGone('Template', at('held'));
    expect(await cluster.get('ConfigMap', at('held'))).toBeUndefined();
  });
});

describe.concurrent('an instance', () => {
  test('waits for its Template, then marks what it renders and reports it', async () => {
    const {
      metadata: { uid },
    } = await cluster.apply(instance(at('web'), undefined, {}, {}, { labels: { tier: 'gold' } }));
    await cluster.waitForCondition(TI, at('web'), 'TemplateResolved', 'False/TemplateNotFound');
    await cluster.apply(
      template(
        at('web'),
        configMapText('web', 'tier: {{ .instance.labels.tier }}', `labels: {${PREFIX}/instance-namespace: forged}`),
      ),
    );
    await cluster.waitForCondition(TI, at('web'), 'Ready', 'True/Reconciled');
    const { metadata } = await has('web', { tier: 'gold' });
    expect(metadata.labels).toMatchObject({
      [`${PREFIX}/instance`]: 'web',
      [`${PREFIX}/instance-name`]: 'web',
      [`${PREFIX}/instance-namespace`]: HOME,
      [`${PREFIX}/instance-uid`]: uid,
    });
    expect(metadata.annotations[`${PREFIX}/instance-ref`]).toBe(at('web'));
    expect([metadata.finalizers, metadata.ownerReferences]).toEqual([undefined, undefined]);
    const owner = await cluster.get(TI, at('web'));
    expect(owner.metadata.finalizers).toEqual([`${PREFIX}/template-instance`]);
    expect(owner.status).toMatchObject({
      phase: 'Ready',
      observedGeneration: 1,
      trackedGVKs: ['/v1/ConfigMap'],
      resolvedTemplateRef: { name: 'web', namespace: HOME, generation: 1 },
      renderedResources: [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'web', namespace: HOME }],
    });
    expect(owner.status.conditions.map(({ type, status, reason }) => `${type}=${status}/${reason}`)).toEqual([
      'TemplateResolved=True/Success',
      'TargetNamespaceAllowed=True/Success',
      'ParametersValid=True/AllParametersResolved',
      'Rendered=True/Success',
      'Applied=True/Success',
      'Synced=True/SyncActive',
      'Ready=True/Reconciled',
    ]);
  });

  test('with a name too long for a label renders and is torn down', async () => {
    const name = 'long'.repeat(30);
    await install(name, configMapText('long'));
    await cluster.delete(TI, at(name));
    await cluster.waitUntilGone('ConfigMap', at('long'));
  });

  test('prunes what drops out, and nothing on a failure, of which an Event tells', async () => {
    await install('prune', configMapText('prune-a', 'old: x') + configMapText('prune-b'));
    await cluster.apply(template(at('prune'), '{{ .parameters.nope }}'));
    const { message } = await cluster.waitForCondition(TI, at('prune'), 'Rendered', 'False/TemplateExecutionFailed');
    expect(message).toBe(
      'failed to execute template: template: template:1:14: executing "template" at <.parameters.nope>: map has no entry for key "nope"',
    );
    const failed = await cluster.get(TI, at('prune'));
    expect(conditionOf(failed, 'Ready').message).toBe('Template rendering failed');
    expect(failed.status.renderedResources).toHaveLength(2);
    await eventually(async () => {
      const events = await cluster.list(
        { apiVersion: 'v1', kind: 'Event' },
        { fieldSelector: 'involvedObject.name=prune,involvedObject.kind=TemplateInstance' },
      );
      expect(events).toMatchObject([{ type: 'Warning', reason: 'TemplateExecutionFailed', message }]);
    });
    expect(await cluster.get('ConfigMap', at('prune-b'))).toBeDefined();
    await cluster.apply(template(at('prune'), configMapText('prune-a', 'new: x')));
    await cluster.waitUntilGone('ConfigMap', at('prune-b'));
    expect((await cluster.get('ConfigMap', at('prune-a'))).data).toEqual({ new: 'x' });
    await cluster.apply(template(at('prune'), '# nothing'));
    await cluster.waitUntilGone('ConfigMap', at('prune-a'));
    await waitToMatch(cluster, TI, at('prune'), { status: { phase: 'Ready', renderedCount: 0 } });
  });

  test.for([
    [
      'unknown-kind',
      '{apiVersion: nope.example.com/v1, kind: Nope, metadata: {name: x}}',
      'ApplyFailed',
      'CustomResourceDefinition',
    ],
    ['twice', configMapText('twice-0', 'a: b') + configMapText('twice-0', 'a: c'), 'ApplyFailed', 'rendered twice'],
    [
      'policy',
      configMapText('policy-0', '', `annotations: {${PREFIX}/deletion-policy: orphan}`),
      'InvalidDeletionPolicy',
      'Delete or Orphan',
    ],
  ])('changes nothing on bad input: %s', async ([name, extra, reason, message]) => {
    await install(name, configMapText(name, 'v: old'));
    await cluster.apply(template(at(name), `${configMapText(name, 'v: new')}---\n${extra}`));
    expect((await cluster.waitForCondition(TI, at(name), 'Applied', `False/${reason}`)).message).toContain(message);
    await has(name, { v: 'old' });
  });

  test.for([
    ['limitranges', 'LimitRange', []],
    ['serviceaccounts', 'ServiceAccount', ['get', 'list', 'watch']],
    ['podtemplates', 'PodTemplate', ['get', 'list', 'watch', 'patch']],
  ])('names the rule that it lacks for %s, and recovers', async ([plural, kind, verbs]) => {
    if (verbs.length > 0) await cluster.grant('template-operator-v2', plural, { verbs });
    await install(plural, configMapText(plural, 'v: old'));
    const body = kind === 'PodTemplate' ? ', template: {spec: {containers: [{name: a, image: a}]}}' : '';
    await cluster.apply(
      template(
        at(plural),
        `${configMapText(plural, 'v: new')}---\n{apiVersion: v1, kind: ${kind}, metadata: {name: x}${body}}`,
      ),
    );
    const { message } = await cluster.waitForCondition(TI, at(plural), 'Applied', 'False/ApplyFailed');
    expect(message).toContain(cluster.account('template-operator-v2'));
    expect(message).toContain(
      `{apiGroups: [""], resources: ["${plural}"], verbs: ["get", "list", "watch", "create", "patch", "delete"]}`,
    );
    await has(plural, { v: 'old' });
    await cluster.grant('template-operator-v2', plural);
    await cluster.waitForCondition(TI, at(plural), 'Ready', 'True', { timeout: 20_000 });
  });

  test('applies a Namespace, a CRD and a Role before what needs them', async () => {
    await install(
      'ordered',
      `
{apiVersion: example.com/v1, kind: Widget, metadata: {name: w, namespace: made}, spec: {size: 1}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: r, namespace: made}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: r}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r, namespace: made}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: made}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
  - {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`.replace('\n', '---\n'),
    );
    const widget = { apiVersion: 'example.com/v1', kind: 'Widget' };
    const {
      metadata: { uid },
    } = await cluster.get(widget, 'made/w');
    await cluster.patch(widget, 'made/w', { spec: { size: null } });
    await waitToMatch(cluster, widget, 'made/w', { spec: { size: 1 } });

    const { spec } = await cluster.get('Template', at('ordered'));
    await cluster.apply(
      template(
        at('ordered'),
        spec.gotemplate.replace('example.com/v1', 'example.com/v2').replace('size: 1', 'size: 2'),
      ),
    );
    await waitToMatch(cluster, widget, 'made/w', { metadata: { uid }, spec: { size: 2 } });
  });

  test('names an immutable field, and recreates only when asked', async () => {
    const text = (type, annotations = '') =>
      `{apiVersion: v1, kind: Secret, type: ${type}, metadata: {name: fixed, annotations: {${annotations}} } }`;
    await install('fixed', text('a.example/one'));
    await cluster.apply(template(at('fixed'), text('a.example/two')));
    expect((await cluster.waitForCondition(TI, at('fixed'), 'Applied', 'False')).message).toContain(
      'type is immutable',
    );
    await cluster.apply(template(at('fixed'), text('a.example/two', 'tenon.dev/recreate: "true"')));
    await waitToMatch(cluster, 'Secret', at('fixed'), { type: 'a.example/two' });
  });

  test('never updates a create-only object', async () => {
    const text = (value) =>
      configMapText('seed', `v: ${value}`, 'annotations: {tenon.dev/create-only: "true"}') +
      configMapText('seed-witness', `v: ${value}`);
    await install('seed', text('old'));
    await cluster.apply(template(at('seed'), text('new')));
    await has('seed-witness', { v: 'new' });
    await has('seed', { v: 'old' });
  });

  test('releases what asks to be kept, and adopted Secrets; deletes the rest, and no copy', async () => {
    const {
      metadata: { uid },
    } = await cluster.apply(configMap(at('adopted'), { theirs: 'x' }));
    await cluster.apply(secret(at('adopted'), { theirs: 'x' }));
    await install(
      'fates',
      [
        configMapText('orphan', '', `annotations: {${PREFIX}/deletion-policy: Orphan}`),
        configMapText('kept', '', 'annotations: {helm.sh/resource-policy: keep}'),
        configMapText('adopted', 'ours: x'),
        '---\n{apiVersion: v1, kind: Secret, metadata: {name: adopted}}\n---\n{apiVersion: v1, kind: Secret, metadata: {name: made}}',
      ].join(''),
    );
    const original = await waitToMatch(cluster, 'ConfigMap', at('adopted'), {
      metadata: { uid },
      data: { theirs: 'x', ours: 'x' },
    });
    await cluster.create({
      ...original,
      metadata: { ...original.metadata, name: 'copy', uid: undefined, resourceVersion: undefined },
    });
    await cluster.delete(TI, at('fates'));
    await cluster.waitUntilGone(TI, at('fates'));
    expect([await cluster.get('ConfigMap', at('adopted')), await cluster.get('Secret', at('made'))]).toEqual([
      undefined,
      undefined,
    ]);
    expect(await cluster.get('ConfigMap', at('copy'))).toBeDefined();
    for (const [kind, name] of [
      ['ConfigMap', 'orphan'],
      ['ConfigMap', 'kept'],
      ['Secret', 'adopted'],
    ]) {
      const { metadata } = await cluster.get(kind, at(name));
      expect(JSON.stringify([metadata.labels, metadata.annotations])).not.toMatch(/tenon\.dev|instance/);
    }
  });

  test('reports a conflict, and takes over in place when the first lets go', async () => {
    await install('first', configMapText('contested', 'first: x'));
    const {
      metadata: { uid },
    } = await has('contested', { first: 'x' });
    await cluster.apply([template(at('second'), configMapText('contested', 'second: x')), instance(at('second'))]);
    expect((await cluster.waitForCondition(TI, at('second'), 'Applied', 'False')).message).toContain(
      `TemplateInstance ${at('first')}`,
    );
    await cluster.delete(TI, at('first'));
    await cluster.waitForCondition(TI, at('second'));
    await cluster.waitUntilGone(TI, at('first'));
    const { metadata, data } = await cluster.get('ConfigMap', at('contested'));
    expect([metadata.uid, data]).toEqual([uid, { second: 'x' }]);
  });
});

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
  // A fight is remembered only by the process that had it.
  await cluster.delete(TI, at('fight'));
  const mark = await cluster.settle();
  await cluster.operator.restart();
  await cluster.settle(2000);
  expect(cluster.writesSince(mark).filter(({ uri }) => !uri.includes('dryRun'))).toEqual([]);
  await cluster.apply(instance(at('volatile'), undefined, { v: 'two' }));
  await has('random', { password, v: 'two' });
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
