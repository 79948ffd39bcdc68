// Times whole processes: `tenon render` beside an empty Node.js, and beside Helm. Usage: run.mjs [tenants]
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { parseManifests } from '../../dist/index.js';
import { extension, tenants, values } from './fleet.mjs';

const TENANTS = Number(process.argv[2] ?? 1000);
const NAMESPACES_EACH = 8;
const CHART = 'bench/cli/chart';

// Only PATH is passed on: a variable such as NODE_EXTRA_CA_CERTS slows every start, which would flatter the ratio.
const env = { PATH: [process.env.KUBEBUILDER_ASSETS, process.env.PATH].filter(Boolean).join(delimiter) };
const tenon = (...args) => [process.execPath, 'dist/cli/main.js', ...args];
const output = ([program, ...args]) => execFileSync(program, args, { env, maxBuffer: Infinity, encoding: 'utf8' });

/** The median milliseconds of each command, run in turns: by the clock, and of CPU time. */
function race(rounds, ...commands) {
  const samples = commands.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, command] of commands.entries()) {
      const timed = ['--norc', '-c', 'TIMEFORMAT="%R %U %S"; time "$@" >/dev/null', 'bash', ...command];
      const { status, stderr } = spawnSync('bash', timed, { env, encoding: 'utf8' });
      if (status !== 0) throw new Error(`${command.join(' ')} failed: ${stderr}`);
      const [wall, user, system] = stderr.trim().split(/\s/).slice(-3).map(Number);
      samples[index].push({ wall: wall * 1000, cpu: (user + system) * 1000 });
    }
  }
  const median = (list, field) => list.map((sample) => sample[field]).sort((a, b) => a - b)[list.length >> 1];
  return samples.map((list) => ({ wall: median(list, 'wall'), cpu: median(list, 'cpu') }));
}

function report(what, own, otherName, other, target) {
  const ratio = (field) =>
    `${own[field].toFixed(0)} ms / ${other[field].toFixed(0)} ms = ${(own[field] / other[field]).toFixed(2)}x`;
  console.log(
    `${what}, against ${otherName} (target: at most ${target}x)\n  clock ${ratio('wall')}\n  CPU   ${ratio('cpu')}`,
  );
}

const canonical = (value) =>
  typeof value === 'object'
    ? Object.entries(value)
        .map(([key, item]) => `${key}:(${canonical(item)})`)
        .sort()
        .join()
    : value;

const folder = mkdtempSync(join(tmpdir(), 'tenon-bench-'));
const file = (name, text) => (writeFileSync(join(folder, name), text), join(folder, name));
try {
  const small = file(
    'small.yaml',
    output(['helm', 'template', 'egress', 'examples/tenant-egress', '-n', 'tenon-system']),
  );
  const [plain, withRegex, node] = race(
    31,
    tenon('render', file('plain.yaml', `${extension}---\n${tenants(2, 2)}`)),
    tenon('render', small, 'examples/tenant-egress/sample.yaml'),
    [process.execPath, '-e', '0'],
  );
  report('render of a small extension', plain, 'node -e 0', node, 2.5);
  report('render of one that loads the regular expression engine', withRegex, 'node -e 0', node, 2.5);

  const render = tenon(
    'render',
    file('extension.yaml', extension),
    file('tenants.yaml', tenants(TENANTS, NAMESPACES_EACH)),
  );
  const template = ['helm', 'template', CHART, '--values', file('values.yaml', values(TENANTS, NAMESPACES_EACH))];
  const [rendered, templated] = [render, template].map((command) =>
    parseManifests(output(command)).map(canonical).sort(),
  );
  const differing = rendered.findIndex((object, index) => object !== templated[index]);
  if (differing >= 0 || rendered.length !== templated.length) {
    throw new Error(`the chart is not equivalent:\n${rendered.at(differing)}\n${templated.at(differing)}`);
  }
  const [large, helm] = race(3, render, template);
  const size = `${TENANTS} tenants, ${TENANTS * NAMESPACES_EACH} namespaces, ${rendered.length} objects`;
  report(`render of ${size}`, large, 'helm template of the same objects', helm, 0.5);
} finally {
  rmSync(folder, { recursive: true });
}
