import { expect, test, vi } from 'vitest';
import { WorkQueue } from '../../src/kube/queue.ts';

function setUp(concurrency = 1) {
  const ran = [];
  const errors = [];
  const queue = new WorkQueue({ concurrency, onError: (error) => errors.push(error.message) });
  const job = (name, { lane = '', laneLimit, act } = {}) => ({
    lane,
    laneLimit,
    run: async () => (ran.push(name), act?.()),
  });
  return { queue, job, ran, errors };
}

const runs = (ran, expected) => vi.waitFor(() => expect(ran).toEqual(expected), { interval: 5 });

test('merges a job that waits, at its most urgent priority', async () => {
  const { queue, job, ran } = setUp();
  const [bulk, status, promoted] = [job('bulk'), job('status'), job('promoted')];
  queue.add(status, 'status');
  queue.add(bulk, 'bulk');
  for (const priority of ['retry', 'fresh', 'retry']) queue.add(promoted, priority);
  await runs(ran, ['promoted', 'bulk', 'status']);
});

test('lanes take turns', async () => {
  const { queue, job, ran } = setUp();
  for (const name of ['a1', 'a2', 'a3', 'b1']) queue.add(job(name, { lane: name[0] }), 'bulk');
  await runs(ran, ['a1', 'b1', 'a2', 'a3']);
});

test('a lane at its limit leaves workers to the others', async () => {
  const { queue, job, ran } = setUp(2);
  const hang = { lane: 'slow', laneLimit: 1, act: () => new Promise(() => {}) };
  for (const name of ['slow1', 'slow2']) queue.add(job(name, hang), 'fresh');
  queue.add(job('other'), 'retry');
  await runs(ran, ['slow1', 'other']);
});

test('a job that is added while it runs runs once more, afterwards', async () => {
  const { queue, job, ran } = setUp(4);
  const again = job('again', {
    act: async () => {
      if (ran.length === 1) for (let count = 0; count < 3; count++) queue.add(again, 'fresh');
      await new Promise((resolve) => setTimeout(resolve, 10));
      ran.push('end');
    },
  });
  queue.add(again, 'fresh');
  await runs(ran, ['again', 'end', 'again', 'end']);
});

test('reports an error and goes on', async () => {
  const { queue, job, ran, errors } = setUp();
  queue.add(job('bad', { act: () => Promise.reject(new Error('boom')) }), 'fresh');
  queue.add(job('good'), 'fresh');
  await runs(ran, ['bad', 'good']);
  expect(errors).toEqual(['boom']);
});

test('backs off by doubling up to a cap, and starts over after a success', () => {
  const { queue, job } = setUp();
  const addAfter = vi.spyOn(queue, 'addAfter').mockImplementation(() => {});
  const random = vi.spyOn(Math, 'random').mockReturnValue(1);
  const failing = job('failing');
  for (let count = 0; count < 4; count++) queue.retry(failing, 500);
  queue.succeeded(failing);
  queue.retry(failing, 500);
  random.mockRestore();
  expect(addAfter.mock.calls.map(([, , delay]) => delay)).toEqual([100, 200, 400, 500, 100]);
});

test('spreads the retries of thousands of failing jobs, until one of them recovers', () => {
  const { queue, job } = setUp();
  const delays = new Map();
  vi.spyOn(queue, 'addAfter').mockImplementation((each, _priority, delay) => delays.set(each, delay));
  const jobs = Array.from({ length: 5000 }, (_, index) => job(`${index}`));
  const longest = () => Math.max(...delays.values());
  for (let round = 0; round < 3; round++) {
    expect(longest()).toBeLessThanOrEqual(500);
    for (const each of jobs) queue.retry(each, 500);
  }
  expect(longest()).toBeGreaterThan(60_000);
  queue.succeeded(jobs[0]);
  expect(longest()).toBeLessThanOrEqual(500);
});

test('a backlog goes on when slow jobs leave too few workers for a batch', async () => {
  const queue = new WorkQueue({ concurrency: 4, batch: 2, onError: () => {} });
  let ran = 0;
  for (let count = 0; count < 3; count++) queue.add({ lane: '', run: () => new Promise(() => {}) }, 'bulk');
  for (let count = 0; count < 10; count++) queue.add({ lane: '', run: async () => void ran++ }, 'bulk');
  await vi.waitFor(() => expect(ran).toBe(10), { timeout: 10_000 });
});

test('stop drops what waits and outwaits what runs', async () => {
  const { queue, job, ran } = setUp();
  queue.add(
    job('running', { act: () => new Promise((resolve) => setTimeout(resolve, 50)).then(() => ran.push('end')) }),
    'fresh',
  );
  queue.add(job('dropped'), 'bulk');
  await new Promise((resolve) => setImmediate(resolve));
  await queue.stop();
  expect(ran).toEqual(['running', 'end']);
});
