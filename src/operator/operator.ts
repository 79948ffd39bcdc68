import type { Server } from 'node:http';
import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../engine/failure.ts';
import type { Observer } from '../engine/observer.ts';
import type { Settings } from '../engine/settings.ts';
import { Client } from '../kube/client.ts';
import type { Credentials } from '../kube/credentials.ts';
import { Discovery } from '../kube/discovery.ts';
import { isStatus } from '../kube/errors.ts';
import { LeaderElection } from '../kube/lease.ts';
import { pause } from '../kube/pause.ts';
import type { WatchCache } from '../kube/watch-cache.ts';
import { leaseIdentity } from './identity.ts';
import { Metrics } from './metrics.ts';
import { CONFIG_MAPS, ownObject, type Release, watchObject } from './own-objects.ts';
import { loadSecretKey } from './secret-key.ts';
import { type Address, close, createPageServer, healthPage, listen } from './servers.ts';
import { Service } from './service.ts';
import { parseSettings } from './stored-settings.ts';
import { Webhooks } from './webhooks/webhooks.ts';

export interface OperatorOptions {
  release: Release;
  credentials: Credentials;
  webhookAddress: Address;
  httpAddress: Address;
  log: Observer['log'];
  env: NodeJS.ProcessEnv;
}

const RETRY_MS = 1000;

/** One replica. It serves admission throughout, and runs the engine while it holds the lease. */
export class Operator {
  readonly #options: OperatorOptions;
  readonly #metrics: Metrics;
  readonly #client: Client;
  readonly #discovery: Discovery;
  readonly #webhooks: Webhooks;
  readonly #pages: Server;
  readonly #stopping = new AbortController();
  #election?: LeaderElection;
  #leaderSince?: number;
  #settingsWatch?: WatchCache;
  #service?: Service;
  /** Ends the engine's current run. */
  #term?: AbortController;
  /** Resolves when every engine started so far has stopped. */
  #terms: Promise<void> = Promise.resolve();

  constructor(options: OperatorOptions) {
    const { credentials, release, log } = (this.#options = options);
    const metrics = (this.#metrics = new Metrics(log));
    this.#client = new Client(credentials, {
      onRequest: (request) => metrics.requested(request),
      mayWrite: () => this.#election?.isLeader() ?? false,
    });
    this.#discovery = new Discovery(this.#client);
    this.#webhooks = new Webhooks({
      client: this.#client.unfenced(),
      release,
      log,
      routes: () => this.#service?.routes ?? {},
      answered: (path, result, seconds) => metrics.admitted(path, result, seconds),
      failed: (path, error) => log.error({ path, error: messageOf(error) }, 'Cannot answer an admission review'),
      enforcementChanged: (enforcement) => {
        this.#service?.engine?.setEnforcement(enforcement);
        this.#beginTerm();
      },
    });
    const admissionProblems = () => [
      this.#service ? this.#service.cacheProblem : 'the settings are not loaded yet',
      this.#webhooks.servingProblem,
    ];
    this.#pages = createPageServer({
      '/healthz': () => healthPage(),
      '/readyz': () => healthPage(...admissionProblems(), this.#webhooks.reachingProblem, this.#service?.engineProblem),
      '/readyz/admission': () => healthPage(...admissionProblems()),
      '/metrics': () => this.#scrape(),
    });
  }

  /** Waits for an API server that is down, and rejects on a fault that waiting cannot mend. */
  async start(): Promise<void> {
    const { release, webhookAddress, httpAddress, log } = this.#options;
    await listen(this.#pages, httpAddress, '--http-address');
    const identity = leaseIdentity(await listen(this.#webhooks.server, webhookAddress, '--webhook-address'));
    const target = ownObject(release, 'settings');
    const settings = parseSettings(await this.#patiently(() => this.#client.get(CONFIG_MAPS, target)), release);
    this.#stopping.signal.throwIfAborted();
    // Asked early, to share a round trip with the lease. Whoever needs the answer asks again if this fails.
    this.#discovery.all().catch(() => {});
    const firstAttempt = this.#standForElection(identity);
    this.#webhooks.start();
    const secretKey = await this.#patiently(() => loadSecretKey(this.#client.unfenced(), release));
    // Caches that are filled after the lease is ours need no second list.
    await firstAttempt;
    this.#stopping.signal.throwIfAborted();

    this.#serve(settings, secretKey);
    this.#settingsWatch = watchObject(this.#client, CONFIG_MAPS, target, () => {
      try {
        const [stored] = this.#settingsWatch?.values() ?? [];
        this.#serve(parseSettings(stored, release), secretKey);
      } catch (error) {
        log.error({ error: messageOf(error) }, 'Keeping the settings as they were');
      }
    });
    log.info({ ...release, identity }, 'Started');
  }

  /** The webhook port closes last: holding it is what proves the lease identity ours. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    this.#settingsWatch?.stop();
    this.#webhooks.stop();
    this.#endTerm();
    await this.#terms;
    await this.#election?.stop();
    await Promise.all([close(this.#pages), close(this.#webhooks.server)]);
    this.#service?.stop();
    this.#client.close();
  }

  #standForElection(identity: string): Promise<void> {
    const { release, log } = this.#options;
    let lastError: string | undefined;
    this.#election = new LeaderElection(this.#client, {
      namespace: release.namespace,
      name: release.release,
      identity,
      onStarted: () => {
        log.info({ identity }, 'Leading');
        lastError = undefined;
        this.#leaderSince = performance.now();
        this.#beginTerm();
      },
      onLost: () => {
        log.warn({ identity }, 'Lost the lease; standing by');
        this.#leaderSince = undefined;
        this.#endTerm();
      },
      onError: ({ message }) => {
        if (message !== lastError) log.warn({ error: message }, 'Cannot take or renew the lease');
        lastError = message;
      },
    });
    return this.#election.start();
  }

  #serve(settings: Settings, secretKey: string): void {
    const previous = this.#service;
    if (isDeepStrictEqual(settings, previous?.settings)) return;
    const { log, env } = this.#options;
    if (previous) log.info({}, 'The settings changed; restarting in place');
    this.#endTerm();
    this.#terms = this.#terms.then(() => previous?.stop());
    const [client, discovery, metrics] = [this.#client, this.#discovery, this.#metrics];
    this.#service = new Service({ client, discovery, settings, secretKey, metrics, env });
    this.#beginTerm();
  }

  /** The engine waits for a verdict on the webhook, or each start would write a wrong condition and then mend it. */
  #beginTerm(): void {
    const [service, since] = [this.#service, this.#leaderSince];
    if (!service || since === undefined || !this.#webhooks.enforcement) return;
    if (this.#term || this.#stopping.signal.aborted) return;
    const { signal } = (this.#term = new AbortController());
    this.#terms = this.#terms.then(() => service.lead(since, () => this.#webhooks.enforcement ?? 'unknown', signal));
  }

  #endTerm(): void {
    this.#term?.abort();
    this.#term = undefined;
  }

  async #patiently<Result>(request: () => Promise<Result>): Promise<Result> {
    for (;;) {
      try {
        return await request();
      } catch (error) {
        // A 401 passes too, once the kubelet has renewed the token.
        if (!isStatus(error, 0, 401, 429, 500, 502, 503, 504) || this.#stopping.signal.aborted) throw error;
        this.#options.log.warn({ error: error.message }, 'Waiting for the API server');
        await pause(RETRY_MS, this.#stopping.signal);
      }
    }
  }

  #scrape() {
    return this.#metrics.scrape({
      leading: this.#election?.isLeader() ?? false,
      webhooksReachable: this.#webhooks.reachingProblem === undefined,
      certificateExpiresAt: this.#webhooks.certificateExpiresAt,
      engine: this.#service?.engine?.stats(),
      sources: this.#service?.sources.stats(),
    });
  }
}
