const FIRST_RETRY_MS = 100;
/** When thousands of a lane's jobs fail, their retries spread over this long for each. */
const RETRY_SPREAD_MS = 20;
const SPREAD_FROM = 1000;
const PROMPT_RETRIES = 2;

/** A lane's jobs that wait to be retried, each with when it would be due if it were alone. */
interface Backlog<Job> {
  due: Map<Job, number>;
  isSpread: boolean;
}

/** Says when failed jobs run again. */
export class Backoff<Job extends { lane: string }> {
  readonly #failures = new WeakMap<Job, number>();
  readonly #backlogs = new Map<string, Backlog<Job>>();

  /** Returns a delay that doubles with each call, until `succeeded`. */
  failed(job: Job, longestMs: number): number {
    const failures = this.#failures.get(job) ?? 0;
    this.#failures.set(job, failures + 1);
    const jitter = 0.8 + Math.random() * 0.2;
    const delayMs = Math.min(FIRST_RETRY_MS * 2 ** failures, longestMs) * jitter;
    const backlog = this.#backlogs.get(job.lane) ?? { due: new Map<Job, number>(), isSpread: false };
    this.#backlogs.set(job.lane, backlog);
    backlog.due.set(job, performance.now() + delayMs);
    const crowd = failures < PROMPT_RETRIES ? 0 : Math.max(backlog.due.size - SPREAD_FROM, 0);
    backlog.isSpread ||= crowd > 0;
    return delayMs + crowd * RETRY_SPREAD_MS * Math.random();
  }

  started(job: Job): void {
    const backlog = this.#backlogs.get(job.lane);
    if (backlog?.due.delete(job) && backlog.due.size === 0) this.#backlogs.delete(job.lane);
  }

  /** What mended one job has often mended its whole lane, so this returns the others with their own due times. */
  succeeded(job: Job): Iterable<[job: Job, due: number]> {
    const backlog = this.#failures.delete(job) ? this.#backlogs.get(job.lane) : undefined;
    if (!backlog?.isSpread) return [];
    backlog.isSpread = false;
    return backlog.due;
  }
}
