// Compares output and error text with Go on generated templates.
// npm run fuzz:templates -- [--count 200000] [--seed 1] [--show 10]
import { isDeepStrictEqual, parseArgs } from 'node:util';
import { contextType } from '../../../src/apis/managed-resources/context.ts';
import { LimitExceeded } from '../../../src/gotemplate/compile/unit.ts';
import { builtinFunctions } from '../../../src/gotemplate/functions/builtins.ts';
import { compile, TemplateError } from '../../../src/gotemplate/index.ts';
import { askGo } from '../client.mjs';
import { createRandom } from '../random.mjs';
import { templateGenerator } from './grammar.mjs';
import { keptDifference } from './kept-differences.mjs';

process.env.TZ = 'UTC';
const BATCH = 5000;
const REPEATS = 8;
const text = { type: 'string' };
const { values: options } = parseArgs({ options: { count: text, seed: text, show: text } });
const count = Number(options.count ?? 200_000);
const generate = templateGenerator(createRandom(Number(options.seed ?? 1)));

// What printf gave is recorded, since a later function can disguise an address in it.
let formatted = '';
const sprintf = builtinFunctions.printf.call;
builtinFunctions.printf.call = function (...args) {
  const result = sprintf.apply(this, args);
  formatted += result;
  return result;
};

/** Undefined for a template that Go must not be given: it has no limits, and would crash or never end. */
function ourAnswer({ template, data, missingKey, context }) {
  try {
    const compiled = compile(template, { missingKey, limits: { steps: 200_000, depth: 50 } });
    return { output: compiled.execute(data, { type: context && contextType(context) }).text };
  } catch (error) {
    if (error instanceof LimitExceeded) return undefined;
    return { error: error instanceof TemplateError ? error.message : error.stack };
  }
}

function runOurs(request) {
  formatted = '';
  const ours = ourAnswer(request);
  return { request, ours, formatted };
}

/** Go's answer depends on the run where it walks a map. Each repeat is a new process. */
function withoutUnsteady(cases) {
  let steady = cases;
  for (let repeat = 0; repeat < REPEATS && steady.length > 0; repeat++) {
    const again = askGo(steady.map(({ request }) => request));
    steady = steady.filter(({ go }, index) => isDeepStrictEqual(go, again[index]));
  }
  return steady;
}

const tally = { agree: 0, ofWhichErrors: 0, overLimit: 0, kept: {}, goVaries: 0, differ: 0 };
const differences = [];
for (let done = 0; done < count; done += BATCH) {
  const all = Array.from({ length: Math.min(BATCH, count - done) }, generate);
  const cases = all.map(runOurs).filter(({ ours }) => ours);
  askGo(cases.map(({ request }) => request)).forEach((go, index) => (cases[index].go = go));
  const agreeing = new Set(cases.filter(({ ours, go }) => isDeepStrictEqual(ours, go)));
  const others = cases.filter((item) => !agreeing.has(item));
  const kept = others.map(keptDifference).filter(Boolean);
  const differing = withoutUnsteady(others.filter((item) => !keptDifference(item)));
  differences.push(...differing);
  tally.agree += agreeing.size;
  tally.ofWhichErrors += [...agreeing].filter(({ go }) => go.error).length;
  tally.overLimit += all.length - cases.length;
  for (const name of kept) tally.kept[name] = (tally.kept[name] ?? 0) + 1;
  tally.goVaries += others.length - kept.length - differing.length;
  tally.differ += differing.length;
}

differences.sort((one, other) => one.request.template.length - other.request.template.length);
for (const { request, go, ours } of differences.slice(0, Number(options.show ?? 10))) {
  console.log(`${JSON.stringify(request.template)} (missingkey=${request.missingKey})`);
  console.log(`  Go    ${JSON.stringify(go)}\n  Tenon ${JSON.stringify(ours)}`);
}
console.log(tally);
if (tally.differ > 0) process.exitCode = 1;
