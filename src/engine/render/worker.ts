// The entry point of a render thread.
import { workerData } from 'piscina';
import type { Limits } from '../../gotemplate/runtime/budget.ts';
import { parseJson } from '../../kube/json.ts';
import { RenderError, type RenderRequest } from './contract.ts';
import { Executor, type Output } from './execute.ts';
import { type Binary, withValues } from './json-pieces.ts';
import { type Contents, type Layout, ListReceiver } from './long-lists.ts';

export interface WorkerTask {
  request: Omit<RenderRequest, 'data'>;
  layout: Layout;
  /** The layout's contents as JSON. */
  pieces: Uint8Array[];
  binaries: Binary[];
}

/** An error loses its class between threads, so it travels as fields. */
export type WorkerAnswer = { milliseconds: number } & (
  { output: Output } | { failure: Pick<RenderError, 'phase' | 'message' | 'place'> }
);

const executor = new Executor(workerData as Limits);
const lists = new ListReceiver();

/** Undefined asks for the task again, with all of its data. */
export default function runTask({ request, layout, pieces, binaries }: WorkerTask): WorkerAnswer | undefined {
  if (!lists.follows(layout)) return undefined;
  const contents = withValues(parseJson(Buffer.concat(pieces).toString()), binaries) as Contents;
  const data = lists.join(contents, layout);
  const start = performance.now();
  try {
    return { output: executor.execute({ ...request, data }), milliseconds: performance.now() - start };
  } catch (error) {
    if (!(error instanceof RenderError)) throw error;
    const { phase, message, place } = error;
    return { failure: { phase, message, place }, milliseconds: performance.now() - start };
  }
}
