// Compares YAML reading, YAML writing and JSONPath with Go on generated input.
// npm run fuzz:yaml -- [--count 50000] [--seed 1] [--only yaml] [--record FILE]
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { stringifyJson } from '../../../src/kube/json.ts';
import { askGo } from '../client.mjs';
import { disagreement } from './answers.ts';
import { documentGenerator } from './documents.mjs';
import { isKeptDifference } from './kept-differences.ts';
import { pathGenerator } from './paths.mjs';
import { createRandom } from '../random.mjs';

const BATCH = 5000;
const SHOWN = 6;
const text = { type: 'string' } as const;
const { values: options } = parseArgs({ options: { count: text, seed: text, only: text, record: text } });
const count = Number(options.count ?? 50_000);
const random = createRandom(Number(options.seed ?? 1));
const documents = documentGenerator(random);
const paths = pathGenerator(random);

const call = (functions, template, value) => ({ op: 'template', functions, template, data: { value } });
const subjects = {
  yaml: () => ({ op: 'yaml', text: documents.document() }),
  manifests: () => ({ op: 'manifests', text: documents.stream() }),
  jsonpath: () => ({ op: 'jsonpath', text: paths.path(), data: paths.data(), allowMissing: random.chance(0.5) }),
  toYaml: () => call('sprig', '{{ toYaml .value }}', documents.data()),
  toIndentYAML: () => call('sprout', `{{ toIndentYAML ${random.below(11)} .value }}`, documents.data()),
  fromYaml: () => call('sprig', `{{ ${random.pick(['fromYaml', 'fromYamlArray'])} .value }}`, documents.document()),
  fromYAML: () => call('sprout', '{{ fromYAML .value }}', documents.document()),
};

const recorded: string[] = [];
for (const [subject, generate] of Object.entries(subjects)) {
  if (options.only && !options.only.split(',').includes(subject)) continue;
  const tally = { agree: 0, ofWhichErrors: 0, keptDifferences: 0, differ: 0 };
  for (let done = 0; done < count; done += BATCH) {
    const requests = Array.from({ length: Math.min(BATCH, count - done) }, generate);
    askGo(requests).forEach((answer, index) => {
      const request = requests[index];
      const difference = disagreement(request, answer);
      if (!difference) {
        tally.agree++;
        if (answer.error) tally.ofWhichErrors++;
        if (options.record) recorded.push(`${JSON.stringify({ request, answer })}\n`);
      } else if (isKeptDifference(request, answer, difference.got)) tally.keptDifferences++;
      else if (++tally.differ <= SHOWN)
        console.log([request, difference.wanted, difference.got].map((value) => stringifyJson(value)).join('\n  '));
    });
  }
  console.log(subject, tally);
  if (tally.differ > 0) process.exitCode = 1;
}
if (options.record && !process.exitCode) writeFileSync(options.record, recorded.join(''));
