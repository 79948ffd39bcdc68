import { expect, test } from 'vitest';
import { secretsOf } from '../../src/apis/onboarding/clusters.ts';
import { podSecurityFor } from '../../src/apis/onboarding/grant.ts';

const TLS = ['bao-tls-ca', 'bao-tls-server'];

test.each([
  ['defaults', {}, { read: [], written: ['bao-root-token', ...TLS, 'bao-unseal-key'] }],
  [
    'everything from outside',
    {
      tls: { mode: 'External' },
      selfInit: { enabled: true },
      unseal: { type: 'awskms', credentialsSecretRef: { name: 'kms' } },
      backup: { target: { credentialsSecretRef: { name: 's3' } }, tokenSecretRef: { name: 'token' } },
      upgrade: { tokenSecretRef: { name: 'token' } },
    },
    { read: [...TLS, 'kms', 's3', 'token'], written: [] },
  ],
  ['an empty reference', { upgrade: { tokenSecretRef: { name: '' } } }, { read: [] }],
])('the Secrets of a cluster with %s', (_, spec, expected) => {
  expect(secretsOf([{ metadata: { name: 'bao' }, spec }])).toMatchObject(expected);
});

test("a Pod Security level is overwritten, except on a tenant's namespace", () => {
  const enforce = 'pod-security.kubernetes.io/enforce';
  const labelsFor = (labels) => podSecurityFor({ metadata: { name: 'web', labels } })[0].metadata.labels;
  expect(labelsFor({ [enforce]: 'baseline' })[enforce]).toBe('restricted');
  expect(labelsFor({ [enforce]: 'baseline', 'stakater.com/tenant': 'acme' })[enforce]).toBeUndefined();
});
