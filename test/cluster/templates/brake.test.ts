import { beforeAll, expect, test } from 'vitest';
import { tenon } from '../../cli/run.ts';
import { eventually, NAMESPACE as HOME, useTenon } from '../../support/cluster.ts';
import { annotate, configMapText, declare, instance, PREFIX, template } from '../../support/manifests.ts';

const cluster = useTenon({ values: { brake: { objects: 5 } } });
const TI = 'TemplateInstance';
const TEMPLATE = `${HOME}/leaf`;
const members = Array.from({ length: 8 }, (_, index) => `${HOME}/leaf-${index}`);
const leaves = async () => (await cluster.list('ConfigMap', { labelSelector: 'leaf' })).length;
const token = async () =>
  /approve-prune=(\w+)/.exec((await cluster.waitForCondition('Template', TEMPLATE, 'PruneHeld')).message)[1];
const setAll = (targets, parameters) =>
  Promise.all(targets.map((it) => cluster.apply(instance(it, TEMPLATE, parameters))));
let held;

beforeAll(async () => {
  await cluster.grant('template-operator-v2', 'configmaps', { verbs: ['get', 'list', 'watch', 'create', 'patch'] });
  await cluster.apply(template(TEMPLATE, configMapText('{{ .instance.name }}', '', 'labels: {leaf: "yes"}')));
  await setAll(members);
  for (const target of members) await cluster.waitForCondition(TI, target);
  await cluster.apply(template(TEMPLATE, ''));
  held = await token();
});

test('a hold stands whole while some of its instances fail or are suspended, across a restart', async () => {
  await setAll(members.slice(0, 3), { undeclared: 'x' });
  await annotate(cluster, TI, members[3], { 'tenon.dev/suspend': 'true' });
  await cluster.waitForCondition(TI, members[3], 'Suspended');
  await cluster.waitForCondition(TI, members[2], 'Ready', 'False');
  await annotate(cluster, TI, members[7], { nudge: 'now' });
  await cluster.settle();
  expect(cluster.writesSince(0).filter(({ verb }) => verb === 'delete')).toEqual([]);
  expect(await token()).toBe(held);
  await cluster.operator.restart();
  await cluster.settle(2000);
  expect(cluster.writesSince(0).filter(({ verb }) => verb === 'delete')).toEqual([]);
  expect(await token()).toBe(held);
  const { holds } = (await tenon(['diff', '-o=json'], { env: cluster.plane.env })).json();
  expect(holds).toMatchObject([{ token: held, deleting: 8, holding: 8 }]);
  await setAll(members);
  await annotate(cluster, TI, members[3], { 'tenon.dev/suspend': null });
  for (const target of members) await cluster.waitForCondition(TI, target);
});

test('one approval lasts until all that it covers is gone, across a restart; a refused delete is listed as Failed meanwhile', async () => {
  await annotate(cluster, 'Template', TEMPLATE, { 'tenon.dev/approve-prune': held });
  const { message } = await cluster.waitForCondition(TI, members[0], 'Ready', 'False/DisposalFailed');
  expect(message).toContain('may not delete configmaps');
  expect((await cluster.get(TI, members[0])).status.renderedResources).toMatchObject([{ status: 'Failed' }]);
  await cluster.delete('ConfigMap', members[0]);
  await cluster.waitForCondition(TI, members[0]);
  await cluster.operator.restart();
  await cluster.grant('template-operator-v2', 'configmaps');
  await eventually(async () => expect(await leaves()).toBe(0));
});

test("a parent's one change to all of its children's parameters is judged whole", async () => {
  const COUNT = 80;
  const child = `---\n{apiVersion: ${PREFIX}/v2alpha1, kind: TemplateInstance, metadata: {name: "kid-{{ . }}"}, spec: {templateRef: {name: kid, namespace: ${HOME}}, parameters: [{name: keep, value: "{{ $.parameters.keep }}"}] } }\n`;
  const leaf = configMapText('{{ .instance.name }}', '', 'labels: {leaf: "yes"}');
  const parent = (keep) => instance(`${HOME}/parent`, undefined, { keep });
  await cluster.apply([
    template(`${HOME}/kid`, `{{ if .parameters.keep }}${leaf}{{ end }}`, declare('keep')),
    template(`${HOME}/parent`, `{{ range until ${COUNT} }}${child}{{ end }}`, declare('keep')),
    parent('yes'),
  ]);
  await eventually(async () => expect(await leaves()).toBe(COUNT));
  await cluster.apply(parent(''));
  await eventually(async () =>
    expect((await cluster.condition('Template', `${HOME}/kid`, 'PruneHeld')).message).toContain(`${COUNT} of ${COUNT}`),
  );
  await cluster.apply(parent('yes'));
  await eventually(async () => expect(await cluster.condition('Template', `${HOME}/kid`, 'PruneHeld')).toBeUndefined());
  expect(await leaves()).toBe(COUNT);
});

test('an approval that a crash cut short still covers the rest, and nothing else', async () => {
  const target = `${HOME}/crash`;
  const range = (count) => template(target, `{{ range until ${count} }}${configMapText('crash-{{ . }}')}{{ end }}`);
  const holds = (text) =>
    eventually(async () => {
      const { message } = await cluster.condition(TI, target, 'PruneHeld');
      expect(message).toContain(text);
      return /approve-prune=(\w+)/.exec(message)[1];
    });
  await cluster.apply([range(20), instance(target)]);
  await cluster.waitForCondition(TI, target);
  await cluster.apply(range(8));
  const approval = await holds('12 of 20');
  await cluster.operator.kill();
  await annotate(cluster, TI, target, { 'tenon.dev/approve-prune': approval });
  await cluster.delete('ConfigMap', `${HOME}/crash-19`);
  await cluster.operator.start();
  await cluster.waitUntilGone('ConfigMap', `${HOME}/crash-8`);
  await eventually(async () => expect((await cluster.get(TI, target)).status).not.toHaveProperty('pendingPrune'));
  await cluster.operator.kill();
  await cluster.apply(range(0));
  await cluster.operator.start();
  await holds('8 of 8');
});
