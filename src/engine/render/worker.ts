// The entry point of a render thread.
import { workerData } from 'piscina';
import type { Limits } from '../../gotemplate/runtime/budget.ts';
import { RenderError, type RenderRequest } from './contract.ts';
import { Executor, type Output } from './execute.ts';
import { type Packed, unpack } from './json-pieces.ts';
import { ListReceiver, type Shipment } from './long-lists.ts';

export interface WorkerTask {
  shipment: Packed;
  /** With the last shipment. */
  request?: Omit<RenderRequest, 'data'>;
}

/** An error loses its class between threads, so it travels as fields. */
export type WorkerAnswer = { milliseconds: number } & (
  { output: Output } | { failure: Pick<RenderError, 'phase' | 'message' | 'place'> }
);

const executor = new Executor(workerData as Limits);
const lists = new ListReceiver();

/** Undefined if it did not render: there is more to come, or it has missed a shipment. */
export default function runTask({ request, shipment: packed }: WorkerTask): WorkerAnswer | undefined {
  const shipment = unpack(packed) as Shipment;
  if (!lists.receive(shipment) || !request || !shipment.layout) return undefined;
  const data = lists.join(shipment.layout);
  const start = performance.now();
  try {
    return { output: executor.execute({ ...request, data }), milliseconds: performance.now() - start };
  } catch (error) {
    if (!(error instanceof RenderError)) throw error;
    const { phase, message, place } = error;
    return { failure: { phase, message, place }, milliseconds: performance.now() - start };
  }
}
