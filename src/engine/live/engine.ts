import { setTimeout as sleep } from 'node:timers/promises';
import { WorkQueue } from '../../kube/queue.ts';
import type { Controller } from '../api.ts';
import { conditionsOf, EngineCondition } from '../conditions.ts';
import { messageOf } from '../failure.ts';
import { createSummariser } from '../held.ts';
import type { EngineStats } from '../observer.ts';
import { Claims } from './claims.ts';
import { Inventory } from './inventory.ts';
import { createUnit, forget, ownerChanged, reconsider, renderedObjectChanged, shelfRecovered } from './owners.ts';
import type { Pooled } from './pool.ts';
import { QUICK_RETRY_MS, type EngineOptions, type Runtime } from './runtime.ts';
import { statusSoon, sweepSoon } from './schedule.ts';
import type { Listener, Source } from './source.ts';
import { contestedObjects } from './status.ts';

const WORKERS = 32;
const LONGEST_WARM_UP_MS = 30_000;
const POLL_MS = 20;
const RELIST_MS = 1000;
/** As kubensync does, so that unwatched data is picked up in the end. */
const RESYNC_MS = 10 * 60 * 60 * 1000;
/** An object marked for one of these is not up for adoption merely because its API is switched off. */
const OWNER_KINDS = new Set(['TemplateInstance', 'ManagedResource', 'Tenant', 'OpenBaoTenant']);

/** Runs the controllers against a cluster, for as long as this replica leads. */
export class Engine {
  readonly #runtime: Runtime;
  readonly #sources = new Set<Pooled<Source>>();
  readonly #listeners = new Map<Listener, Source>();
  #resync: NodeJS.Timeout | undefined;

  constructor(options: EngineOptions) {
    const { controllers, sources, observer } = options;
    const queue: WorkQueue = new WorkQueue({
      concurrency: WORKERS,
      batch: WORKERS / 2,
      onWaited: (priority, seconds) => observer.waited(priority, seconds),
      onError: (error, job) => {
        observer.log.error({ stack: error instanceof Error ? error.stack : String(error) }, 'Unexpected error');
        queue.retry(job, QUICK_RETRY_MS);
      },
    });
    const summarise = createSummariser((metadata) => controllers.some((controller) => controller.retains?.(metadata)));
    const runtime: Runtime = {
      ...options,
      queue,
      inventory: new Inventory(sources, summarise, {
        onChange: (now, before) => renderedObjectChanged(runtime, now, before),
        onRecovered: (uid) => shelfRecovered(runtime, uid),
      }),
      claims: new Claims(),
      memo: new WeakMap(),
      owners: new Map(),
      ownersByKey: new Map(),
      undecided: new Set(),
      groups: new Map(),
      ownerKinds: OWNER_KINDS,
      listed: new Set(),
      warmingUp: true,
      stopped: false,
      enforcement: 'unknown',
      createUnit: (owner, name) => createUnit(runtime, owner, name),
    };
    this.#runtime = runtime;
  }

  /** Resolves once every kind of owner has been listed. */
  async start(): Promise<void> {
    const runtime = this.#runtime;
    this.#resync = setInterval(() => runtime.owners.forEach((owner) => reconsider(runtime, owner)), RESYNC_MS);
    void this.#warmUp();
    await Promise.all(runtime.controllers.map((controller) => this.#follow(controller)));
  }

  setEnforcement(enforcement: Runtime['enforcement']): void {
    const runtime = this.#runtime;
    if (runtime.enforcement === enforcement) return;
    runtime.enforcement = enforcement;
    for (const owner of runtime.owners.values()) if (!owner.controller.desired) statusSoon(runtime, owner);
  }

  stats(): EngineStats {
    const { queue, owners, controllers } = this.#runtime;
    const apis = [...new Set(controllers.map(({ api }) => api))].map((api) => {
      const own = [...owners.values()].filter(
        ({ controller }) => controller.api === api && controller.desired !== undefined,
      );
      const failing = own.filter(({ failure, units }) => failure ?? [...units.values()].some((unit) => unit.failure));
      return {
        api,
        owners: own.length,
        failingOwners: failing.length,
        heldDeletions: own.reduce((sum, { hold, leftovers }) => sum + (hold ? leftovers.length : 0), 0),
        contestedObjects: own.reduce((sum, owner) => sum + contestedObjects(owner).length, 0),
      };
    });
    return { queueDepth: queue.depth(), apis };
  }

  async stop(): Promise<void> {
    const runtime = this.#runtime;
    runtime.stopped = true;
    clearInterval(this.#resync);
    for (const [listener, source] of this.#listeners) source.listeners.delete(listener);
    const drained = runtime.queue.stop();
    for (const owner of runtime.owners.values()) forget(runtime, owner);
    runtime.inventory.pool.stop();
    runtime.sources.pool.releaseAll(this.#sources);
    await drained;
  }

  async #follow(controller: Controller): Promise<void> {
    const runtime = this.#runtime;
    while (!runtime.stopped) {
      try {
        const resource = await runtime.discovery.resolve(controller.kind);
        if (runtime.stopped) return;
        const source = runtime.sources.acquire(this.#sources, undefined, resource, {});
        await source.cache.ready();
        if (runtime.stopped) return;
        const listener: Listener = (now, before) => ownerChanged(runtime, controller, resource, now, before);
        source.listeners.add(listener);
        this.#listeners.set(listener, source);
        for (const object of source.cache.values()) listener(object, undefined);
        runtime.listed.add(controller.kind.kind);
        return;
      } catch (error) {
        runtime.observer.log.warn({ kind: controller.kind.kind, error: messageOf(error) }, 'Cannot list owners yet');
        await sleep(RELIST_MS);
      }
    }
  }

  /** Deletions wait until every owner has been rendered once: another may be waiting for the object. */
  async #warmUp(): Promise<void> {
    const runtime = this.#runtime;
    const deadline = Date.now() + LONGEST_WARM_UP_MS;
    const isWarm = () =>
      runtime.controllers.every(({ kind }) => runtime.listed.has(kind.kind)) &&
      [...runtime.owners.values()].every((owner) => owner.settled || !owner.active || owner.failure);
    while (!runtime.stopped && !isWarm() && Date.now() < deadline) await sleep(POLL_MS);
    runtime.warmingUp = false;
    for (const group of runtime.groups.values()) sweepSoon(runtime, group);
    for (const owner of runtime.owners.values()) {
      if (owner.teardown) runtime.queue.add(owner.jobs.teardown, 'bulk');
      if (conditionsOf(owner.object).some(({ type }) => type === EngineCondition.PruneHeld)) statusSoon(runtime, owner);
    }
  }
}
