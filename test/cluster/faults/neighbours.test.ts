import { expect, test } from 'vitest';
import { inParallel } from '../../../src/kube/parallel.ts';
import { eventually, useTenon } from '../../support/cluster.ts';
import { configMapText, instance, template, waitToMatch } from '../../support/manifests.ts';

const cluster = useTenon({
  grants: { 'template-operator-v2': ['configmaps'] },
  controllers: ['clusterrole-aggregation'],
});
const applies = (mark) =>
  cluster.writesSince(mark).filter(({ verb, resource }) => verb === 'patch' && resource === 'configmaps');

test('a controller that never gives up is repaired ever more slowly, and named', async () => {
  await cluster.apply([template('default/fight', configMapText('fight', 'a: ours')), instance('default/fight')]);
  // Which pause comes last does not matter, and a busy machine can only lengthen it.
  for (let round = 0, pauseMs = 0; pauseMs < 1500; round++) {
    expect(round).toBeLessThan(15);
    await waitToMatch(cluster, 'ConfigMap', 'default/fight', { data: { a: 'ours' } });
    const editedAt = Date.now();
    await cluster.patch('ConfigMap', 'default/fight', { data: { a: 'theirs' } }, { fieldManager: 'rival' });
    await waitToMatch(cluster, 'ConfigMap', 'default/fight', { data: { a: 'ours' } });
    if (await cluster.condition('TemplateInstance', 'default/fight', 'Contested')) pauseMs = Date.now() - editedAt;
  }
  const { message } = await cluster.waitForCondition('TemplateInstance', 'default/fight', 'Contested');
  expect(message).toContain('rival keeps changing ConfigMap default/fight');
  await cluster.delete('TemplateInstance', 'default/fight');
});

test("one tenant's thousand bad instances do not delay another's", { timeout: 300_000 }, async () => {
  const COUNT = 1000;
  for (const name of ['noisy', 'quiet']) await cluster.namespace(name);
  await cluster.operator.stop();
  // Only the API server refuses this, so each attempt costs a request and shows in the audit log.
  const refused = configMapText('{{ .instance.name }}', '"not a key": x');
  await cluster.apply([template('noisy/bad', refused), template('quiet/good', configMapText('{{ .instance.name }}'))]);
  const names = Array.from({ length: COUNT }, (_, index) => `noisy/bad-${index}`);
  await inParallel(names, 16, (name) => cluster.apply(instance(name, 'noisy/bad')));
  await cluster.apply(instance('quiet/listed-last', 'quiet/good'));

  const noisyAhead = async (name, mark) => {
    await cluster.waitForCondition('TemplateInstance', `quiet/${name}`, 'Ready', 'True', { timeout: 120_000 });
    const requests = await eventually(() => {
      const logged = cluster.writesSince(mark);
      const at = logged.findIndex((request) => request.name === name && request.subresource === 'status');
      expect(at).toBeGreaterThanOrEqual(0);
      return logged.slice(0, at);
    });
    return requests.filter(({ resource, namespace }) => resource === 'configmaps' && namespace === 'noisy').length;
  };

  const start = cluster.mark();
  await cluster.operator.start();
  expect(await noisyAhead('listed-last', start)).toBeLessThan(COUNT / 4);

  const tried = () => new Set(applies(start).map(({ name }) => name)).size;
  await eventually(() => expect(tried()).toBeGreaterThan(COUNT), { timeout: 120_000, interval: 1000 });
  const retrying = cluster.mark();
  await cluster.apply(instance('quiet/during-retries', 'quiet/good'));
  expect(await noisyAhead('during-retries', retrying)).toBeLessThan(COUNT / 4);
});
