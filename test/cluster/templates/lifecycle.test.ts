import { describe, expect, test } from 'vitest';
import { conditionOf, eventually, NAMESPACE as HOME, useTenon } from '../../support/cluster.ts';
import {
  configMap,
  configMapText,
  declare,
  instance,
  PREFIX,
  secret,
  template,
  waitToMatch,
} from '../../support/manifests.ts';
import { at, shorthands, TI } from './fixture.ts';

const cluster = useTenon({
  grants: {
    'template-operator-v2': [
      'configmaps',
      'secrets',
      'namespaces',
      'roles.rbac.authorization.k8s.io',
      'rolebindings.rbac.authorization.k8s.io',
      'customresourcedefinitions.apiextensions.k8s.io',
      'widgets.example.com',
    ],
  },
});
const { has, install } = shorthands(cluster);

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

  test('says that suspending it does not pause its instances', async () => {
    await cluster.apply(template(at('resting'), '', {}, { annotations: { 'tenon.dev/suspend': 'true' } }));
    expect((await cluster.waitForCondition('Template', at('resting'), 'Suspended')).message).toContain(
      'owners that use it',
    );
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

  test('follows a new templateRef, and prunes what the old Template rendered', async () => {
    await install('before', configMapText('before'));
    await cluster.apply([template(at('after'), configMapText('after')), instance(at('before'), at('after'))]);
    await waitToMatch(cluster, TI, at('before'), {
      status: { resolvedTemplateRef: { name: 'after' }, renderedResources: [{ name: 'after' }] },
    });
    expect(await cluster.get('ConfigMap', at('before'))).toBeUndefined();
  });

  test('refuses serviceAccountRef while impersonation is off, whatever the defaultValue', async () => {
    const p = { valueFrom: { configMapKeyRef: { name: 'x', key: 'x' } }, defaultValue: 'fallback' };
    await cluster.apply([
      template(at('delegating'), '', declare('p')),
      instance(at('delegating'), undefined, { p }, { serviceAccountRef: { name: 'default' } }),
    ]);
    const { message } = await cluster.waitForCondition(
      TI,
      at('delegating'),
      'Ready',
      'False/ImpersonationNotPermitted',
    );
    expect(message).toContain('impersonation.enabled');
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
    const events = () =>
      cluster.list(
        { apiVersion: 'v1', kind: 'Event' },
        { fieldSelector: 'involvedObject.name=prune,involvedObject.kind=TemplateInstance' },
      );
    await eventually(async () =>
      expect(await events()).toMatchObject([{ type: 'Warning', reason: 'TemplateExecutionFailed', message }]),
    );
    expect(await cluster.get('ConfigMap', at('prune-b'))).toBeDefined();
    await cluster.apply(template(at('prune'), configMapText('prune-a', 'new: x')));
    await cluster.waitUntilGone('ConfigMap', at('prune-b'));
    expect((await cluster.get('ConfigMap', at('prune-a'))).data).toEqual({ new: 'x' });
    await cluster.apply(template(at('prune'), '# nothing'));
    await cluster.waitUntilGone('ConfigMap', at('prune-a'));
    await waitToMatch(cluster, TI, at('prune'), { status: { phase: 'Ready', renderedCount: 0 } });
    expect(await events()).toContainEqual(expect.objectContaining({ type: 'Normal', reason: 'Recovered' }));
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
