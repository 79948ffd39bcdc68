import { FunctionError, LimitError, TemplateError } from '../errors.ts';
import type { GoFunction } from '../functions/define.ts';
import { printNode, type Site } from '../parse/nodes.ts';
import { Scope } from '../parse/scope.ts';
import type { Source } from '../parse/source.ts';
import type { Run, Slots } from '../runtime/run.ts';
import { quote } from '../strconv/quote.ts';
import { toText } from '../values/bytes.ts';
import type { MaybeValue } from '../values/value.ts';
import { Writes } from './writes.ts';

export type Evaluate = (run: Run, slots: Slots) => MaybeValue;

/** A node, or `undefined` for whichever operand an `and` or `or` last evaluated. */
export type ErrorSite = Site | undefined;

export interface Dialect {
  readonly findFunction: (name: string) => GoFunction | undefined;
  readonly failsOnMissingKey: boolean;
  readonly maxTokens: number;
  /** Set while compiling, by any body that may write to a map of the data. */
  mayChangeData?: boolean;
}

/** A render ran out of budget. `include` passes it on unwrapped, so that it stays short. */
export class LimitExceeded extends TemplateError {}

/** Longer expressions and causes are cut, so that a hostile template cannot make a huge error. */
const MAX_MESSAGE_BYTES = 64 * 1024;

const LIMIT_HINT = 'If the template is meant to do this much, raise the render limits.';

/**
 * One template body while it is compiled: its scope, and how it reports errors.
 *
 * A variable or dot takes two slots. The second says whether `range` took the value out of a `[]interface {}`,
 * in which case Go's errors give its type as `interface {}`.
 */
export class Unit {
  static readonly ROOT_SLOT = 0;
  static readonly DOT_SLOT = 2;

  readonly source: Source;
  readonly dialect: Dialect;
  readonly writes = new Writes();
  slotCount = 4;
  dotSlot = Unit.DOT_SLOT;
  /** Steps that the statements compiled so far cost each time they run. */
  cost = 0;
  readonly #name: string;
  readonly #variables = new Scope<number>();
  readonly #freeTemporaries: number[] = [];

  constructor(source: Source, name: string, dialect: Dialect) {
    this.source = source;
    this.#name = name;
    this.dialect = dialect;
    this.#variables.declare('$', Unit.ROOT_SLOT);
  }

  newSlot(): number {
    return (this.slotCount += 2) - 2;
  }

  withTemporary<Result>(compile: (slot: number) => Result): Result {
    const slot = this.#freeTemporaries.pop() ?? this.newSlot();
    const result = compile(slot);
    this.#freeTemporaries.push(slot);
    return result;
  }

  declare(name: string): number {
    const slot = this.newSlot();
    this.#variables.declare(name, slot);
    return slot;
  }

  lookUp(name: string): number | undefined {
    return this.#variables.lookUp(name);
  }

  scoped<Result>(compile: () => Result, dotSlot = this.dotSlot): Result {
    const outerDotSlot = this.dotSlot;
    this.dotSlot = dotSlot;
    const result = this.#variables.nested(compile);
    this.dotSlot = outerDotSlot;
    return result;
  }

  fail(run: Run, site: ErrorSite, problem: string): never {
    throw this.#error(site ?? (run.lastOperand as Site), problem);
  }

  /** Go finds many faults only when it reaches them, so they compile to this. */
  failing(site: ErrorSite, problem: string): (run: Run) => never {
    return (run) => this.fail(run, site, problem);
  }

  /** Gives a position to what a function or the budget threw. Anything else is passed on as it is. */
  positioned(error: unknown, site: Site, functionName?: string): unknown {
    const overflowed = error instanceof RangeError && error.message.includes('call stack');
    if (!(error instanceof FunctionError || error instanceof LimitError || overflowed)) return error;
    const cause = overflowed ? 'templates or values are nested too deeply' : error.message;
    const problem = functionName === undefined ? cause : `error calling ${functionName}: ${cause}`;
    return this.#error(site, problem, functionName, error instanceof FunctionError ? undefined : cause);
  }

  #error(site: Site, problem: string, functionName?: string, limit?: string): TemplateError {
    const { line, column } = this.source.locate(site.position);
    const where = `template: ${this.source.name}:${line}:${column}`;
    const details = `at <${shortened(printNode(site))}>: ${shortened(problem)}`;
    const summary = functionName === undefined ? 'execution failed' : `error calling ${functionName}`;
    return new (limit === undefined ? TemplateError : LimitExceeded)(
      toText(`${where}: executing ${quote(this.#name)} ${details}`),
      {
        phase: 'execute',
        line,
        column,
        functionName,
        hint: limit && LIMIT_HINT,
        redacted: toText(`${where}: ${summary}${limit === undefined ? '' : `: ${limit}`}`),
      },
    );
  }
}

function shortened(bytes: string): string {
  if (bytes.length <= MAX_MESSAGE_BYTES) return bytes;
  return `${bytes.slice(0, MAX_MESSAGE_BYTES / 2)} ... ${bytes.slice(-MAX_MESSAGE_BYTES / 2)}`;
}
