import { LimitError } from '../errors.ts';
import type { Site } from '../parse/nodes.ts';
import type { Location } from '../parse/source.ts';
import { ByteWriter, type FixedText } from '../values/byte-writer.ts';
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
const BYTES_BETWEEN_CHARGES = 32 * 1024;

/** The state of one render. Compiled templates hold none, so one compilation serves any number of renders. */
export class Run extends Context {
  library: Library;
  /** Offsets are in bytes. Unset when not tracing. */
  trace: TracedAction[] | undefined;
  noValue: ActionSite | undefined;
  /** The last operand that an `and` or `or` evaluated, which is where Go reports an error in using its result. */
  lastOperand: Site | undefined;
  /** Whoever adds to it directly must call `write` next, which applies the limits. */
  output = new ByteWriter();
  readonly #frames: Slots[] = [];
  #slotCount = 0;
  #chargedOutput = 0;
  #isCapturing = false;
  /** Memory that may belong to calls in progress, where a recount cannot see it. */
  #pinned = 0;
  #recountAt: number;

  constructor(library: Library, limits: Limits, options: ContextOptions | undefined) {
    super(limits, options);
    this.library = library;
    this.#recountAt = limits.memoryBytes / 2;
  }

  write(bytes: string): void {
    this.output.add(bytes);
    this.#chargeOutput();
  }

  writeFixed(text: FixedText): void {
    this.output.addFixed(text);
    this.#chargeOutput();
  }

  finishOutput(): string {
    this.#checkOutput();
    return this.output.finish();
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
    const outer = [this.output, this.#chargedOutput, this.#isCapturing, this.#pinned, this.trace] as const;
    this.#chargedOutput = 0;
    this.#isCapturing = true;
    this.#pinned = this.allocated;
    this.trace = undefined;
    const output = this.output.whileIdle(() => {
      this.output = new ByteWriter();
      body(this, dot);
      return this.finishOutput();
    });
    [this.output, this.#chargedOutput, this.#isCapturing, this.#pinned, this.trace] = outer;
    return output;
  }

  /** Between iterations every live value is in a slot, so what a loop has dropped can be forgiven. */
  beginIteration(): void {
    this.step(1);
    if (this.allocated <= this.#recountAt) return;
    const held = this.#pinned + (this.#isCapturing ? this.output.length : 0);
    this.allocated = held + measureLive(this.#frames, this.allocated - held, this);
    // A recount makes garbage of its own, so they do not come ever closer together as the limit nears.
    const { memoryBytes } = this.limits;
    this.#recountAt = this.allocated + Math.max((memoryBytes - this.allocated) / 2, memoryBytes / 8);
  }

  #chargeOutput(): void {
    const added = this.output.length - this.#chargedOutput;
    if (added <= BYTES_BETWEEN_CHARGES) return;
    this.#checkOutput();
    this.#chargedOutput += added;
    if (this.#isCapturing) this.allocate(added);
    else this.step(added >> 7);
  }

  #checkOutput(): void {
    if (this.output.length > this.limits.outputBytes) {
      throw new LimitError(`the output is larger than its limit of ${this.limits.outputBytes} bytes`);
    }
  }
}
