const MIN_IN_FLIGHT = 4;
const MAX_IN_FLIGHT = 200;
const GROWTH_PER_SUCCESS = 0.1;
/** The 429s of one burst arrive together, and count once. */
const BURST_MS = 500;

/** A limit on requests in flight, which halves when the server says 429 and creeps back as it answers. */
export class Throttle {
  readonly #waiting = new Set<() => void>();
  #limit = MAX_IN_FLIGHT;
  #inFlight = 0;
  #loweredAt = -Infinity;

  /** Returns a promise only when the caller has to wait. */
  enter(): Promise<void> | undefined {
    if (this.#inFlight >= this.#limit) return new Promise((resolve) => this.#waiting.add(resolve));
    this.#inFlight++;
    return undefined;
  }

  leave(overloaded: boolean): void {
    if (overloaded) this.#lower();
    else this.#limit = Math.min(this.#limit + GROWTH_PER_SUCCESS, MAX_IN_FLIGHT);
    this.#inFlight--;
    for (const resume of this.#waiting) {
      if (this.#inFlight >= this.#limit) break;
      this.#waiting.delete(resume);
      this.#inFlight++;
      resume();
    }
  }

  #lower(): void {
    const now = performance.now();
    // With so few in flight, the load is someone else's.
    if (this.#inFlight <= MIN_IN_FLIGHT || now - this.#loweredAt < BURST_MS) return;
    this.#loweredAt = now;
    this.#limit = Math.max(Math.min(this.#limit, this.#inFlight) / 2, MIN_IN_FLIGHT);
  }
}
