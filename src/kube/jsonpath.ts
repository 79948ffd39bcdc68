import { toBytes } from '../gotemplate/values/bytes.ts';
import { shortestFloat } from '../gotemplate/yaml/go-syntax.ts';
import { jsonInteger } from '../gotemplate/yaml/json-values.ts';
import { FloatLiteral, isInt64, Query } from './jsonpath-query.ts';
import { JsonPathError, parseJsonPath, type Step } from './jsonpath-syntax.ts';

export { JsonPathError };

export interface JsonPathOptions {
  /** A missing field matches nothing, instead of being an error. */
  allowMissing?: boolean;
}

export interface JsonPath {
  /** Whether it can match several values: it has `[*]`, `.*`, `..`, a slice, a union, a filter or a range. */
  readonly isListQuery: boolean;
  /** Every match, with any literal text among them. */
  find(data: unknown, options?: JsonPathOptions): unknown[];
  /** What `kubectl -o jsonpath` prints. */
  text(data: unknown, options?: JsonPathOptions): string;
}

interface Segment {
  steps: Step[];
  /** For a range: what runs on each match. */
  body?: Segment[];
}

function isWord(step: Step | undefined, name: string): boolean {
  return step?.kind === 'word' && step.name === name;
}

/** A range with no `{end}` runs to the end of the template. */
function nest(actions: Step[][]): Segment[] {
  const root: Segment[] = [];
  const open = [root];
  for (const steps of actions) {
    if (isWord(steps[0], 'end')) {
      if (open.length === 1) throw new JsonPathError('not in range, nothing to end');
      open.pop();
    } else if (isWord(steps[0], 'range')) {
      const body: Segment[] = [];
      open.at(-1)!.push({ steps: steps.slice(1), body });
      open.push(body);
    } else open.at(-1)!.push({ steps });
  }
  return root;
}

function selectsSeveral(step: Step): boolean {
  return step.kind === 'slice' ? !step.isIndex : !['field', 'literal', 'word'].includes(step.kind);
}

const HTML_SENSITIVE = /[<>&\u2028\u2029]/g;

/** As Go encodes JSON: sorted keys, and HTML's characters escaped. */
function toGoJson(value: unknown): string {
  if (typeof value === 'bigint') return String(value);
  if (Array.isArray(value)) return `[${value.map(toGoJson).join()}]`;
  if (typeof value === 'object' && value !== null) {
    const entries = Object.entries(value).filter(([, item]) => item !== undefined);
    entries.sort(([left], [right]) => (toBytes(left) < toBytes(right) ? -1 : 1));
    return `{${entries.map(([key, item]) => `${toGoJson(key)}:${toGoJson(item)}`).join()}}`;
  }
  return JSON.stringify(value).replace(
    HTML_SENSITIVE,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function print(value: unknown): string {
  if (typeof value === 'string') return value;
  if (value instanceof FloatLiteral) return shortestFloat(value.value);
  return typeof value === 'number' && !isInt64(value) ? shortestFloat(value) : toGoJson(value);
}

function unwrap(value: unknown): unknown {
  if (value instanceof FloatLiteral) return value.value;
  return typeof value === 'bigint' ? jsonInteger(value) : value;
}

/** Compiles a template in kubectl's dialect, such as `{.metadata.name}-db`. Everything here throws JsonPathError. */
export function compileJsonPath(template: string): JsonPath {
  const actions = parseJsonPath(template);
  const root = nest(actions);

  function matchesByAction(data: unknown, { allowMissing = false }: JsonPathOptions = {}): unknown[][] {
    const query = new Query(allowMissing);
    const groups: unknown[][] = [];
    const run = (segments: Segment[], current: unknown) => {
      for (const { steps, body } of segments) {
        const matches = query.select(steps, [current]);
        if (body) for (const match of matches) run(body, match);
        else groups.push(matches);
      }
    };
    run(root, data ?? null);
    return groups;
  }

  return {
    isListQuery: actions.some((steps) => isWord(steps[0], 'range') || steps.some(selectsSeveral)),
    find: (data, options) => matchesByAction(data, options).flat().map(unwrap),
    text: (data, options) =>
      matchesByAction(data, options)
        .map((matches) => matches.map(print).join(' '))
        .join(''),
  };
}
