// Runs each hostile template under the default limits in a process of its own, and reports time and peak memory.
// Then it sends them all through the operator's renderer, and reports the longest stall of the event loop.
// npm run bench:hostile -- [--only PATTERN] [--skip processes|renderer]
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { serialize } from 'node:v8';
import { createRenderer } from '../../src/engine/render/renderer.ts';
import { HOSTILE, NAMES_A_LIMIT } from '../../test/gotemplate/hostile-templates.mjs';
import { parentData, readTemplate } from './workloads.mjs';

const BOUNDS = { ms: 2000, megabytes: 200, stallMs: 100 };
const { values: options } = parseArgs({ options: { only: { type: 'string' }, skip: { type: 'string' } } });
const cases = HOSTILE.filter(([name]) => new RegExp(options.only ?? '').test(name));

const RENDER_AND_REPORT = `
  import { readFileSync } from 'node:fs';
  import { deserialize } from 'node:v8';
  import { compile } from 'tenon-operator/gotemplate';
  const [source, data] = deserialize(readFileSync(0));
  const [start, processorStart] = [performance.now(), process.cpuUsage()];
  let error = 'no error';
  try { compile(source).render(data); } catch (thrown) { error = thrown.message; }
  const { user, system } = process.cpuUsage(processorStart);
  const peak = process.resourceUsage().maxRSS;
  console.log(JSON.stringify([performance.now() - start, (user + system) / 1000, peak / 1024, error]));`;

function inOwnProcess([name, source, data = {}]) {
  const answer = execFileSync(process.execPath, ['--input-type=module', '-e', RENDER_AND_REPORT], {
    input: serialize([source, data]),
  });
  const [wall, cpu, megabytes, error] = JSON.parse(answer);
  const isWithin = Math.min(wall, cpu) <= BOUNDS.ms && megabytes <= BOUNDS.megabytes && NAMES_A_LIMIT.test(error);
  if (!isWithin) process.exitCode = 1;
  const figures = [wall, cpu, megabytes].map((figure) => figure.toFixed(0).padStart(7)).join('');
  console.log(
    `${figures} ${isWithin ? 'ok  ' : 'OVER'} ${name}${NAMES_A_LIMIT.test(error) ? '' : ` (${error.slice(-200)})`}`,
  );
}

/** Milliseconds, less those that this thread waited for a core, which Linux counts. */
function clock() {
  const waited = process.platform === 'linux' ? readFileSync('/proc/thread-self/schedstat', 'utf8').split(' ')[1] : 0;
  return performance.now() - waited / 1e6;
}

/** The longest gap between timer ticks. */
async function longestStall(work) {
  let [longest, last] = [0, clock()];
  const tick = () => {
    const now = clock();
    [longest, last] = [Math.max(longest, now - last), now];
  };
  const timer = setInterval(tick, 1);
  await work();
  tick();
  clearInterval(timer);
  return longest;
}

async function throughRenderer() {
  const renderer = createRenderer();
  const common = { name: 't', functions: 'sprig', missingKey: 'error', output: 'manifests', guard: 'always' };
  const stalls = [];
  const parent = { ...common, source: readTemplate('parent'), data: parentData(10_000), trusted: true };
  stalls.push([await longestStall(() => renderer.render(parent)), 'a parent over 10,000 tenants']);
  // The API server stores no larger template.
  for (const [name, source, data = {}] of cases.filter(([, source]) => source.length < 3 * 2 ** 20)) {
    const request = { ...common, source, data, seed: name, trusted: true };
    stalls.push([await longestStall(() => renderer.render(request).catch(() => {})), name]);
  }
  await renderer.close();
  stalls.sort(([one], [other]) => other - one);
  console.log('\nLongest stalls of the event loop, in ms');
  for (const [stall, name] of stalls.slice(0, 8)) console.log(`${stall.toFixed(0).padStart(7)} ${name}`);
  if (stalls[0][0] > BOUNDS.stallMs) process.exitCode = 1;
}

if (options.skip !== 'processes') {
  console.log('     ms CPU ms     MB');
  cases.forEach(inOwnProcess);
}
if (options.skip !== 'renderer') await throughRenderer();
