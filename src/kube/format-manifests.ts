import { Budget, DEFAULT_LIMITS } from '../gotemplate/runtime/budget.ts';
import { toText } from '../gotemplate/values/bytes.ts';
import { fromPlain } from '../gotemplate/values/map.ts';
import { type Dialect, emitYaml, Verbatim } from '../gotemplate/yaml/emit.ts';
import { formatWord } from '../gotemplate/yaml/emit-string.ts';
import { KUBERNETES_STYLE } from '../gotemplate/yaml/encode-helm.ts';
import { Layouts } from './yaml-layouts.ts';

const UNLIMITED = {
  ...DEFAULT_LIMITS,
  steps: Infinity,
  depth: Infinity,
  memoryBytes: Infinity,
  milliseconds: Infinity,
};

/** kubectl leaves a key of `<<` bare, which reads back as a merge. */
const LOSSLESS: Dialect = {
  ...KUBERNETES_STYLE,
  prepareString: (bytes) => (bytes === '<<' ? new Verbatim('"<<"') : undefined),
};

/** Plain JSON as `kubectl get -o yaml` lays it out, with sorted keys. */
export function formatYaml(value: unknown): string {
  return toText(emitYaml(fromPlain(value), LOSSLESS, new Budget(UNLIMITED)));
}

/** A `formatYaml` that is quicker over many objects. */
export function createFormatter(): (value: unknown) => string {
  const layouts = new Layouts(formatYaml, (word) => `${formatWord(word)}\n`);
  return (value) => layouts.format(value);
}

/** A YAML stream that `parseManifests` reads back as the same objects. */
export function formatManifests(objects: readonly unknown[]): string {
  return objects.map(createFormatter()).join('---\n');
}
