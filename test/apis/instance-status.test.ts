import { expect, test } from 'vitest';
import { instanceStatus } from '../../src/apis/templates/instance-status.ts';
import { withTimes } from '../../src/engine/conditions.ts';
import { Failure } from '../../src/engine/failure.ts';

const ETCD_LIMIT = 1.5 * 1024 * 1024;
const storedSize = (object) => Buffer.byteLength(JSON.stringify(object).replaceAll('<', '\\u003c'));

test.for([0, 1_200_000])('a parent of 5,000 with long names fits in etcd beside a spec of %i bytes', async (size) => {
  const spec = { templateRef: { namespace: 'a', name: 'b' }, parameters: [{ name: 'p', value: 'x'.repeat(size) }] };
  const owner = { metadata: { name: 'parent' }, spec, status: { outputs: { old: { key: 'x'.repeat(1_200_000) } } } };
  const objects = Array.from({ length: 5000 }, (_, index) => ({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRole',
    name: `${index}`.padStart(1000, '<'),
  }));
  const unit = { objects, stage: 'applied', failure: new Failure('ApplyFailed', '<'.repeat(100_000)) };
  const reader = { get: async () => undefined };
  const status = await instanceStatus({ owner, reader, report: { units: [unit], leftovers: [], kinds: [] } });
  const conditions = withTimes(status.conditions, owner);
  expect(storedSize({ ...owner, status: { ...status, conditions } })).toBeLessThan(ETCD_LIMIT - 200_000);
  expect(status.renderedCount).toBe(5000);
  expect(status.renderedResources[0].name).toBe(objects[0].name);
});
