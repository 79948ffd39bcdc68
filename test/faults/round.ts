import { setTimeout as sleep } from 'node:timers/promises';
import { mend, OPENINGS, randomFor } from './actions.ts';
import { changedUids, leaks, wrongDeletes } from './checks.ts';
import { FAULTS, KILLS, schedule } from './faults.ts';
import { settle } from './settle.ts';
import { startStage } from './stage.ts';
import { User } from './user.ts';
import { WIDGET } from './world.ts';

const FIRST_HIT_MS = 60_000;
const POLL_MS = 100;
/** A user's actions in one act. They are spread over however many faults it has, so that no schedule changes them. */
const ACTIONS_PER_ACT = 12;

export const FAULT_NAMES = [...Object.keys(KILLS).map(killName), ...Object.keys(FAULTS)];

function killName(opening) {
  return `kill -9 mid-${opening}`;
}

/**
 * Runs the seeds' users side by side on a new control plane, through every fault once. Each act opens with a kill and
 * ends with all the checks, so that no restart can mend what an earlier fault broke before it is seen.
 */
export async function runRound({ seeds, scheduleSeed = seeds[0], holdMs = 1500, report = () => {} }) {
  const stage = await startStage({ args: ['--log-level', 'debug'] });
  const { cluster } = stage;
  const users = seeds.map((seed) => new User(cluster, seed));
  const everyone = (act) => Promise.all(users.map(act));
  const acts = schedule(randomFor(scheduleSeed));
  const random = randomFor(~scheduleSeed);
  const result = { problems: [], hits: {}, actions: 0, deletes: 0, objects: 0 };

  /** The users work while the fault lasts, which is `holdMs` from its first hits. */
  async function strike(name, start, work) {
    report(name);
    const fault = await start(stage, random, users.length);
    const working = work();
    const deadline = Date.now() + FIRST_HIT_MS;
    for (let polls = 1; (await fault.hits()) < (fault.leastHits ?? 1) && Date.now() < deadline; polls++) {
      await sleep(POLL_MS);
      if (polls % 10 === 0 && !fault.brief) await stage.pulse();
    }
    if (!fault.brief) await sleep(holdMs);
    await fault.heal();
    await working;
    result.hits[name] = await fault.hits();
    if (!result.hits[name]) result.problems.push(`the fault "${name}" never struck`);
    if (!stage.operator.pid) throw stage.operator.failure(`exited under the fault "${name}"`);
  }

  const actions = (count) => () =>
    everyone(async (user) => {
      for (let done = 0; done < count; done++) await Promise.all([user.act(), sleep(holdMs / count)]);
    });

  try {
    await everyone((user) => user.moveIn());
    let settled = await settle(stage, users);
    result.problems.push(...settled.problems);
    for (const { opening, faults } of acts) {
      if (result.problems.length > 0) break;
      const [mark, before] = [cluster.mark(), settled.live];
      for (const user of users) user.beginAct();
      await strike(killName(opening), KILLS[opening], () => everyone((user) => user.change(OPENINGS[opening])));
      const dueBy = (index) => Math.round((ACTIONS_PER_ACT * index) / faults.length);
      for (const [index, name] of faults.entries())
        await strike(name, FAULTS[name], actions(dueBy(index + 1) - dueBy(index)));
      await everyone((user) => user.change(mend));

      report('checks');
      settled = await settle(stage, users);
      const audit = cluster.requestsSince(mark);
      const applies = stage.proxy.requests.filter(({ verb }) => verb === 'patch');
      const recreatedKinds = faults.includes('CRD removed') ? [WIDGET.kind] : [];
      result.problems.push(
        ...settled.problems,
        ...(settled.live ? changedUids(users, before, settled.live, recreatedKinds) : []),
        ...(await wrongDeletes(cluster, users, audit, applies)),
        ...leaks(users, stage.published()),
      );
      result.deletes += audit.filter(({ verb, code }) => verb === 'delete' && code < 300).length;
      result.objects += users.reduce((sum, user) => sum + user.wantedThroughout.size, 0);
    }
    result.problems.push(...(stage.operator.log().match(/^.*"Unexpected error".*$/gm) ?? []).slice(0, 5));
  } catch (error) {
    result.problems.push(error.stack);
  } finally {
    if (process.env.KEEP) report(`logs are in ${cluster.plane.workspace.directory}`);
    await stage.stop();
  }
  return { ...result, actions: users.reduce((sum, user) => sum + user.actions, 0) };
}
