// Tenon's answers to the reference program's questions, and what it takes for the two to agree.
import { isDeepStrictEqual } from 'node:util';
import { compile } from '../../../src/gotemplate/index.ts';
import { decodeFully, decodeYaml } from '../../../src/gotemplate/yaml/decode.ts';
import { parseJson, stringifyJson } from '../../../src/kube/json.ts';
import { compileJsonPath } from '../../../src/kube/jsonpath.ts';
import { parseManifests } from '../../../src/kube/manifests.ts';

function attempt(work) {
  try {
    return work();
  } catch (error) {
    return { error: error.message };
  }
}

/** Both sides pass through JSON text, as an object does on its way to the API server. */
function normal({ json, value, output, error }) {
  if (error !== undefined) return { error };
  if (json === undefined && value === undefined) return { output };
  const text = stringifyJson(json === undefined ? value : parseJson(`[${json}]`)[0]).replace(
    /(?<=^|[:,[])-0(?=$|[,\]}])/g,
    '0',
  );
  return { value: parseJson(`[${text}]`)[0], output };
}

function sortedKeys(_key, value) {
  return value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value;
}

/** Go visits a map in random order, so neither the order of matches nor which error comes first is fixed. */
function unordered({ value, error }) {
  return error ? 'error' : value.map((match) => JSON.stringify(match, sortedKeys)).sort();
}

const answerers = {
  yaml: ({ text }) => [decodeYaml, decodeFully].map((decode) => attempt(() => ({ value: decode(text) }))),
  manifests: ({ text }) => [attempt(() => ({ value: parseManifests(text) }))],
  jsonpath: ({ text, data, allowMissing }) => [
    attempt(() => {
      const path = compileJsonPath(text);
      return { value: path.find(data, { allowMissing }), output: path.text(data, { allowMissing }) };
    }),
  ],
  template: ({ template, data, functions }) => [
    attempt(() => ({ output: compile(template, { name: 'template', functions, missingKey: 'default' }).render(data) })),
  ],
};

function comparable({ op, text }, answer) {
  // A stream's errors are Tenon's own, since Go's quote the content.
  if (op === 'manifests' && answer.error) return 'error';
  if (op !== 'jsonpath') return answer;
  if (/\.\.|\.\*|'[*.]/.test(text)) return unordered(answer);
  return answer.error?.endsWith('cannot be filtered') ? 'cannot be filtered' : answer;
}

/** Undefined when Tenon agrees with Go's answer. */
export function disagreement(request, goAnswer) {
  const wanted = comparable(request, normal(goAnswer));
  const answers = answerers[request.op](request).map((answer) => comparable(request, normal(answer)));
  const got = answers.find((answer) => !isDeepStrictEqual(answer, wanted));
  return got === undefined ? undefined : { wanted, got };
}
