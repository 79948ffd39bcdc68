import { expect, test } from 'vitest';
import { Owner } from '../../src/engine/live/state.ts';

test('a long rollout may not be reported until every unit has had a pass for it and the brake has judged it', () => {
  const owner = new Owner(
    { apiVersion: 'v1', kind: 'Owner', metadata: { name: 'fleet' } },
    { selects: () => true },
    {},
  );
  Object.assign(owner, { revision: 'new', selection: {}, suspectAll: false });
  owner.units.set('a', { outcome: 'clean', revision: 'new' }).set('b', { outcome: 'clean', revision: 'old' });
  expect(owner.hasRunInFull).toBe(false);
  owner.units.get('b').revision = 'new';
  expect(owner.hasRunInFull).toBe(true);
  owner.suspectAll = true;
  expect(owner.hasRunInFull).toBe(false);
});
