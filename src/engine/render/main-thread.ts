/** How long work may run back to back before the event loop gets a turn. */
const QUANTUM_MS = 10;

/** Shares the main thread between short pieces of work and everything else that the process does. */
export class MainThread {
  readonly #waiting: Record<'trusted' | 'untrusted', (() => void)[]> = { trusted: [], untrusted: [] };
  #spentMs = 0;
  #isTurnScheduled = false;

  /** Runs `work` at once if there is time left in this turn of the event loop, and otherwise in a later one. */
  run<Result>(trusted: boolean, work: () => Result): Promise<Result> {
    return new Promise((resolve, reject: (error: Error) => void) => {
      const task = () => {
        const start = performance.now();
        try {
          resolve(work());
        } catch (error) {
          reject(error as Error);
        }
        this.#spentMs += performance.now() - start;
      };
      if (this.#spentMs < QUANTUM_MS) task();
      else this.#waiting[trusted ? 'trusted' : 'untrusted'].push(task);
      this.#scheduleTurn();
    });
  }

  #scheduleTurn(): void {
    if (this.#isTurnScheduled) return;
    this.#isTurnScheduled = true;
    setImmediate(() => this.#takeTurn());
  }

  /** Trusted work goes first. One untrusted piece runs each turn regardless, so that neither side starves. */
  #takeTurn(): void {
    const { trusted, untrusted } = this.#waiting;
    this.#isTurnScheduled = false;
    this.#spentMs = 0;
    while (this.#spentMs < QUANTUM_MS && trusted.length > 0) trusted.shift()!();
    do untrusted.shift()?.();
    while (this.#spentMs < QUANTUM_MS && untrusted.length > 0);
    if (this.#spentMs > 0) this.#scheduleTurn();
  }
}
