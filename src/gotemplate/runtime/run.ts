import { LimitError } from '../errors.ts';
import type { Site } from '../parse/nodes.ts';
import type { Location } from '../parse/source.ts';
import { flatten } from '../values/bytes.ts';
import type { MaybeValue } from '../values/value.ts';
import type { Limits } from './budget.ts';
import { Context, type ContextOptions } from './context.ts';
import { measureLive } from './live-memory.ts';

/** One call of a template: its variables, dots and intermediate values, at indexes fixed when it was compiled. */
export type Slots = MaybeValue[];

/** A compiled template body. */
export type Body = (run: Run, dot: MaybeValue) => void;

export interface ActionSite extends Location {
  /** The pipeline, as Go prints it. */
  readonly expression: string;
}

/** What one `{{ }}` wrote. */
export interface TracedAction extends ActionSite {
  readonly start: number;
  readonly end: number;
  /** Whether the text came from toYaml, toJson, their relatives or include, at most indented or trimmed. */
  readonly structural: boolean;
}

/** The templates that a render can call. */
export interface Library {
  /** The name of the outermost template. */
  readonly name: string;
  find(name: string): Body | undefined;
  /** A library that also has this source, under the name `tpl`, and what it defines. */
  extendedWith(source: string): Library;
}

const TRACED_ACTION_BYTES = 80;
const FLUSH_BYTES = 32 * 1024;

/** The state of one render. Compiled templates hold none, so one compilation serves any number of renders. */
export class Run extends Context {
  library: Library;
  /** Offsets are in bytes. Unset when not tracing. */
  trace: TracedAction[] | undefined;
  noValue: ActionSite | undefined;
  /** The last operand that an `and` or `or` evaluated, which is where Go reports an error in using its result. */
  lastOperand: Site | undefined;
  readonly #frames: Slots[] = [];
  #slotCount = 0;
  #flushed = '';
  #recent = '';
  #isCapturing = false;
  /** Memory that may belong to calls in progress, where a recount cannot see it. */
  #pinned = 0;
  #recountAt: number;

  constructor(library: Library, limits: Limits, options: ContextOptions | undefined) {
    super(limits, options);
    this.library = library;
    this.#recountAt = limits.memoryBytes / 2;
  }

  get outputLength(): number {
    return this.#flushed.length + this.#recent.length;
  }

  write(bytes: string): void {
    if ((this.#recent += bytes).length > FLUSH_BYTES) this.#flush();
  }

  finishOutput(): string {
    this.#checkOutput();
    return this.#flushed + this.#recent;
  }

  traceAction(action: TracedAction): void {
    this.allocate(TRACED_ACTION_BYTES);
    this.#pinned += TRACED_ACTION_BYTES;
    this.trace?.push(action);
  }

  enter(slots: Slots): void {
    this.step(2 + (slots.length >> 4));
    this.reserve((this.#slotCount += slots.length) * 8);
    if (this.#frames.push(slots) > this.limits.depth) {
      throw new LimitError(`exceeded maximum template depth (${this.limits.depth})`);
    }
  }

  leave(): void {
    this.#slotCount -= this.#frames.pop()?.length ?? 0;
  }

  /** Runs a body for its output, as `include` does. An error ends the whole render, so nothing is restored then. */
  capture(body: Body, dot: MaybeValue): string {
    const outer = [this.#flushed, this.#recent, this.#isCapturing, this.#pinned, this.trace] as const;
    this.#flushed = this.#recent = '';
    this.#isCapturing = true;
    this.#pinned = this.allocated;
    this.trace = undefined;
    body(this, dot);
    const output = this.finishOutput();
    [this.#flushed, this.#recent, this.#isCapturing, this.#pinned, this.trace] = outer;
    return output;
  }

  /** Between iterations every live value is in a slot, so what a loop has dropped can be forgiven. */
  beginIteration(): void {
    this.step(1);
    if (this.allocated <= this.#recountAt) return;
    const held = this.#pinned + (this.#isCapturing ? this.outputLength : 0);
    this.allocated = held + measureLive(this.#frames, this.allocated - held, this);
    // A recount makes garbage of its own, so they do not come ever closer together as the limit nears.
    const { memoryBytes } = this.limits;
    this.#recountAt = this.allocated + Math.max((memoryBytes - this.allocated) / 2, memoryBytes / 8);
  }

  #flush(): void {
    this.#checkOutput();
    if (this.#isCapturing) this.allocate(this.#recent.length);
    else this.step(this.#recent.length >> 7);
    this.#flushed += flatten(this.#recent);
    this.#recent = '';
  }

  #checkOutput(): void {
    if (this.outputLength > this.limits.outputBytes) {
      throw new LimitError(`the output is larger than its limit of ${this.limits.outputBytes} bytes`);
    }
  }
}
