import { setTimeout as sleep } from 'node:timers/promises';
import { answers } from '../../src/sandbox/loopback.ts';
import { differences, finalInputs, snapshot, unfinished } from './checks.ts';
import { renderByCommand } from './oracle.ts';

/** Several times Tenon's longest pause before a retry, and the namespace controller's. */
const PATIENCE_MS = 90_000;
const QUIET_MS = 1500;

/** Waits until writes have stopped and the cluster is what the inputs ask for. Returns it, and what is still wrong. */
export async function settle(stage, users) {
  const deadline = Date.now() + PATIENCE_MS;
  const memo = {};
  for (;;) {
    const result = await look(stage, users, memo, Date.now() > deadline);
    if (result.problems.length === 0 || result.last || !stage.operator.pid) return result;
  }
}

/** Cheap questions first; the last look asks them all. */
async function look({ cluster, proxy, operator }, users, memo, last) {
  const problems = [];
  const synced = await Promise.all(users.map((user) => user.sync()));
  for (const [index, { world, lastError }] of users.entries())
    if (!synced[index]) problems.push(`${world.id} cannot apply its inputs: ${lastError.message}`);
  if (proxy.stalledWatches > 0) problems.push(`Tenon still waits on ${proxy.stalledWatches} stalled watches`);
  if (!(await answers(`${operator.httpUrl}/readyz`).catch(() => false))) problems.push('the operator is not ready');

  const mark = cluster.mark();
  const writes = () =>
    cluster
      .writesSince(mark)
      .slice(0, 5)
      .map(({ verb, uri, code }) => `Tenon is still writing: ${verb} ${uri} (${code})`);
  for (let waited = 0; waited < QUIET_MS; waited += QUIET_MS / 3) {
    await sleep(QUIET_MS / 3);
    if (!last && problems.length + writes().length > 0) return { problems: [...problems, ...writes()] };
  }

  const live = await snapshot(cluster);
  problems.push(...unfinished(users, live));
  if (problems.length > 0 && !last) return { problems };
  const inputs = users.flatMap((user) => finalInputs(user, live));
  const text = JSON.stringify(inputs);
  if (memo.text !== text) Object.assign(memo, { text, rendered: await renderByCommand(inputs) });
  return { problems: [...problems, ...differences(memo.rendered, live), ...writes()], live, last };
}
