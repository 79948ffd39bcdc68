import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { compile } from '../../src/gotemplate/index.ts';
import { disagreement } from '../reference/yaml/answers.ts';

const vectors = readFileSync(new URL('../reference/yaml/vectors.jsonl', import.meta.url), 'utf8')
  .trimEnd()
  .split('\n')
  .map((line) => JSON.parse(line));

it.each(['yaml', 'manifests', 'jsonpath', 'template'])("agrees with Go's recorded answers on %s", (op) => {
  const own = vectors.filter(({ request }) => request.op === op);
  expect(own.length).toBeGreaterThan(100);
  for (const { request, answer } of own) expect(disagreement(request, answer), JSON.stringify(request)).toBeUndefined();
});

it.each([
  ['a dict that holds itself', '{{ $d := dict }}{{ $_ := set "a" $d $d }}{{ toYaml $d }}'],
  ['a list that doubles', '{{ $l := list 1 }}{{ range 40 }}{{ $l = list $l $l }}{{ end }}{{ toYAML $l }}'],
  [
    'many lines nested deeply',
    '{{ $l := repeat 500000 "a\\n" }}{{ range 300 }}{{ $l = list $l }}{{ end }}{{ toYAML $l }}',
  ],
  ['millions of items', '{{ fromYamlArray (print "[" (repeat 5000000 "{},") "]") | len }}'],
])('ends on %s with an error', (_name, source) => {
  expect(() => compile(source, { name: 't', functions: 'sprout' }).render({})).toThrow(/limit|nested more than/);
});
