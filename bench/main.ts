import { spawnSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, totalmem } from 'node:os';
import { resolve } from 'node:path';
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import { checkPeers } from './operator/peers/compare.ts';
import { runScenarios, SCENARIOS } from './operator/scenarios.ts';
import { chartOf } from './report/chart.ts';
import { formatMarkdown, writeTables } from './report/page.ts';
import { progressOf, tablesOf } from './report/tables.ts';

/** Each script `bench:NAME` is a scenario too. These share no control plane, and print their own tables. */
const SCRIPTS = Object.keys(manifest.scripts).flatMap((script) => /^bench:(.+)/.exec(script)?.[1] ?? []);

function count(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

function namedPath(text, others) {
  const [, name, path] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('Write NAME=PATH.');
  if (!existsSync(path)) throw new InvalidArgumentError(`There is no ${path}.`);
  return { ...others, [name]: resolve(path) };
}

async function run(chosen, options) {
  checkPeers(options);
  const hasPeers = Object.keys(options.peer).length > 0;
  const groups = { operator: Object.keys(SCENARIOS).filter((name) => name !== 'peers') };
  const asked = chosen.length > 0 ? chosen : ['operator', ...SCRIPTS];
  const names = [...asked.flatMap((name) => groups[name] ?? name), ...(hasPeers ? ['peers'] : [])];
  if (names.some((name) => name in SCENARIOS)) await runOperatorScenarios(names, options);
  for (const name of SCRIPTS.filter((script) => names.includes(script))) {
    if (spawnSync('npm', ['run', '--silent', `bench:${name}`], { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
  }
}

async function runOperatorScenarios(names, options) {
  if (process.platform !== 'linux') throw new Error('the operator scenarios read /proc, so they need Linux');
  const machine = `${availableParallelism()} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.versions.node}`;
  const results = { machine, size: options.size, capSeconds: options.cap, rows: [] };
  try {
    for await (const row of runScenarios(names, { ...options, report: console.error })) {
      console.error(progressOf(row));
      results.rows.push(row);
    }
  } finally {
    // A late failure keeps what was measured before it.
    if (results.rows.length > 0) await publish(results, options);
  }
}

async function publish(results, { json, markdown, svg }) {
  const tables = tablesOf(results);
  if (json) writeFileSync(json, `${JSON.stringify(results, null, 2)}\n`);
  console.log(`\n${await formatMarkdown(Object.values(tables).join('\n\n'))}`);
  if (markdown) await writeTables(markdown, tables);
  if (svg) writeFileSync(svg, chartOf(results));
}

await new Command('npm run bench --')
  .description('Measure Tenon beside a bare client, and beside its peers. docs/performance.md gives the method.')
  .addArgument(
    new Argument('[scenario...]', "by default, all; operator is all of the operator's").choices([
      'operator',
      ...Object.keys(SCENARIOS),
      ...SCRIPTS,
    ]),
  )
  .option('--size <count>', 'namespaces, instances or tenants', count, 1000)
  .option('--rounds <count>', 'how often the short scenarios run; the median round is shown', count, 3)
  .option('--secrets <count>', 'unrelated Secrets of 100 KB', count, 20_000)
  .option('--peer <name=path>', "a peer's program; repeatable", namedPath, {})
  .option('--crds <name=path>', "the folder of that peer's CRDs; repeatable", namedPath, {})
  .option('--cap <seconds>', 'the time that a peer gets for each step', count, 120)
  .option('--json <file>', 'write every round, with requests by verb and resource')
  .option('--markdown <file>', 'write the tables, in place of those that the file has for this size')
  .option('--svg <file>', 'write the chart')
  .option('--keep', 'keep the logs')
  .addOption(new Option('--profile', 'keep a CPU profile of each run of the operator too').implies({ keep: true }))
  .action(run)
  .parseAsync(process.argv.slice(2), { from: 'user' })
  .catch((error) => {
    console.error(`error: ${error.message}`);
    process.exitCode = 1;
  });
