import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished, vi } from 'vitest';
import { LeaderElection } from '../../../src/kube/lease.ts';
import { eventually, resource, useApiServer } from './fixture.ts';

const api = useApiServer();
const LEASES = resource('coordination.k8s.io/v1', 'Lease');
const holder = async () =>
  ((await api.admin.get(LEASES, api.target('lock')))?.spec as { holderIdentity: string }).holderIdentity;

function candidate(identity: string, client = api.admin, leaseSeconds = 3) {
  const handlers = { onStarted: vi.fn(), onLost: vi.fn() };
  const election = new LeaderElection(client, { ...api.target('lock'), identity, leaseSeconds, ...handlers });
  onTestFinished(() => election.stop());
  election.start();
  return { election, ...handlers, leads: () => eventually(() => expect(election.isLeader()).toBe(true)) };
}

it('elects one of several, and keeps it past the length of a lease', async () => {
  const candidates = ['a', 'b', 'c'].map((identity) => candidate(identity, api.admin, 5));
  await sleep(6000);
  expect(candidates.filter(({ election }) => election.isLeader())).toHaveLength(1);
  expect(candidates.flatMap(({ onStarted }) => onStarted.mock.calls)).toHaveLength(1);
});

it('hands over on a clean stop without waiting for the lease, though its client is fenced', async () => {
  const first = candidate('first', await api.connect({ mayWrite: () => false }), 600);
  await first.leads();
  const second = candidate('second', api.admin, 15);
  const stopping = first.election.stop();
  expect(first.election.isLeader()).toBe(false);
  await stopping;
  await second.leads();
  expect([await holder(), first.onLost.mock.calls]).toEqual(['second', []]);
});

it('stops leading before another starts, when cut off', async () => {
  const first = candidate('first', api.client);
  await first.leads();
  const second = candidate('second');
  second.onStarted.mockImplementation(() => first.election.isLeader());
  api.proxy.inject({ type: 'hang' });
  await second.leads();
  expect(second.onStarted).toHaveReturnedWith(false);
  expect(first.onLost).toHaveBeenCalledBefore(second.onStarted);
  api.proxy.heal();
  await first.election.stop();
  expect(await holder()).toBe('second');
});

it('knows that it no longer leads before any timer runs', async () => {
  const { election, leads } = candidate('first');
  await leads();
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2100);
  expect(election.isLeader()).toBe(false);
});

it.each(['2001', '2999'])('waits out a dead holder whose clock said %s', async (year) => {
  const spec = { holderIdentity: 'dead', leaseDurationSeconds: 1, renewTime: `${year}-01-01T00:00:00.000000Z` };
  await api.admin.create(LEASES, { metadata: api.target('lock'), spec });
  const started = performance.now();
  await candidate('next').leads();
  expect(performance.now() - started).toBeGreaterThan(1000);
});

it('keeps leading through a lost answer and a deleted Lease', async () => {
  const first = candidate('first', api.client, 6);
  await first.leads();
  const second = candidate('second');
  const lost = api.proxy.inject({ type: 'lose-response' }, { times: 1 });
  await eventually(() => expect(lost.hits && api.sent('update')).toBeGreaterThan(2));
  await api.admin.delete(LEASES, api.target('lock'));
  expect(await eventually(holder)).toBe('first');
  expect([first.onLost.mock.calls, second.onStarted.mock.calls]).toEqual([[], []]);
});
