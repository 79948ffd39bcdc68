import { expect, it } from 'vitest';
import { Throttle } from '../../src/kube/throttle.ts';

function admitted(throttle: Throttle, requests: number) {
  let count = 0;
  while (count < requests && !throttle.enter()) count++;
  return count;
}

it('halves once for a burst of 429s', () => {
  const throttle = new Throttle();
  expect(admitted(throttle, 64)).toBe(64);
  for (let index = 0; index < 64; index++) throttle.leave(true);
  expect(admitted(throttle, 64)).toBe(32);
});

it('grows back as requests succeed', () => {
  const throttle = new Throttle();
  for (let left = admitted(throttle, 64); left > 0; left--) throttle.leave(true);
  for (let index = 0; index < 400; index++) if (admitted(throttle, 1)) throttle.leave(false);
  expect(admitted(throttle, 64)).toBe(64);
});

it('is not lowered by a 429 for a lone request', () => {
  const throttle = new Throttle();
  admitted(throttle, 1);
  throttle.leave(true);
  expect(admitted(throttle, 64)).toBe(64);
});

it('lets those who wait in, in order', async () => {
  const throttle = new Throttle();
  admitted(throttle, 200);
  const order: string[] = [];
  for (const name of ['first', 'second']) void throttle.enter()?.then(() => order.push(name));
  throttle.leave(false);
  await Promise.resolve();
  expect(order).toEqual(['first']);
});
