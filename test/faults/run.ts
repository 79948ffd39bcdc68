// npm run faults -- [FIRST-LAST] [--round SEEDS] [--schedule SEED] [--verbose]
import { parseArgs } from 'node:util';
import { FAULT_NAMES, runRound } from './round.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { round: { type: 'string', default: '40' }, schedule: { type: 'string' }, verbose: { type: 'boolean' } },
});
const [first, last = first] = (positionals[0] ?? '1-200').split('-').map(Number);
const [size, scheduleSeed] = [Number(values.round), values.schedule && Number(values.schedule)];
if (![first, last, size, scheduleSeed ?? 1].every((number) => Number.isInteger(number) && number > 0) || last < first) {
  console.error('Give one seed or a range such as 1-200. Seeds, --round and --schedule are whole numbers from 1.');
  process.exit(2);
}

const seconds = () => `${Math.round(performance.now() / 1000)} s`;
const report = (step) => (values.verbose || process.env.KEEP) && console.log(`  ${seconds()}: ${step}`);
const results = [];
for (let from = first; from <= last; from += size) {
  const to = Math.min(from + size - 1, last);
  const seeds = Array.from({ length: to - from + 1 }, (_, index) => from + index);
  const result = await runRound({ seeds, scheduleSeed, report });
  results.push({ ...result, seeds });
  console.log(`seeds ${from}-${to}: ${result.problems.length > 0 ? 'FAILED' : 'passed'} (${seconds()})`);
  for (const problem of result.problems.slice(0, 30)) console.log(`  ${problem}`);
  if (result.problems.length > 0)
    console.log(`  Again: KEEP=1 npm run faults -- ${from}-${to} --round ${size} --schedule ${scheduleSeed ?? from}`);
}

const total = (count) => results.reduce((sum, result) => sum + count(result), 0);
const rows = FAULT_NAMES.map((name) => [
  name,
  { rounds: total(({ hits }) => (hits[name] ? 1 : 0)), strikes: total(({ hits }) => hits[name] ?? 0) },
]);
for (const [name, { rounds, strikes }] of rows)
  console.log(`${name.padEnd(24)} ${strikes} strikes in ${rounds} rounds`);
const passed = total(({ problems, seeds }) => (problems.length > 0 ? 0 : seeds.length));
console.log(
  `${passed} of ${last - first + 1} seeds passed in ${seconds()}: ${total(({ actions }) => actions)} user actions, ` +
    `${total(({ deletes }) => deletes)} deletes judged, ${total(({ objects }) => objects)} UIDs compared`,
);
process.exitCode = passed === last - first + 1 ? 0 : 1;
