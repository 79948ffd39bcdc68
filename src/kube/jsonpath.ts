import { formatV } from '../gotemplate/fmt/print.ts';
import { encodeJson } from '../gotemplate/json/encode.ts';
import { LimitError } from '../gotemplate/errors.ts';
import { Budget, DEFAULT_LIMITS } from '../gotemplate/runtime/budget.ts';
import { toText } from '../gotemplate/values/bytes.ts';
import { fromPlain } from '../gotemplate/values/map.ts';
import { Float } from '../gotemplate/values/value.ts';
import { jsonInteger } from '../gotemplate/yaml/json-values.ts';
import { Query } from './jsonpath-query.ts';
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

const MAX_TEXT_BYTES = 8 * 2 ** 20;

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

function print(match: unknown, budget: Budget): string {
  if (typeof match === 'string') return match;
  const value = match instanceof Float ? match : fromPlain(match);
  return toText(value instanceof Float ? formatV(value, budget) : encodeJson(value, budget));
}

/** Matches of one action are separated by spaces. */
function printAll(groups: unknown[][]): string {
  const budget = new Budget({ ...DEFAULT_LIMITS, memoryBytes: MAX_TEXT_BYTES });
  const printCharged = (match: unknown) => {
    const text = print(match, budget);
    budget.allocate(text.length);
    return text;
  };
  try {
    return groups.map((matches) => matches.map(printCharged).join(' ')).join('');
  } catch (error) {
    throw error instanceof LimitError ? new JsonPathError('the matches are too large to print') : error;
  }
}

function unwrap(value: unknown): unknown {
  if (value instanceof Float) return value.value;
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
    text: (data, options) => printAll(matchesByAction(data, options)),
  };
}
