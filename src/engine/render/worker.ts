// The entry point of a render thread.
import { workerData } from 'piscina';
import type { Limits } from '../../gotemplate/runtime/budget.ts';
import { parseJson } from '../../kube/json.ts';
import { RenderError, type RenderRequest } from './contract.ts';
import { Executor, type Output } from './execute.ts';
import { type Binary, withBinaries } from './json-pieces.ts';

export interface WorkerTask {
  request: Omit<RenderRequest, 'data'>;
  /** The data as JSON. */
  pieces: Uint8Array[];
  binaries: Binary[];
}

/** An error loses its class between threads, so it travels as fields. */
export type WorkerAnswer = { milliseconds: number } & (
  { output: Output } | { failure: Pick<RenderError, 'phase' | 'message' | 'place'> }
);

const executor = new Executor(workerData as Limits);

export default function runTask({ request, pieces, binaries }: WorkerTask): WorkerAnswer {
  const data = withBinaries(parseJson(Buffer.concat(pieces).toString()), binaries);
  const start = performance.now();
  try {
    return { output: executor.execute({ ...request, data }), milliseconds: performance.now() - start };
  } catch (error) {
    if (!(error instanceof RenderError)) throw error;
    const { phase, message, place } = error;
    return { failure: { phase, message, place }, milliseconds: performance.now() - start };
  }
}
