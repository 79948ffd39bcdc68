// The entry point of a render thread.
import { workerData } from 'piscina';
import type { Limits } from '../../gotemplate/runtime/budget.ts';
import { RenderError, type RenderRequest } from './contract.ts';
import { Executor, type Output } from './execute.ts';
import { ListReceiver, type Shipment } from './long-lists.ts';

export interface WorkerTask {
  request: Omit<RenderRequest, 'data'>;
  shipment: Shipment;
}

/** An error loses its class between threads, so it travels as fields. */
export type WorkerAnswer = { milliseconds: number } & (
  { output: Output } | { failure: Pick<RenderError, 'phase' | 'message' | 'place'> }
);

const executor = new Executor(workerData as Limits);
const lists = new ListReceiver();

/** Undefined asks for the task again, with all of its data. */
export default function runTask({ request, shipment }: WorkerTask): WorkerAnswer | undefined {
  if (!lists.follows(shipment)) return undefined;
  const data = lists.receive(shipment);
  const start = performance.now();
  try {
    return { output: executor.execute({ ...request, data }), milliseconds: performance.now() - start };
  } catch (error) {
    if (!(error instanceof RenderError)) throw error;
    const { phase, message, place } = error;
    return { failure: { phase, message, place }, milliseconds: performance.now() - start };
  }
}
