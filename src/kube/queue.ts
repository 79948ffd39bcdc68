import { Backoff } from './backoff.ts';

/** In order of urgency. */
const PRIORITIES = ['fresh', 'bulk', 'status', 'retry'] as const;
export type Priority = (typeof PRIORITIES)[number];

/** A job is its own key: adding it again merges, and it never runs twice at once. */
export interface Job {
  /** Lanes take turns, so one crowded lane does not delay another. */
  readonly lane: string;
  /** How many of the lane's jobs may run at once. */
  readonly laneLimit?: number;
  run(): Promise<void>;
}

export interface QueueOptions {
  concurrency: number;
  /** A backlog starts this many jobs at a time, so that their requests share packets and wake-ups. */
  batch?: number;
  onError(error: unknown, job: Job): void;
  onWaited?(priority: Priority, seconds: number): void;
}

interface Waiting {
  level: number;
  since: number;
}

/** A lane with more fresh jobs than this is in the middle of bulk work. */
const FRESH_PER_LANE = 16;
/** Every so many starts go to a less urgent job that has waited this long, so that none starves. */
const AGED_TURN = 16;
const AGED_MS = 3000;
const BATCH_WAIT_MS = 50;

export class WorkQueue {
  readonly #options: QueueOptions;
  readonly #levels = PRIORITIES.map(() => new Map<string, Set<Job>>());
  readonly #waiting = new Map<Job, Waiting>();
  /** Running jobs, with the level to run them again at. */
  readonly #running = new Map<Job, number | undefined>();
  readonly #runningInLane = new Map<string, number>();
  readonly #timers = new Map<Job, { timer: NodeJS.Timeout; due: number }>();
  readonly #backoff = new Backoff<Job>();
  #starts = 0;
  #pumpDue = false;
  #batchTimer: NodeJS.Timeout | undefined;
  #onDrained: (() => void) | undefined;

  constructor(options: QueueOptions) {
    this.#options = options;
  }

  add(job: Job, priority: Priority): void {
    if (this.#onDrained) return;
    let level = PRIORITIES.indexOf(priority);
    if (level === 0 && (this.#levels[0]?.get(job.lane)?.size ?? 0) >= FRESH_PER_LANE) level = 1;
    if (this.#running.has(job)) this.#running.set(job, Math.min(level, this.#running.get(job) ?? level));
    else this.#enqueue(job, level);
  }

  /** Of two delays for one job, the shorter wins. */
  addAfter(job: Job, priority: Priority, delayMs: number): void {
    const due = performance.now() + delayMs;
    if (this.#onDrained || (this.#timers.get(job)?.due ?? Infinity) <= due) return;
    this.#clearTimer(job);
    const timer = setTimeout(() => {
      this.#timers.delete(job);
      this.add(job, priority);
    }, delayMs);
    this.#timers.set(job, { timer, due });
  }

  /** Runs the job again after a delay that doubles with each call, until `succeeded`. */
  retry(job: Job, longestMs: number, priority: Priority = 'retry'): void {
    this.addAfter(job, priority, this.#backoff.failed(job, longestMs));
  }

  succeeded(job: Job): void {
    for (const [other, due] of this.#backoff.succeeded(job))
      this.addAfter(other, 'retry', Math.max(due - performance.now(), 0));
  }

  depth(): Record<Priority, number> {
    const depth = { fresh: 0, bulk: 0, status: 0, retry: 0 };
    for (const { level } of this.#waiting.values()) depth[PRIORITIES[level]!]++;
    return depth;
  }

  /** Drops what waits, and resolves when what runs has ended. */
  stop(): Promise<void> {
    for (const job of this.#timers.keys()) this.#clearTimer(job);
    for (const lanes of this.#levels) lanes.clear();
    this.#waiting.clear();
    return new Promise((resolve) => {
      this.#onDrained = resolve;
      if (this.#running.size === 0) resolve();
    });
  }

  #clearTimer(job: Job): void {
    clearTimeout(this.#timers.get(job)?.timer);
    this.#timers.delete(job);
  }

  #enqueue(job: Job, level: number): void {
    const waiting = this.#waiting.get(job);
    if (waiting && waiting.level <= level) return;
    if (waiting) this.#dequeue(job, waiting.level);
    this.#waiting.set(job, { level, since: waiting?.since ?? performance.now() });
    const lanes = this.#levels[level]!;
    lanes.set(job.lane, (lanes.get(job.lane) ?? new Set<Job>()).add(job));
    this.#pumpSoon();
  }

  #dequeue(job: Job, level: number): void {
    const lanes = this.#levels[level]!;
    const jobs = lanes.get(job.lane)!;
    jobs.delete(job);
    lanes.delete(job.lane);
    if (jobs.size > 0) lanes.set(job.lane, jobs);
    this.#waiting.delete(job);
  }

  /** Through the event loop, so that jobs which need no request cannot keep I/O waiting. */
  #pumpSoon(): void {
    if (this.#pumpDue) return;
    this.#pumpDue = true;
    setImmediate(() => {
      this.#pumpDue = false;
      this.#pump();
    });
  }

  #pump(isOverdue = false): void {
    const { concurrency, batch = 1 } = this.#options;
    const isBacklog = this.#levels[0]!.size === 0 && this.#waiting.size > concurrency;
    const free = concurrency - this.#running.size;
    if (isBacklog && free > 0 && free < batch && !isOverdue) {
      this.#batchTimer ??= setTimeout(() => this.#pump(true), BATCH_WAIT_MS).unref();
      return;
    }
    clearTimeout(this.#batchTimer);
    this.#batchTimer = undefined;
    // Few jobs a turn: a job's synchronous work runs in microtasks, which nothing else can interrupt.
    for (let count = Math.min(free, isBacklog ? batch : 1); count > 0; count--) {
      const job = this.#next(performance.now());
      if (!job) return;
      void this.#run(job);
      this.#pumpSoon();
    }
  }

  #next(now: number): Job | undefined {
    const heads = this.#levels.map((lanes) => this.#head(lanes)).filter((job) => job !== undefined);
    if (++this.#starts % AGED_TURN !== 0) return heads[0];
    const since = (job: Job) => this.#waiting.get(job)!.since;
    const [oldest] = heads.slice(1).sort((first, second) => since(first) - since(second));
    return oldest && now - since(oldest) > AGED_MS ? oldest : heads[0];
  }

  #head(lanes: Map<string, Set<Job>>): Job | undefined {
    for (const [lane, jobs] of lanes) {
      const [job] = jobs;
      if ((this.#runningInLane.get(lane) ?? 0) < (job?.laneLimit ?? Infinity)) return job;
    }
    return undefined;
  }

  async #run(job: Job): Promise<void> {
    const { level, since } = this.#waiting.get(job)!;
    this.#dequeue(job, level);
    this.#clearTimer(job);
    this.#backoff.started(job);
    this.#options.onWaited?.(PRIORITIES[level]!, (performance.now() - since) / 1000);
    this.#running.set(job, undefined);
    this.#countInLane(job.lane, 1);
    try {
      await job.run();
    } catch (error) {
      this.#options.onError(error, job);
    }
    const again = this.#running.get(job);
    this.#running.delete(job);
    this.#countInLane(job.lane, -1);
    if (this.#onDrained) {
      if (this.#running.size === 0) this.#onDrained();
    } else if (again === undefined) this.#pumpSoon();
    else this.#enqueue(job, again);
  }

  #countInLane(lane: string, change: number): void {
    const count = (this.#runningInLane.get(lane) ?? 0) + change;
    if (count === 0) this.#runningInLane.delete(lane);
    else this.#runningInLane.set(lane, count);
  }
}
