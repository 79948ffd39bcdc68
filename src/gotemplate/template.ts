import { CompiledLibrary } from './compile/library.ts';
import { LimitExceeded } from './compile/unit.ts';
import { LimitError } from './errors.ts';
import { findFunction, hintFor, type FunctionSet } from './functions/dialect.ts';
import type { ParseTree } from './parse/nodes.ts';
import { Source, type Location } from './parse/source.ts';
import { DEFAULT_LIMITS, type Limits } from './runtime/budget.ts';
import type { ContextOptions } from './runtime/context.ts';
import { rehearse } from './runtime/rehearsal.ts';
import { Run, type ActionSite, type Body, type TracedAction } from './runtime/run.ts';
import { runeWidth, toBytes, toText } from './values/bytes.ts';
import { readerFor, type DataType, type TypedReader } from './values/data-types.ts';
import { fromPlain } from './values/map.ts';
import { toTextWithin } from './values/strings.ts';

export interface CompileOptions {
  /** The name in error messages. Default: `template`. */
  readonly name?: string;
  /** Default: `sprig`. */
  readonly functions?: FunctionSet;
  /** Go's `missingkey` option. Default: `default`, which prints `<no value>`. */
  readonly missingKey?: 'error' | 'default';
  readonly limits?: Partial<Limits>;
}

export interface ExecuteOptions extends ContextOptions {
  /** Gives the data Go types other than those of decoded JSON. */
  readonly type?: DataType;
  /** Fills in `actions`. */
  readonly trace?: boolean;
}

export interface Execution {
  readonly text: string;
  /** Whether the template called a function that cannot be reproduced, such as `now`. */
  readonly volatile: boolean;
  /** The first action that printed `<no value>`. */
  readonly noValue: ActionSite | undefined;
  /** With `trace`: what each action outside `include` and `tpl` wrote, in order, as offsets in `text`. */
  readonly actions: readonly TracedAction[];
  /** The names of the `noted` fields that were read. */
  readonly fieldsRead: readonly string[];
}

/** Turns offsets in bytes into offsets in the text that they decode to. */
function withTextOffsets(actions: readonly TracedAction[], bytes: string): TracedAction[] {
  let [byteOffset, textOffset] = [0, 0];
  function advanceTo(target: number): number {
    while (byteOffset < target) {
      const width = runeWidth(bytes, byteOffset);
      byteOffset += width;
      textOffset += width === 4 ? 2 : 1;
    }
    return textOffset;
  }
  return actions.map((action) => ({ ...action, start: advanceTo(action.start), end: advanceTo(action.end) }));
}

/** About what a token takes, once parsed and compiled. */
const TOKEN_BYTES = 256;

/** A parsed and compiled template. It keeps nothing from one render to the next. */
export class Template {
  readonly #source: Source;
  readonly #library: CompiledLibrary;
  readonly #limits: Limits;
  readonly #readers = new WeakMap<DataType, TypedReader>();

  constructor(
    source: string,
    { name = 'template', functions = 'sprig', missingKey = 'default', limits, ...unknown }: CompileOptions,
  ) {
    refuseUnknown('option', unknown, ['name', 'functions', 'missingKey', 'limits']);
    if (functions !== 'sprig' && functions !== 'sprout') throw new TypeError("functions must be 'sprig' or 'sprout'");
    if (missingKey !== 'error' && missingKey !== 'default')
      throw new TypeError("missingKey must be 'error' or 'default'");
    this.#source = new Source(toBytes(name), toBytes(source));
    this.#limits = resolveLimits(limits);
    this.#library = new CompiledLibrary(this.#source, {
      failsOnMissingKey: missingKey === 'error',
      maxTokens: Math.floor(this.#limits.memoryBytes / TOKEN_BYTES),
      findFunction: (functionName) => findFunction(functions, functionName),
      has: (functionName) => findFunction(functions, functionName) !== undefined,
      hintFor: (functionName) => hintFor(functions, functionName),
    });
  }

  get tree(): ParseTree {
    return this.#library.tree;
  }

  /** About how much memory it takes, for a cache to weigh it by. */
  get bytes(): number {
    return this.#source.bytes.length + this.#library.tokenCount * TOKEN_BYTES;
  }

  /** The line and column of a node's `position`. */
  locate(position: number): Location {
    return this.#source.locate(position);
  }

  /** `data` is plain JSON, and is never changed. Throws a TemplateError with Go's message. */
  render(data: unknown): string {
    return this.execute(data).text;
  }

  execute(data: unknown, options?: ExecuteOptions): Execution {
    const run = new Run(this.#library, this.#limits, options);
    if (options?.trace) run.trace = [];
    const fieldsRead: string[] = [];
    const render = (into: Run) => {
      const dot = options?.type ? this.#readerFor(options.type)(data, fieldsRead) : fromPlain(data);
      (this.#library.find(this.#source.name) as Body)(into, dot ?? undefined);
    };
    run.rehearse = () => rehearse(this.#library, this.#limits, options?.seed, render);
    let bytes, text;
    try {
      render(run);
      bytes = run.finishOutput();
      // The template has ended, so it holds nothing.
      run.allocated = 0;
      text = toTextWithin(bytes, run);
    } catch (error) {
      throw error instanceof LimitError ? this.#unpositioned(error) : error;
    }
    const actions = run.trace && text.length !== bytes.length ? withTextOffsets(run.trace, bytes) : (run.trace ?? []);
    return { text, volatile: run.volatile, noValue: run.noValue, actions, fieldsRead };
  }

  #readerFor(type: DataType): TypedReader {
    const reader = this.#readers.get(type) ?? readerFor(type);
    this.#readers.set(type, reader);
    return reader;
  }

  #unpositioned(error: LimitError): LimitExceeded {
    const message = `template: ${toText(this.#source.name)}: ${error.message}`;
    return new LimitExceeded(message, { phase: 'execute', line: 1, redacted: message });
  }
}

/** A misspelt `missingKey` or limit would otherwise leave a check off without a word. */
function refuseUnknown(what: string, given: object, known: string[]): void {
  const stray = Object.keys(given).find((name) => !known.includes(name));
  if (stray !== undefined) throw new TypeError(`unknown ${what} "${stray}": use ${known.join(', ')}`);
}

function resolveLimits(given: Partial<Limits> = {}): Limits {
  const limits = { ...DEFAULT_LIMITS };
  refuseUnknown('limit', given, Object.keys(limits));
  for (const name of Object.keys(limits) as (keyof Limits)[]) {
    limits[name] = given[name] ?? limits[name];
    if (!(limits[name] > 0)) throw new TypeError(`the limit ${name} must be a positive number`);
  }
  return limits;
}

/** Parses a Go template. Throws a TemplateError with Go's message. */
export function compile(source: string, options: CompileOptions = {}): Template {
  return new Template(source, options);
}
