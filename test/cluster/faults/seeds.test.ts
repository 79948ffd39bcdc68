import { expect, test } from 'vitest';
import { runRound } from '../../faults/round.ts';

test('three seeds survive every fault', { timeout: 600_000 }, async () => {
  const { problems, deletes, objects } = await runRound({ seeds: [1, 2, 3], holdMs: 600 });
  expect(problems).toEqual([]);
  expect(deletes).toBeGreaterThan(0);
  expect(objects).toBeGreaterThan(0);
});
