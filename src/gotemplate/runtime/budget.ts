import { LimitError, SliceExpired } from '../errors.ts';

/** What one render may use. */
export interface Limits {
  /** Units of work. An action, a call or an item visited costs about one. */
  readonly steps: number;
  /** How deeply templates may call templates, and values may nest. */
  readonly depth: number;
  /** The size of the strings, lists and dicts that the template holds at one time. */
  readonly memoryBytes: number;
  readonly outputBytes: number;
  /** Processor time: the backstop for work that steps underestimate. */
  readonly milliseconds: number;
}

export const DEFAULT_LIMITS: Limits = {
  steps: 30_000_000,
  depth: 1000,
  memoryBytes: 48 * 2 ** 20,
  outputBytes: 32 * 2 ** 20,
  milliseconds: 1500,
};

/** What a list item or dict entry counts as, beside the bytes of its strings. */
export const ITEM_BYTES = 32;
/** What a list, dict or struct counts as, beside its items. */
export const CONTAINER_BYTES = 192;
/** An empty list or dict has no storage yet. */
export const EMPTY_BYTES = 64;

export const STEPS_PER_MILLISECOND = 20_000;
const STEPS_BETWEEN_CLOCK_READS = 10_000;

function processorMilliseconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** Counts a render's work and memory, and ends it when either passes its limit. */
export class Budget {
  readonly limits: Limits;
  /** Bytes allocated and not yet known to be garbage. */
  allocated = 0;
  readonly #sliceMs: number | undefined;
  readonly #sliceStart: number;
  #steps = 0;
  #nextCheck: number;
  #clockStart: { wall: number; processor: number } | undefined;
  #slowMilliseconds = 0;

  constructor(limits: Limits = DEFAULT_LIMITS, sliceMs?: number) {
    this.limits = limits;
    this.#sliceMs = sliceMs;
    this.#sliceStart = sliceMs === undefined ? 0 : performance.now();
    this.#nextCheck = Math.min(STEPS_BETWEEN_CLOCK_READS, limits.steps);
  }

  /** Charges work, before doing it. A step is some 50 ns. */
  step(count: number): void {
    if ((this.#steps += count) > this.#nextCheck) this.#check(count);
  }

  /** Charges one node of a recursive walk. The depth limit is what ends a walk of a dict that holds itself. */
  visit(depth: number): void {
    if (depth > this.limits.depth) {
      throw new LimitError(`a value is nested more than ${this.limits.depth} levels deep, or contains itself`);
    }
    this.step(1);
  }

  /**
   * Refuses a result of this size before it is built. Needed only where a result can be far larger than the
   * arguments: every returned string, and the items of a returned list, are charged after the call.
   */
  reserve(bytes: number): void {
    if (this.allocated + bytes > this.limits.memoryBytes) {
      throw new LimitError(`the template needs more than its limit of ${this.limits.memoryBytes} bytes of memory`);
    }
  }

  /** Charges memory that the returned value does not show, such as nested lists or new dict entries. */
  allocate(bytes: number): void {
    this.reserve(bytes);
    this.allocated += bytes;
    this.step(bytes >> 7);
  }

  /**
   * Runs one call that cannot be interrupted, such as key generation. It is charged its usual duration and not the
   * clock's, so that whether a template fits its budget does not depend on luck in finding primes.
   */
  slow<Result>(usualMilliseconds: number, work: () => Result): Result {
    if (this.#sliceMs !== undefined) throw new SliceExpired();
    this.step(Math.ceil(usualMilliseconds * STEPS_PER_MILLISECOND));
    const start = performance.now();
    const result = work();
    if (this.#clockStart) this.#slowMilliseconds += performance.now() - start - usualMilliseconds;
    return result;
  }

  #check(upcomingSteps: number): void {
    const { steps, milliseconds } = this.limits;
    if (this.#steps > steps) throw new LimitError(`the template needs more than its limit of ${steps} steps`);
    this.#nextCheck = Math.min(this.#steps + STEPS_BETWEEN_CLOCK_READS, steps);

    const now = performance.now();
    const upcoming = upcomingSteps / STEPS_PER_MILLISECOND;
    if (this.#sliceMs !== undefined && now + upcoming - this.#sliceStart > this.#sliceMs) throw new SliceExpired();

    // Small renders never get here, and so never pay for the system call. A throttled process is not at fault, so
    // both clocks must agree.
    this.#clockStart ??= { wall: now, processor: processorMilliseconds() };
    const allowed = milliseconds + this.#slowMilliseconds;
    if (now - this.#clockStart.wall > allowed && processorMilliseconds() - this.#clockStart.processor > allowed) {
      throw new LimitError(`the template needs more than its limit of ${milliseconds} ms`);
    }
  }
}
