import { expect, test } from 'vitest';
import { managedResourceStatus } from '../../src/apis/managed-resources/status.ts';
import { Failure } from '../../src/engine/failure.ts';

function statusOf(nameOf, messageOf) {
  const units = Array.from({ length: 10_000 }, (_, index) => {
    const namespace = nameOf(index);
    const objects = [{ apiVersion: 'v1', kind: 'ConfigMap', namespace, name: 'n'.repeat(253), uid: `uid-${index}` }];
    return {
      namespace,
      objects,
      failure: index % 2 ? new Failure('ReconcileError', messageOf(namespace, index)) : undefined,
    };
  });
  return managedResourceStatus({ owner: {}, report: { units, leftovers: [] } });
}

test('5,000 failures of one kind are all listed', async () => {
  const status = await statusOf(
    (index) => `team-${index}`,
    (namespace) => `ConfigMap ${namespace}/x: refused`,
  );
  expect(status.failures).toMatchObject([
    { message: 'ConfigMap <namespace>/x: refused', count: 5000, namespaces: { length: 5000 } },
  ]);
  expect(status.conditions[0].message).toMatch(/^(namespace team-\d+: .*\n){5}and 4995 more$/);
});

test.for(['é', '<', '\u0001'])(
  'the stored status stays under 256 KB with long names and messages of %j',
  async (letter) => {
    const status = await statusOf(
      (index) => `${index}`.padStart(63, 'n'),
      (_, index) => `${index} ${letter.repeat(2000)}`,
    );
    expect(Buffer.byteLength(JSON.stringify(status).replaceAll('<', '\\u003c'))).toBeLessThan(256 * 1024);
    expect(status).toMatchObject({ createdCount: 10_000, failedCount: 5000 });
  },
);
