import type { Piscina } from 'piscina';
import type { Limits } from '../../gotemplate/runtime/budget.ts';
import { packagePath } from '../package-path.ts';
import type { WorkerAnswer, WorkerTask } from './worker.ts';

const IDLE_MS = 60_000;
/** An eighth of V8's default, all of which would soon be resident. */
const YOUNG_GENERATION_MB = 6;

/** The bundler moves this code between chunks, so the worker is found from the package's root. */
const workerFile = () => packagePath('dist/engine/render/worker.js');

/** One worker thread, started on first use and ended when idle. */
export class RenderThread {
  readonly #limits: Limits;
  #pool: Promise<Piscina> | undefined;
  #isClosed = false;

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  async run(task: WorkerTask): Promise<WorkerAnswer | undefined> {
    if (this.#isClosed) throw new Error('the renderer is closed');
    const pool = await (this.#pool ??= this.#start());
    const transferList = task.shipment.pieces.map((piece) => piece.buffer as ArrayBuffer);
    return (await pool.run(task, { transferList: transferList as never })) as WorkerAnswer | undefined;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await (await this.#pool)?.destroy();
  }

  async #start(): Promise<Piscina> {
    const { Piscina } = await import('piscina');
    return new Piscina({
      filename: workerFile(),
      minThreads: 0,
      maxThreads: 1,
      idleTimeout: IDLE_MS,
      workerData: this.#limits,
      recordTiming: false,
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
    });
  }
}
