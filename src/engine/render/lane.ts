import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { SliceExpired } from '../../gotemplate/errors.ts';
import type { Limits } from '../../gotemplate/runtime/budget.ts';
import { seedText } from '../../gotemplate/runtime/context.ts';
import { RenderError, type Rendered, type RenderRequest } from './contract.ts';
import { Executor, type Output, toRenderError } from './execute.ts';
import { pack } from './json-pieces.ts';
import { ListSender } from './long-lists.ts';
import type { MainThread } from './main-thread.ts';
import { ObjectCache } from './objects.ts';
import { RenderThread } from './render-thread.ts';
import type { WorkerAnswer, WorkerTask } from './worker.ts';

/**
 * Parsing cannot be interrupted, so a source too long to parse within the slice is left to the worker.
 * Cold code or a pause can expire a slice, and another attempt costs far less than a copy of large data.
 * One turn of the event loop can hold a quantum, a slice of each kind and a garbage collection, all within 100 ms.
 */
const ALLOWANCES = {
  trusted: { sliceMs: 50, attempts: 3, sourceLength: 32 * 2 ** 10 },
  untrusted: { sliceMs: 10, attempts: 1, sourceLength: 16 * 2 ** 10 },
};
const BATCH_MS = 5;

/** The caches and the worker of trusted renders, or of untrusted ones. Neither can fill or hold up the other's. */
export class Lane {
  readonly #trusted: boolean;
  readonly #mainThread: MainThread | undefined;
  readonly #executor: Executor;
  readonly #objects: ObjectCache;
  readonly #thread: RenderThread;
  readonly #heavyOwners = new LRUCache<string, true>({ max: 1000 });
  /** Tasks wait without a copy of their data, and reach the worker in order. */
  readonly #inLine = pLimit(1);
  #lists = new ListSender();

  /** Without a `mainThread` to share, every render runs at once and to its end. */
  constructor(trusted: boolean, limits: Limits, mainThread: MainThread | undefined) {
    this.#trusted = trusted;
    this.#mainThread = mainThread;
    this.#executor = new Executor(limits);
    this.#objects = new ObjectCache(limits);
    this.#thread = new RenderThread(limits);
  }

  async render(request: RenderRequest): Promise<Rendered> {
    const owner = `${request.source.length} ${request.output} ${request.subject ?? seedText(request.seed)}`;
    const output = (await this.#executeHere(request, owner)) ?? (await this.#executeInWorker(request, owner));
    try {
      return await this.#inBatches(this.#objects.decode(output, request, owner));
    } catch (error) {
      throw toRenderError(error);
    }
  }

  forgetUnused(): void {
    this.#executor.forgetUnused();
    this.#objects.forgetUnused();
  }

  close(): Promise<void> {
    return this.#thread.close();
  }

  get #allowance() {
    return ALLOWANCES[this.#trusted ? 'trusted' : 'untrusted'];
  }

  async #executeHere(request: RenderRequest, owner: string): Promise<Output | undefined> {
    if (!this.#mainThread) return this.#executor.execute(request);
    const { sliceMs, attempts, sourceLength } = this.#allowance;
    if (request.source.length > sourceLength || this.#heavyOwners.has(owner)) return undefined;
    for (let attempt = 0; attempt < attempts; attempt++) {
      try {
        return await this.#mainThread.run(this.#trusted, () => this.#executor.execute(request, sliceMs));
      } catch (error) {
        if (!(error instanceof SliceExpired)) throw error;
      }
    }
    return undefined;
  }

  async #executeInWorker({ data, seed, ...rest }: RenderRequest, owner: string): Promise<Output> {
    const request = { ...rest, seed: seedText(seed) };
    // A worker that has replaced another lacks the lists, and answers only the second time.
    const answer = await this.#inLine(async () => (await this.#send(request, data)) ?? this.#send(request, data));
    if (!answer) throw new Error('the render thread ended while it was being sent its data');
    // One that only just fits would often spend all of its attempts first.
    if (answer.milliseconds > this.#allowance.sliceMs / 2) this.#heavyOwners.set(owner, true);
    else this.#heavyOwners.delete(owner);
    if ('output' in answer) return answer.output;
    throw new RenderError(answer.failure.phase, answer.failure.message, answer.failure.place);
  }

  async #send(request: WorkerTask['request'], data: unknown): Promise<WorkerAnswer | undefined> {
    let answer: WorkerAnswer | undefined;
    try {
      for (const shipment of this.#lists.split(data)) {
        const packed = await this.#inBatches(pack(shipment));
        answer = await this.#thread.run({ shipment: packed, request: shipment.layout && request });
      }
      return answer;
    } finally {
      // What the worker keeps is not charged to any render, so a tenant's lists are not kept.
      if (!answer || !this.#trusted) this.#lists = new ListSender();
    }
  }

  async #inBatches<Result>(work: Generator<void, Result>): Promise<Result> {
    const runBatch = () => {
      const end = performance.now() + BATCH_MS;
      let step = work.next();
      while (!step.done && performance.now() < end) step = work.next();
      return step;
    };
    for (;;) {
      const step = this.#mainThread ? await this.#mainThread.run(this.#trusted, runBatch) : runBatch();
      if (step.done) return step.value;
    }
  }
}
