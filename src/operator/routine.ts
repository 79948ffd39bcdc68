import { pause } from '../kube/pause.ts';

const FIRST_RETRY_MS = 50;
const LAST_RETRY_MS = 3000;

/** Runs a step again and again, never two at once: when it is woken, when the step asked, or soon after it threw. */
export class Routine {
  #wakeUp = new AbortController();
  #stopped = false;

  /** `step` resolves to the milliseconds until it is next due. */
  async run(step: () => Promise<number>, onError: (error: unknown) => void): Promise<void> {
    let retryMs = FIRST_RETRY_MS;
    while (!this.#stopped) {
      this.#wakeUp = new AbortController();
      let pauseMs = retryMs;
      try {
        pauseMs = await step();
        retryMs = FIRST_RETRY_MS;
      } catch (error) {
        if (!this.#stopped) onError(error);
        retryMs = Math.min(retryMs * 1.5, LAST_RETRY_MS);
      }
      await pause(pauseMs, this.#wakeUp.signal);
    }
  }

  wake(): void {
    this.#wakeUp.abort();
  }

  stop(): void {
    this.#stopped = true;
    this.wake();
  }
}
