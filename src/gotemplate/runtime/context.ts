import { nodeCrypto } from '../lazy.ts';
import { Budget, type Limits } from './budget.ts';

/** As a function, it is asked for only if the template draws from it. */
export type Seed = string | (() => string);

export const seedText = (seed: Seed | undefined): string | undefined => (typeof seed === 'function' ? seed() : seed);

const SLOW_KEY_MS = 50;

export interface ContextOptions {
  /** Random functions derive from this and the order of their calls. Without it they are truly random. */
  readonly seed?: Seed;
  /** Functions that cannot be reproduced (the clock, key generation, bcrypt) return fixed stand-ins. */
  readonly stable?: boolean;
  /** Throw SliceExpired instead of running longer than this. */
  readonly sliceMs?: number;
}

/** What a template function gets as `this`: the render's budget, randomness and clock. */
export class Context extends Budget {
  /** Whether a function that cannot be reproduced was called. */
  volatile = false;
  /** Looks ahead at the whole render, once, before its first slow key. */
  rehearse: (() => void) | undefined;
  readonly #options: ContextOptions;
  #draws = 0;

  constructor(limits?: Limits, options: ContextOptions = {}) {
    super(limits, options.sliceMs);
    this.#options = options;
  }

  /** Records a call that cannot be reproduced. When this returns true, the function must return a fixed stand-in. */
  wantsStandIn(): boolean {
    this.volatile = true;
    return this.#options.stable === true;
  }

  /** Announces a key that usually takes this long to make. */
  planKey(usualMilliseconds: number): void {
    const { stable, sliceMs } = this.#options;
    if (stable || sliceMs !== undefined || usualMilliseconds < SLOW_KEY_MS) return;
    const { rehearse } = this;
    this.rehearse = undefined;
    rehearse?.();
  }

  /** Milliseconds since the Unix epoch. */
  now(): number {
    return this.wantsStandIn() ? 1e12 : Date.now();
  }

  /** @internal Left out of the published types, which must not need @types/node. */
  randomBytes(count: number): Buffer {
    this.reserve(count);
    this.step(60 + (count >> 4));
    const seed = seedText(this.#options.seed);
    if (seed === undefined) return nodeCrypto().randomBytes(count);
    return nodeCrypto().createHash('shake256', { outputLength: count }).update(`${this.#draws++}:${seed}`).digest();
  }
}
