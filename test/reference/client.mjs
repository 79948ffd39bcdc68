// Builds the Go reference program and puts questions to it. Needs Go; the recorded vectors do not.
import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const directory = fileURLToPath(new URL('.', import.meta.url));
const built = new Set();

export const STACK_OVERFLOW = 'fatal error: stack overflow';

function go(...args) {
  execFileSync('go', args, { cwd: directory, stdio: ['ignore', 'ignore', 'inherit'] });
}

const SPRIG_ASKS_FOR = { 'github.com/spf13/cast': 'v1.7.0', 'github.com/Masterminds/semver/v3': 'v3.3.0' };

/**
 * Sprout 1.1.1 asks for newer versions than Sprig 3.3.0, which convert "1.5" and judge prereleases differently.
 * One program can hold only one version of a module, so there is a build for each.
 */
function programFor(functions) {
  const program = `${directory}build/${functions}`;
  if (built.has(functions)) return program;
  mkdirSync(`${directory}build`, { recursive: true });
  for (const extension of ['mod', 'sum']) copyFileSync(`${directory}go.${extension}`, `${program}.${extension}`);
  for (const [module, version] of Object.entries(functions === 'sprig' ? SPRIG_ASKS_FOR : {}))
    go('mod', 'edit', `-replace=${module}=${module}@${version}`, `${program}.mod`);
  go('build', '-mod=mod', `-modfile=${program}.mod`, '-o', program, '.');
  built.add(functions);
  return program;
}

function ask(functions, requests) {
  if (requests.length === 0) return [];
  const input = requests.map((request) => `${JSON.stringify(request)}\n`).join('');
  const options = { input, env: { ...process.env, TZ: 'UTC' }, maxBuffer: 2 ** 30, encoding: 'utf8' };
  const { stdout, stderr } = spawnSync(programFor(functions), options);
  const answers = stdout
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
  if (answers.length === requests.length) return answers;
  // Go cannot recover from a stack overflow, which is how it ends on a dict that holds itself.
  if (!stderr.includes('stack overflow')) throw new Error(`the reference program failed: ${stderr.slice(0, 1000)}`);
  return [...answers, { error: STACK_OVERFLOW }, ...ask(functions, requests.slice(answers.length + 1))];
}

/** Answers each request, in order. */
export function askGo(requests) {
  const isSprout = (request) => request.functions === 'sprout';
  const sprout = ask('sprout', requests.filter(isSprout)).values();
  const sprig = ask(
    'sprig',
    requests.filter((request) => !isSprout(request)),
  ).values();
  return requests.map((request) => (isSprout(request) ? sprout : sprig).next().value);
}
