// The Go templates in the user's objects, and how to show an error in one.
import { INSTANCE, TEMPLATE } from '../apis/templates/names.ts';
import type { Path } from '../engine/offline/conform.ts';
import { compile, TemplateError, type FunctionSet, type Template } from '../gotemplate/index.ts';
import { isRecord, type Kind, type KubeObject } from '../kube/objects.ts';
import { placeInTemplate, placeOfField, type Input } from './locate.ts';
import type { Place, Problem } from './problem.ts';

export { INSTANCE, TEMPLATE };
export const MANAGED_RESOURCE = { apiVersion: 'automation.kubensync.com/v1alpha1', kind: 'ManagedResource' };

export interface EmbeddedTemplate {
  input: Input;
  path: Path;
  source: string;
  functions: FunctionSet;
}

const FIELDS: [Kind, string[], FunctionSet][] = [
  [TEMPLATE, ['spec', 'gotemplate'], 'sprig'],
  [TEMPLATE, ['spec', 'helm', 'valuesTemplate'], 'sprig'],
  [MANAGED_RESOURCE, ['spec', 'template', 'literal'], 'sprout'],
];

const ADVICE: [RegExp, string][] = [
  [
    /at <\$?\.parameters\.([\w-]+)>: map has no entry/,
    "Declare the parameter in the Template's spec.parameters, or correct its name",
  ],
  [
    /map has no entry for key/,
    'Correct the name. Read a key that may be absent with index or dig, and give it a default',
  ],
  [
    /nil pointer evaluating|index of untyped nil/,
    'The value before it is absent. Guard it with `with`, or give it a default',
  ],
  [/can't evaluate field/, 'Correct the name. Inside range and with, the dot is the element: reach the top with $'],
  [/unexpected EOF/, 'An if, range, with or define has no {{ end }}'],
  [/unclosed action|unterminated/, 'Close it on the same line'],
  [/undefined variable/, 'Declare it with := first. A variable lasts until the {{ end }} of its block'],
  [
    /wrong type for value|incompatible types/,
    "Convert it first, as with int or toString. An instance's value is always a string",
  ],
];

export const isKind = (object: Kind, { apiVersion, kind }: Kind): boolean =>
  object.kind === kind && object.apiVersion === apiVersion;

function valueAt(object: KubeObject, path: readonly string[]): unknown {
  return path.reduce<unknown>((value, step) => (isRecord(value) ? value[step] : undefined), object);
}

export function templatesIn(input: Input): EmbeddedTemplate[] {
  return FIELDS.flatMap(([kind, path, functions]) => {
    const source = isKind(input.object, kind) && valueAt(input.object, path);
    return typeof source === 'string' ? { input, path, source, functions } : [];
  });
}

/** `column` is in bytes, as Go counts. Without one, the place is the first of `words` on the line. */
export function placeIn(template: EmbeddedTemplate, line: number, column?: number, words: string[] = []): Place {
  const text = template.source.split('\n')[line - 1] ?? '';
  const action = Math.max(text.indexOf('{{'), 0);
  const offset =
    column === undefined
      ? (words.map((word) => text.indexOf(word, action)).find((at) => at >= 0) ?? action)
      : Buffer.from(text).toString('utf8', 0, column).length;
  return placeInTemplate(template.input, template.path, template.source, line, offset);
}

export function describeFault(
  template: EmbeddedTemplate | undefined,
  message: string,
  { line, column, hint }: { line?: number; column?: number; hint?: string },
): Pick<Problem, 'place' | 'advice'> {
  const words = /"([^"]+)"/.exec(message)?.slice(1);
  return {
    place: template && (line ? placeIn(template, line, column, words) : placeOfField(template.input, template.path)),
    advice: hint ?? ADVICE.find(([pattern]) => pattern.test(message))?.[1],
  };
}

export function parseTemplate({
  source,
  functions,
}: Pick<EmbeddedTemplate, 'source' | 'functions'>): Template | TemplateError {
  try {
    return compile(source, { functions });
  } catch (error) {
    if (error instanceof TemplateError) return error;
    throw error;
  }
}
