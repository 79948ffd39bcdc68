import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:tls';
import { beforeAll, expect, test } from 'vitest';
import { issueCertificate } from '../../../src/operator/webhooks/issue.ts';
import { eventually, NAMESPACE, RELEASE, useTenon } from '../../support/cluster.ts';
import { DENIED, edit, GRANTS, instance, metric, template } from './manifests.ts';

const cluster = useTenon({ replicas: 2, grants: GRANTS, controllers: [] });
const TLS_SECRET = `${NAMESPACE}/${RELEASE}-webhook-tls`;
const DAY_MS = 86_400_000;

async function expectRendering(name, timeout = 30_000) {
  await cluster.apply(instance(name, 'locked'));
  await cluster.waitFor('ConfigMap', name, { timeout });
}

const roles = () =>
  eventually(async () => {
    const leading = await Promise.all(cluster.operators.map((operator) => metric(operator, 'tenon_leader')));
    expect(leading.toSorted()).toEqual([0, 1]);
    return { leader: cluster.operators[leading.indexOf(1)], standby: cluster.operators[leading.indexOf(0)] };
  });

async function storedCertificate() {
  const { data } = await cluster.waitFor('Secret', TLS_SECRET);
  return new X509Certificate(Buffer.from(data['tls.crt'], 'base64'));
}

/** Whether the replica presents this very certificate. */
async function serves({ webhookAddress }, certificate) {
  const [host, port] = webhookAddress.split(':');
  const socket = connect({ host, port: Number(port), ca: certificate.toString() });
  const trusted = await once(socket, 'secureConnect').catch(() => false);
  socket.destroy();
  return Boolean(trusted);
}

/** Keeps editing a strict object until both replicas serve a new certificate. Every edit must get Tenon's denial. */
async function expectNoGap(causeRotation) {
  const before = await storedCertificate();
  const answers = new Set();
  const tryEdit = async () => answers.add(await edit(cluster, 'guarded').catch(({ message }) => message));
  await causeRotation();
  await eventually(
    async () => {
      await Promise.all([tryEdit(), tryEdit(), tryEdit()]);
      const stored = await storedCertificate();
      expect(stored.fingerprint256).not.toBe(before.fingerprint256);
      expect(Date.parse(stored.validTo)).toBeGreaterThan(Date.now() + 300 * DAY_MS);
      for (const operator of cluster.operators) expect(await serves(operator, stored)).toBe(true);
    },
    { interval: 20 },
  );
  await Promise.all(Array.from({ length: 20 }, tryEdit));
  expect([...answers]).toEqual([expect.stringContaining(DENIED)]);
}

beforeAll(async () => {
  await cluster.apply(template('locked', { mode: 'strict' }));
  await expectRendering('guarded');
});

test('a deleted certificate is replaced with no gap', () => expectNoGap(() => cluster.delete('Secret', TLS_SECRET)));

test('a certificate near its end is renewed with no gap', async () => {
  const ageing = await issueCertificate(
    ['127.0.0.1'],
    new Date(Date.now() - 9 * DAY_MS),
    new Date(Date.now() + DAY_MS),
  );
  await expectNoGap(() => cluster.patch('Secret', TLS_SECRET, { stringData: ageing }));
});

test('the standby takes over from a leader that stops, and answers admission alone', async () => {
  const { leader, standby } = await roles();
  await leader.stop();
  // A stopping leader frees the Lease, so the standby does not wait for it to run out.
  await expectRendering('after-stop', 10_000);
  await expect(edit(cluster, 'after-stop')).rejects.toThrow(DENIED);
  await leader.start();
  expect((await roles()).leader).toBe(standby);
});

test('a leader that was paused past its lease stands by, and writes nothing', async () => {
  const { leader, standby } = await roles();
  const writes = () => metric(leader, 'tenon_writes_total{api="templates",action="create"}');
  const before = await writes();
  process.kill(leader.pid, 'SIGSTOP');
  try {
    await expectRendering('after-pause');
  } finally {
    process.kill(leader.pid, 'SIGCONT');
  }
  await eventually(() => expect(leader.log()).toContain('Lost the lease'));
  await expectRendering('while-standing-by');
  expect((await roles()).leader).toBe(standby);
  expect(await writes()).toBe(before);

  await standby.stop();
  await expectRendering('leading-again');
  await standby.start();
});

test('a killed leader that comes back on its address leads again without waiting for the lease', async () => {
  const { leader, standby } = await roles();
  await standby.stop();
  await leader.kill();
  await leader.start();
  await expectRendering('after-kill', 8000);
});
