import { once } from 'node:events';
import { controllersFor } from '../apis/index.ts';
import { messageOf } from '../engine/failure.ts';
import { capabilitiesOf } from '../engine/helm/capabilities.ts';
import { createChartRenderer } from '../engine/helm/charts.ts';
import { Engine } from '../engine/live/engine.ts';
import { Sources } from '../engine/live/sources.ts';
import { createRenderer } from '../engine/render/renderer.ts';
import type { Settings } from '../engine/settings.ts';
import type { Client } from '../kube/client.ts';
import type { Discovery } from '../kube/discovery.ts';
import { pause } from '../kube/pause.ts';
import type { AdmissionRoutes } from './admission.ts';
import type { Metrics } from './metrics.ts';
import { routesFor, warmRoutes } from './routes.ts';
import { Routine } from './routine.ts';
import { ensureTenantConfig } from './tenant-config.ts';
import type { Enforcement } from './webhooks/webhooks.ts';

export interface ServiceOptions {
  client: Client;
  discovery: Discovery;
  settings: Settings;
  secretKey: string;
  metrics: Metrics;
  env: NodeJS.ProcessEnv;
}

const RETRY_MS = 1000;

/** Everything that depends on the settings: caches and admission on every replica, and on the leader the engine. */
export class Service {
  readonly settings: Settings;
  readonly sources: Sources;
  readonly routes: AdmissionRoutes;
  readonly #options: ServiceOptions;
  readonly #createdAt = performance.now();
  readonly #warming = new Routine();
  #cacheProblem: string | undefined = 'the caches are filling';
  #engineProblem?: string;
  #engine?: Engine;

  constructor(options: ServiceOptions) {
    const { client, discovery, settings } = (this.#options = options);
    this.settings = settings;
    this.sources = new Sources(client, discovery);
    const reader = this.sources.reader();
    this.routes = routesFor(reader, settings, client, options.metrics.log);
    const warm = async () => {
      await warmRoutes(reader, settings);
      if (settings.tenants.enabled) await ensureTenantConfig(client, settings);
      this.#cacheProblem = undefined;
      this.#warming.stop();
      return 0;
    };
    void this.#warming.run(warm, (error) => {
      const problem = messageOf(error);
      if (problem !== this.#cacheProblem) options.metrics.log.warn({ error: problem }, 'Cannot fill the caches yet');
      this.#cacheProblem = problem;
    });
  }

  get cacheProblem(): string | undefined {
    return this.#cacheProblem;
  }

  get engineProblem(): string | undefined {
    return this.#engineProblem;
  }

  get engine(): Engine | undefined {
    return this.#engine;
  }

  /** Runs the engine until the signal fires, and resolves once it has stopped. */
  async lead(leaderSince: number, enforcement: () => Enforcement, signal: AbortSignal): Promise<void> {
    const ended = once(signal, 'abort');
    while (!signal.aborted) {
      this.#engineProblem = 'the engine is starting';
      try {
        // Caches filled before the lease was ours may lack the last leader's final writes.
        if (this.#createdAt < leaderSince) await Promise.race([this.sources.refresh(), ended]);
        if (!signal.aborted) await this.#runEngine(enforcement(), ended);
      } catch (error) {
        this.#engineProblem = messageOf(error);
        this.#options.metrics.log.error({ error: this.#engineProblem }, 'Cannot start the engine; trying again');
        await pause(RETRY_MS, signal);
      }
    }
    this.#engineProblem = undefined;
  }

  stop(): void {
    this.#warming.stop();
    this.sources.stop();
  }

  async #runEngine(enforcement: Enforcement, ended: Promise<unknown>): Promise<void> {
    const { client, discovery, settings, secretKey, metrics, env } = this.#options;
    const renderer = createRenderer({ limits: settings.renderLimits });
    const charts = createChartRenderer({ capabilities: () => capabilitiesOf(discovery), env });
    const engine = new Engine({
      controllers: controllersFor(settings),
      client,
      discovery,
      sources: this.sources,
      settings,
      render: metrics.timeRenders('gotemplate', renderer.render),
      renderChart: metrics.timeRenders('helm', charts.renderChart),
      secretKey,
      observer: metrics,
    });
    this.#engine = engine;
    try {
      engine.setEnforcement(enforcement);
      await Promise.race([engine.start(), ended]);
      this.#engineProblem = undefined;
      await ended;
    } finally {
      this.#engine = undefined;
      const stopped = engine.stop();
      // A pass that waits for Helm would hold up the handover for as long as Helm may run.
      charts.close();
      await stopped;
      await renderer.close();
    }
  }
}
