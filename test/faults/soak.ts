// npm run soak -- [--minutes 30]
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { packagePath } from '../../src/sandbox/tenon.ts';
import { eventually } from '../support/cluster.ts';
import { mend } from './actions.ts';
import { leaks } from './checks.ts';
import { settle } from './settle.ts';
import { startStage } from './stage.ts';
import { User } from './user.ts';

const USERS = 3;
const ACTION_EVERY_MS = 400;
/** Then a user leaves and one with new names comes, so that whatever is kept by name piles up. */
const ACTIONS_PER_USER = 50;
const SAMPLES = 40;
const MOST_GROWTH = { heap: 0.1, rss: 0.15 };
const MB = 2 ** 20;

const minutes = Number(parseArgs({ options: { minutes: { type: 'string', default: '30' } } }).values.minutes);
if (!(minutes >= 1)) {
  console.error('--minutes takes a number from 1');
  process.exit(2);
}

async function measure({ operator, proxy }) {
  process.kill(operator.pid, 'SIGUSR2');
  await sleep(200);
  const text = await (await fetch(`${operator.httpUrl}/metrics`)).text();
  const metric = (name) => Number(new RegExp(`^${name} (\\S+)$`, 'm').exec(text)[1]);
  return {
    heap: metric('nodejs_heap_size_used_bytes') / MB,
    rss: metric('process_resident_memory_bytes') / MB,
    cpuSeconds: metric('process_cpu_seconds_total'),
    caches: metric('tenon_watches') + metric('tenon_polls'),
    watches: proxy.openWatches,
  };
}

const describe = ({ heap, rss, caches, watches }) =>
  `heap ${heap.toFixed(1)} MB, resident ${rss.toFixed(0)} MB, ${caches} caches, ${watches} open watches`;

const leave = (user) =>
  eventually(async () => (await user.moveOut()) || Promise.reject(user.lastError), { interval: 500 });

async function churn(stage) {
  const everyone = [];
  const arrive = async () => {
    everyone.push(new User(stage.cluster, everyone.length + 1));
    await everyone.at(-1).moveIn();
    return everyone.at(-1);
  };
  const users = [];
  while (users.length < USERS) users.push(await arrive());
  const samples = [];
  const started = Date.now();
  for (let turn = 0; samples.length < SAMPLES; turn++) {
    const index = turn % USERS;
    await Promise.all([users[index].act(), sleep(ACTION_EVERY_MS)]);
    if (users[index].actions >= ACTIONS_PER_USER + index) {
      await leave(users[index]);
      users[index] = await arrive();
    }
    const elapsed = (Date.now() - started) / 60_000;
    if (elapsed < (minutes * (samples.length + 1)) / SAMPLES) continue;
    samples.push(await measure(stage));
    console.log(`${elapsed.toFixed(1)} min: ${describe(samples.at(-1))}`);
  }
  return { samples, users, everyone };
}

/** The first quarter is left out: code is still being compiled, and bounded caches are filling. */
function growth(samples) {
  const quarter = SAMPLES / 4;
  return Object.entries(MOST_GROWTH).flatMap(([figure, most]) => {
    const median = (part) => part.map((sample) => sample[figure]).sort((a, b) => a - b)[quarter >> 1];
    const [early, late] = [median(samples.slice(quarter, 2 * quarter)), median(samples.slice(-quarter))];
    console.log(`${figure}: ${early.toFixed(1)} MB in the second quarter, ${late.toFixed(1)} MB in the last`);
    return late > early * (1 + most) ? `${figure} grew by more than ${most * 100}%` : [];
  });
}

async function watchesKept(stage, idle) {
  let now;
  const isReleased = async () => {
    now = await measure(stage);
    if (now.caches > idle.caches || now.watches > idle.watches) throw new Error('watches outlived their last user');
  };
  const problems = await eventually(isReleased, { timeout: 120_000, interval: 2000 }).then(() => [], Array.of);
  console.log(`after the last user: ${describe(now)}; the operator used ${now.cpuSeconds.toFixed(0)} s of CPU`);
  return problems.map(({ message }) => message);
}

const collector = pathToFileURL(packagePath('test/faults/collect-on-signal.mjs'));
const stage = await startStage({ env: { NODE_OPTIONS: `--import=${collector}` } });
try {
  await settle(stage, []);
  const idle = await measure(stage);
  console.log(`before the first user: ${describe(idle)}`);
  const { samples, users, everyone } = await churn(stage);
  for (const user of users) await user.change(mend);
  const problems = [...(await settle(stage, users)).problems, ...leaks(everyone, stage.published())];
  for (const user of users) await leave(user);
  problems.push(...growth(samples), ...(await watchesKept(stage, idle)));
  const actions = everyone.reduce((sum, user) => sum + user.actions, 0);
  console.log(`${everyone.length} users, ${actions} actions: ${problems.length > 0 ? 'FAILED' : 'passed'}`);
  for (const problem of problems) console.log(`  ${problem}`);
  process.exitCode = problems.length > 0 ? 1 : 0;
} finally {
  await stage.stop();
}
