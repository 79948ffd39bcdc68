// An actor is whoever does the work: Tenon, a peer or the bare client. It has an `account` and a `pid`.
import { setTimeout as sleep } from 'node:timers/promises';
import { cpuSeconds, peakMegabytes, resetPeak } from './usage.ts';

/** Longer than the lull that a large status waits for. */
const QUIET_MS = 650;
const IDLE_CPU_SECONDS = 0.05;
const PATIENCE_MS = 600_000;

export function quantile(values, share) {
  return values.toSorted((first, second) => first - second)[Math.floor(values.length * share)];
}

export const isCapped = ({ reached, wanted }) => reached < wanted;

/** Polls until `check` resolves with something true. */
export async function until(what, check, { intervalMs = 50, timeoutMs = 120_000 } = {}) {
  const deadline = performance.now() + timeoutMs;
  for (let problem = ''; ; await sleep(intervalMs)) {
    const result = await check().catch((error) => void (problem = `: ${error.message}`));
    if (result) return result;
    if (performance.now() > deadline) throw new Error(`gave up waiting for ${what}${problem}`);
  }
}

/**
 * Times `act` from its start until watches have seen every goal: `count` objects of a `kind`, selected by `query`,
 * with an event that `matches`. With `capMs` it gives up then, and `reached` is less than `wanted`.
 */
export async function timeUntil({ observer }, goals, act, capMs) {
  const stop = new AbortController();
  const watches = await Promise.all(goals.map(({ kind, query }) => observer.watch(kind, query, stop.signal)));
  const timer = setTimeout(() => stop.abort(), capMs ?? PATIENCE_MS);
  const started = performance.now();
  let ended = started;
  async function follow({ count, matches = () => true }, index) {
    const seen = new Set();
    for await (const { type, object } of watches[index]) {
      if (matches(object, type) && seen.add(object.metadata.uid).size === count) break;
    }
    ended = performance.now();
    return seen.size;
  }
  try {
    const [, ...counts] = await Promise.all([act(), ...goals.map(follow)]);
    const [reached, wanted] = [sum(counts), sum(goals.map(({ count }) => count))];
    if (reached < wanted && !capMs) throw new Error(`only ${reached} of ${wanted} objects were written`);
    return { ms: ended - started, reached, wanted };
  } finally {
    clearTimeout(timer);
    stop.abort();
  }
}

/** Waits for an actor to make no request and use no CPU, and returns its requests since the last call. */
export async function settle({ audit, floor }, actor, capMs = PATIENCE_MS) {
  let requests = audit.take(actor.account);
  const deadline = performance.now() + capMs;
  while (performance.now() < deadline) {
    const cpu = cpuSeconds(actor.pid);
    // The bare client has had its answers, which are logged just after they are sent.
    await sleep(actor === floor ? 20 : QUIET_MS);
    const more = audit.take(actor.account);
    requests = requests.concat(more);
    if (more.length === 0 && (actor === floor || cpuSeconds(actor.pid) - cpu < IDLE_CPU_SECONDS)) break;
  }
  return requests;
}

/** Adds to the timing that `run` returns what the actor, and everything together, used until the actor went quiet. */
export async function measure(rig, actor, run, capMs) {
  const pids = () => new Set([rig.plane.apiServer.pid, rig.plane.etcd.pid, rig.floor.pid, actor.pid]);
  const totalCpu = () => sum([...pids()].map(cpuSeconds));
  // One collection takes the API server as long as a short row, so each side starts just after one.
  await rig.observer.collectGarbage();
  rig.audit.take(actor.account);
  resetPeak(actor.pid);
  const before = { cpu: cpuSeconds(actor.pid), totalCpu: totalCpu() };
  const timing = await run();
  const requests = await settle(rig, actor, isCapped(timing) ? 0 : capMs);
  if (!actor.pid) throw new Error(`${actor.name} has stopped`);
  const requestsByKind = {};
  for (const request of requests) requestsByKind[request] = (requestsByKind[request] ?? 0) + 1;
  return {
    ...timing,
    requests: requests.length,
    requestsByKind,
    cpu: cpuSeconds(actor.pid) - before.cpu,
    totalCpu: totalCpu() - before.totalCpu,
    peakMb: peakMegabytes(actor.pid),
  };
}

/** One row of results. `sides.floor` and `sides.tenon` each do the work and return its timing. */
export async function compare(rig, name, sides, order = ['floor', 'tenon']) {
  const measured = {};
  for (const side of order) measured[side] = await measure(rig, rig[side], sides[side]);
  return { name, floor: measured.floor, subject: measured.tenon };
}

/** The bare client makes some requests on both sides, such as creating owners. They are timed, but not counted. */
export function withoutSetup(row, requests = row.floor.samples) {
  return { ...row, floor: { ...row.floor, requests: row.floor.requests - requests } };
}

/** Takes timings one after another while `more` says so. */
export async function sample(time, more) {
  const times = [];
  do times.push((await time()).ms);
  while (more(times.length));
  return { ms: quantile(times, 0.5), slowestMs: Math.max(...times), samples: times.length };
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
