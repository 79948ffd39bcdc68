// Recognises the differences from Go that docs/manifests.md lists.
import { stringifyJson } from '../../../src/kube/json.ts';
import { parseJsonPath } from '../../../src/kube/jsonpath-syntax.ts';

function inJsonPath({ text, data }, goAnswer) {
  let actions;
  try {
    actions = parseJsonPath(text);
  } catch {
    return false;
  }
  const words = actions.flatMap((steps) => steps.filter((step) => step.kind === 'word').map((step) => step.name));
  const count = (name) => words.filter((word) => word === name).length;
  const misplacedWord = actions.some((steps) =>
    steps.some(
      ({ kind, name }, index) => kind === 'word' && (name === 'end' ? steps.length > 1 : name === 'range' && index > 0),
    ),
  );
  if (misplacedWord || count('range') !== count('end')) return true;
  // Go runs the body of an empty range on nil.
  if (count('range') > 0 && /^panic|is not found|cannot be filtered|identifier|^int is not/.test(goAnswer.error))
    return true;

  const mayBeEmpty = (step) =>
    JSON.stringify(data).includes('[]') || /"(from|to)":[^}]*"isIndex":false/.test(JSON.stringify(step));
  const isSlice = (step) => step.kind === 'slice' || step.kind === 'union';
  const fansOut = (step) => step.kind !== 'field' && !step.isIndex;
  return actions.some((steps) =>
    steps.some((step, index) => isSlice(step) && mayBeEmpty(step) && steps.slice(0, index).some(fansOut)),
  );
}

export function isKeptDifference(request, goAnswer, got) {
  if (request.op === 'jsonpath') return inJsonPath(request, goAnswer);
  if (request.template?.includes('fromYAML')) {
    const isNoMapping = [goAnswer, got].every(({ error }) => /cannot unmarshal .* into map/.test(error));
    if (isNoMapping && /[!&]|<</.test(request.data.value)) return true;
  }
  if (request.op === 'manifests' && got === 'error' && /\r---\s/.test(request.text)) return true;
  // Go fails on a last line of under four bytes after one JSON object.
  if (request.op === 'manifests' && goAnswer.error && /^\s*\{[^]*\}\s*[^]{1,3}$/.test(request.text)) return true;
  // Go checks for control characters 512 bytes at a time, so it may stop before it reaches one.
  return /control characters/.test(stringifyJson(got)) && Buffer.byteLength(request.text ?? request.data.value) > 500;
}
