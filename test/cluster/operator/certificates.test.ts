import { afterEach, expect, test, vi } from 'vitest';
import { loadSecretKey } from '../../../src/operator/secret-key.ts';
import { Certificates } from '../../../src/operator/webhooks/certificates.ts';
import { trustedBy } from '../../../src/operator/webhooks/configuration.ts';
import { issueCertificate } from '../../../src/operator/webhooks/issue.ts';
import { NAMESPACE, RELEASE, useTenon } from '../../support/cluster.ts';

const cluster = useTenon({ start: false, controllers: [] });
const release = { namespace: NAMESPACE, release: RELEASE };
const SECRET = `${NAMESPACE}/${RELEASE}-webhook-tls`;
const DAY_MS = 86_400_000;

const asOperator = () => cluster.as(`system:serviceaccount:${NAMESPACE}:${RELEASE}`).client;
const replica = () => new Certificates(asOperator(), release, () => {});
const trusted = async () => trustedBy((await cluster.get('ValidatingWebhookConfiguration', RELEASE)).webhooks.at(-1));

function advance(milliseconds) {
  const now = performance.now() + milliseconds;
  vi.spyOn(performance, 'now').mockReturnValue(now);
}

afterEach(() => vi.restoreAllMocks());

test('replicas that start together agree on one secret key', async () => {
  const keys = await Promise.all([1, 2, 3].map(() => loadSecretKey(asOperator(), release)));
  expect([...new Set(keys)]).toEqual([expect.stringMatching(/^[0-9a-f]{64}$/)]);
});

test('a new certificate is trusted, then served, and only then is the old one retired', async () => {
  const certificates = replica();
  await certificates.sync();
  const old = certificates.serving.cert;
  await cluster.patch('Secret', SECRET, { stringData: { 'tls.key': 'damaged' } });

  advance(await certificates.sync());
  expect([certificates.serving.cert, await trusted()]).toEqual([old, [old, expect.any(String)]]);
  advance(await certificates.sync());
  expect(await trusted()).toEqual([old, certificates.serving.cert]);
  await certificates.sync();
  expect(await trusted()).toEqual([certificates.serving.cert]);
});

test("with cert-manager it waits for the issuer's certificate, and never renews it", async () => {
  const annotations = { 'tenon.dev/certificate-issuer': 'cert-manager' };
  await cluster.patch('ValidatingWebhookConfiguration', RELEASE, { metadata: { annotations } });
  await cluster.delete('Secret', SECRET);
  const certificates = replica();
  await expect(certificates.sync()).rejects.toThrow('waiting for cert-manager to put a certificate for 127.0.0.1');

  const issued = await issueCertificate(
    ['127.0.0.1'],
    new Date(Date.now() - 9 * DAY_MS),
    new Date(Date.now() + DAY_MS),
  );
  const metadata = { namespace: NAMESPACE, name: `${RELEASE}-webhook-tls` };
  await cluster.create({ apiVersion: 'v1', kind: 'Secret', metadata, stringData: issued });
  await certificates.sync();
  expect(certificates.serving.cert).toBe(issued['tls.crt']);
  expect(await trusted()).toContain(issued['tls.crt']);
});
