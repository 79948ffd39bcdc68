import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { EngineStats, Observer, SourceStats } from '../engine/observer.ts';

/** What the gauges show, read at each scrape. */
export interface Snapshot {
  leading: boolean;
  webhooksReachable: boolean;
  certificateExpiresAt?: number;
  /** Absent on a standby. */
  engine?: EngineStats;
  sources?: SourceStats;
}

const FAST_SECONDS = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10];
const SLOW_SECONDS = [0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 60, 120, 300];

type ApiStats = EngineStats['apis'][number];

const API_GAUGES: [name: string, help: string, field: Exclude<keyof ApiStats, 'api'>][] = [
  ['owners', 'Owners known to the engine.', 'owners'],
  ['failing_owners', 'Owners whose last pass failed.', 'failingOwners'],
  ['held_deletions', 'Objects whose deletion the brake holds.', 'heldDeletions'],
  ['contested_objects', 'Objects that another controller keeps changing.', 'contestedObjects'],
];

const PLAIN_GAUGES: [name: string, help: string, read: (snapshot: Snapshot) => number | boolean | undefined][] = [
  ['leader', '1 on the replica that holds the lease.', ({ leading }) => leading],
  ['webhooks_reachable', '1 while the API server can call the webhooks.', (now) => now.webhooksReachable],
  [
    'certificate_expiry_timestamp_seconds',
    'When the served certificate expires; 0 if there is none.',
    ({ certificateExpiresAt = 0 }) => certificateExpiresAt / 1000,
  ],
  ['watches', 'Caches kept by a watch.', ({ sources }) => sources?.watches],
  ['polls', 'Caches kept by polling.', ({ sources }) => sources?.polls],
  ['failing_watches', 'Caches that cannot be filled.', ({ sources }) => sources?.failing],
  ['cached_objects', 'Objects in all caches.', ({ sources }) => sources?.objects],
  [
    'watch_staleness_seconds',
    'The longest that any cache has gone without word from the API server.',
    ({ sources }) => sources?.stalenessSeconds,
  ],
];

/** Every label's values come from a fixed set, never from a user's objects. */
export class Metrics implements Observer {
  readonly log: Observer['log'];
  readonly #registry = new Registry();
  readonly #updates: ((snapshot: Snapshot) => void)[] = [];
  readonly #delay = this.#histogram('queue_delay', 'Time that work waited.', ['priority'], SLOW_SECONDS);
  readonly #reconciles = this.#histogram('reconcile', 'Time of one pass.', ['api', 'result'], SLOW_SECONDS);
  readonly #renders = this.#histogram('render', 'Time of one render.', ['engine'], FAST_SECONDS);
  readonly #latency = this.#histogram('request', 'Time of one request, watches aside.', ['verb'], FAST_SECONDS);
  readonly #admissions = this.#histogram('admission', 'Time to answer a review.', ['path', 'result'], FAST_SECONDS);
  readonly #requests = new Counter(this.#describe('requests_total', 'Requests to the API server.', ['verb', 'code']));
  readonly #writes = new Counter(
    this.#describe('writes_total', 'Writes to rendered objects; repair counts drift.', ['api', 'action']),
  );

  constructor(log: Observer['log']) {
    this.log = log;
    collectDefaultMetrics({ register: this.#registry, eventLoopMonitoringPrecision: 100 });
    for (const [name, help, read] of PLAIN_GAUGES) {
      this.#gauge(name, help, [], (gauge, snapshot) => gauge.set(Number(read(snapshot) ?? 0)));
    }
    for (const [name, help, field] of API_GAUGES) {
      this.#gauge(name, help, ['api'], (gauge, { engine }) => {
        for (const stats of engine?.apis ?? []) gauge.inc({ api: stats.api }, stats[field]);
      });
    }
    this.#gauge('queue_depth', 'Work that is waiting.', ['priority'], (gauge, { engine }) => {
      for (const [priority, depth] of Object.entries(engine?.queueDepth ?? {})) gauge.set({ priority }, depth);
    });
  }

  readonly waited: Observer['waited'] = (priority, seconds) => this.#delay.observe({ priority }, seconds);
  readonly reconciled: Observer['reconciled'] = (api, result, time) => this.#reconciles.observe({ api, result }, time);
  readonly wrote: Observer['wrote'] = (api, action) => this.#writes.inc({ api, action });

  requested({ verb, status, seconds }: { verb: string; status: number; seconds: number }): void {
    this.#requests.inc({ verb, code: status || 'error' });
    if (verb !== 'watch') this.#latency.observe({ verb }, seconds);
  }

  admitted(path: string, result: string, seconds: number): void {
    this.#admissions.observe({ path, result }, seconds);
  }

  timeRenders<Request, Result>(engine: 'gotemplate' | 'helm', render: (request: Request) => Promise<Result>) {
    return (request: Request): Promise<Result> => {
      const started = performance.now();
      return render(request).finally(() => this.#renders.observe({ engine }, (performance.now() - started) / 1000));
    };
  }

  async scrape(snapshot: Snapshot): Promise<{ contentType: string; text: string }> {
    for (const update of this.#updates) update(snapshot);
    return { contentType: this.#registry.contentType, text: await this.#registry.metrics() };
  }

  #describe(name: string, help: string, labelNames: string[]) {
    return { name: `tenon_${name}`, help, labelNames, registers: [this.#registry] };
  }

  #histogram(name: string, help: string, labelNames: string[], buckets: number[]): Histogram {
    return new Histogram({ ...this.#describe(`${name}_seconds`, help, labelNames), buckets });
  }

  #gauge(name: string, help: string, labelNames: string[], fill: (gauge: Gauge, snapshot: Snapshot) => void): void {
    const gauge = new Gauge(this.#describe(name, help, labelNames));
    this.#updates.push((snapshot) => {
      gauge.reset();
      fill(gauge, snapshot);
    });
  }
}
