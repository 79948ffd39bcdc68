import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startStage } from '../../faults/stage.ts';
import { eventually } from '../../support/cluster.ts';

let stage;
beforeAll(async () => void (stage = await startStage()));
afterAll(() => stage?.stop());

const strikes = (injection) => eventually(() => expect(injection.hits).toBeGreaterThan(0));

test('an operator that starts on an expired token waits for a new one', async () => {
  const expiry = stage.proxy.expireToken(stage.token);
  await stage.operator.kill();
  expiry.hits = 0;
  const started = stage.operator.start();
  await strikes(expiry);
  await stage.renewToken();
  await expect(started).resolves.toBeUndefined();
});

test('teardown leaves nothing behind after a long run of 500s and one refusal', async () => {
  const { cluster, proxy } = stage;
  await stage.pulse();
  await cluster.waitFor('ConfigMap', 'pulse');
  const when = ({ verb }) => verb === 'delete';
  const outage = proxy.inject({ type: 'status', code: 500 }, { when });
  await cluster.delete('TemplateInstance', 'pulse');
  await strikes(outage);
  await sleep(11_000);
  const refusal = proxy.inject({ type: 'status', code: 403 }, { when, times: 1 });
  outage.remove();
  await cluster.waitUntilGone('TemplateInstance', 'pulse');
  expect([refusal.hits, await cluster.get('ConfigMap', 'pulse')]).toEqual([1, undefined]);
});
