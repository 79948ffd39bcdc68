// Times the built library beside Go. Templates are parsed beforehand on both sides. Go's data is decoded beforehand
// too, while Tenon's conversion of plain JSON is part of every render. Nothing is kept from one render to the next.
// npm run bench:templates -- [--rounds 5] [--only child,json] [--clock wall|cpu]
import { deepStrictEqual, strictEqual } from 'node:assert';
import { parseArgs } from 'node:util';
import { parseManifests } from 'tenon-operator';
import { compile } from 'tenon-operator/gotemplate';
import { askGo } from '../../test/reference/client.mjs';
import { WORKLOADS } from './workloads.mjs';

const ROUND_MS = 300;
const WARM_UP_MS = 1000;
const TARGETS = { execute: { mean: 5, least: 1.5 }, decode: { mean: 2.5, least: 0 } };
const text = { type: 'string' };
const { values: options } = parseArgs({ options: { rounds: text, only: text, clock: text } });
const { rounds = 5, only, clock = 'wall' } = options;

/** Microseconds for each run, by both clocks. */
function time(work, milliseconds) {
  const [start, processorStart] = [performance.now(), process.cpuUsage()];
  let runs = 0;
  for (; performance.now() - start < milliseconds; runs++) work();
  const { user, system } = process.cpuUsage(processorStart);
  return { wall: ((performance.now() - start) * 1000) / runs, cpu: (user + system) / runs };
}

const median = (samples) => samples.map((sample) => sample[clock]).sort((a, b) => a - b)[samples.length >> 1];

/** The two sides take turns, so that a busy moment on the machine falls on both. */
function compare(request, work) {
  time(work, WARM_UP_MS);
  const [go, tenon] = [[], []];
  for (let round = 0; round < Number(rounds); round++) {
    go.push(...askGo([{ ...request, op: 'bench', milliseconds: ROUND_MS }]));
    tenon.push(time(work, ROUND_MS));
  }
  return { go: median(go), tenon: median(tenon), ratio: median(go) / median(tenon) };
}

function measure({ name, template, data: makeData }) {
  const data = makeData();
  const request = { template, data, missingKey: 'error' };
  const compiled = compile(template, { missingKey: 'error' });
  const output = compiled.render(data);
  const [rendered, decoded] = askGo([
    { ...request, op: 'template' },
    { op: 'manifests', text: output },
  ]);
  strictEqual(output, rendered.output, `${name}: the output is not Go's`);
  deepStrictEqual(parseManifests(output), JSON.parse(decoded.json), `${name}: the objects are not Go's`);
  return {
    name,
    execute: compare(request, () => compiled.render(data)),
    decode: compare({ ...request, decode: true }, () => parseManifests(compiled.render(data))),
  };
}

const results = WORKLOADS.filter(({ name }) => only?.split(',').includes(name) ?? true).map(measure);
const rounded = (number) => Number(number.toPrecision(3));
for (const [stage, target] of Object.entries(TARGETS)) {
  const rows = results.map(({ name, [stage]: { go, tenon, ratio } }) => [
    name,
    { 'Go µs': rounded(go), 'Tenon µs': rounded(tenon), ratio: rounded(ratio) },
  ]);
  const ratios = results.map((result) => result[stage].ratio);
  const mean = ratios.reduce((product, ratio) => product * ratio) ** (1 / ratios.length);
  console.log(stage === 'execute' ? 'Execute' : 'Execute and decode to objects');
  console.table(Object.fromEntries(rows));
  console.log(`Geometric mean ${rounded(mean)}x (target ${target.mean}x), lowest ${rounded(Math.min(...ratios))}x\n`);
  if (mean < target.mean || Math.min(...ratios) < target.least) process.exitCode = 1;
}
