import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { inParallel } from '../../src/kube/parallel.ts';

it.each([
  [0, 4, 0],
  [3, 64, 3],
  [5, 1, 1],
  [50, 10, 10],
  [1000, 64, 64],
])('acts once on each of %i items, with a limit of %i', async (count, limit, expected) => {
  const items = [...Array(count).keys()];
  const seen = [];
  let [running, most] = [0, 0];
  await inParallel(items, limit, async (item) => {
    most = Math.max(most, ++running);
    await nextTurn();
    seen.push(item);
    running--;
  });
  expect([seen.sort((first, second) => first - second), most]).toEqual([items, expected]);
});
