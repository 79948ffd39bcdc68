import { DEFAULT_LIMITS, type Limits } from '../../gotemplate/runtime/budget.ts';
import type { Render } from './contract.ts';
import { UNUSED_FOR_MS } from './expiry.ts';
import { Lane } from './lane.ts';
import { MainThread } from './main-thread.ts';

export interface RendererOptions {
  limits?: Partial<Limits>;
  /** On by default. A command that has nothing else to do turns it off, and renders on its own thread. */
  workers?: boolean;
}

export interface Renderer {
  render: Render;
  close(): Promise<void>;
}

export function createRenderer({ limits, workers = true }: RendererOptions = {}): Renderer {
  const allLimits = { ...DEFAULT_LIMITS, ...limits };
  const mainThread = workers ? new MainThread() : undefined;
  const lanes = new Map<boolean, Lane>();
  const laneFor = (trusted: boolean) =>
    lanes.get(trusted) ?? lanes.set(trusted, new Lane(trusted, allLimits, mainThread)).get(trusted)!;
  const forgetUnused = () => lanes.forEach((lane) => lane.forgetUnused());
  const tidying = workers ? setInterval(forgetUnused, UNUSED_FOR_MS / 4).unref() : undefined;
  return {
    render: (request) => laneFor(request.trusted).render(request),
    async close() {
      clearInterval(tidying);
      await Promise.all([true, false].map((trusted) => laneFor(trusted).close()));
    },
  };
}
