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
  const trusted = new Lane(true, allLimits, mainThread);
  const untrusted = new Lane(false, allLimits, mainThread);
  const tidying = setInterval(
    () => [trusted, untrusted].forEach((lane) => lane.forgetUnused()),
    UNUSED_FOR_MS / 4,
  ).unref();
  return {
    render: (request) => (request.trusted ? trusted : untrusted).render(request),
    async close() {
      clearInterval(tidying);
      await Promise.all([trusted.close(), untrusted.close()]);
    },
  };
}
