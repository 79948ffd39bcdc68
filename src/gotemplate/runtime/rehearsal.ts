import { TemplateError, LimitError } from '../errors.ts';
import { STEPS_PER_MILLISECOND, type Limits } from './budget.ts';
import type { Seed } from './context.ts';
import { Run, type Library } from './run.ts';

const LONGEST_REHEARSAL_MS = 200;

class TooManyKeys extends Error {}

/** A render in which keys are counted and not made. */
class Rehearsal extends Run {
  #plannedMilliseconds = 0;

  override planKey(usualMilliseconds: number): void {
    this.#plannedMilliseconds += usualMilliseconds;
    if (this.#plannedMilliseconds * STEPS_PER_MILLISECOND > this.limits.steps) throw new TooManyKeys();
  }
}

/**
 * Refuses a render that would make too many keys, before it makes one: a single RSA key can take seconds, by luck.
 * Any other outcome is left for the real render to find.
 */
export function rehearse(library: Library, limits: Limits, seed: Seed | undefined, render: (run: Run) => void): void {
  try {
    render(new Rehearsal(library, { ...limits, milliseconds: LONGEST_REHEARSAL_MS }, { seed, stable: true }));
  } catch (error) {
    if (error instanceof TooManyKeys) {
      throw new LimitError(`the template makes more keys than fit its limit of ${limits.steps} steps`);
    }
    if (!(error instanceof TemplateError || error instanceof LimitError)) throw error;
  }
}
