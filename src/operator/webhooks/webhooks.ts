import { createServer, type Server } from 'node:https';
import { STRICT_WEBHOOK } from '../../apis/templates/strict.ts';
import type { StatusContext } from '../../engine/api.ts';
import { messageOf } from '../../engine/failure.ts';
import type { Observer } from '../../engine/observer.ts';
import type { Client } from '../../kube/client.ts';
import { isStatus } from '../../kube/errors.ts';
import type { WatchCache } from '../../kube/watch-cache.ts';
import { admissionHandler, type AdmissionOptions } from '../admission.ts';
import { ownObject, type Release, SECRETS, watchObject, WEBHOOK_CONFIGURATIONS } from '../own-objects.ts';
import { Routine } from '../routine.ts';
import { CERTIFICATE_SECRET, Certificates } from './certificates.ts';
import { webhooksOf } from './configuration.ts';
import { PROBE_PATH, PROBE_WEBHOOK, probeRoute, probeWebhooks } from './probe.ts';

export type Enforcement = StatusContext<never, never>['enforcement'];

export interface WebhooksOptions extends AdmissionOptions {
  client: Client;
  release: Release;
  log: Observer['log'];
  enforcementChanged(enforcement: Enforcement): void;
}

const PROBE_EVERY_MS = 30_000;
/** Probes fail for a moment in any rollout, and every change of verdict rewrites the strict Templates' status. */
const PATIENCE_MS = 10_000;
/** Longer than the API server keeps an idle connection, so that it never writes to one that we have just closed. */
const KEEP_ALIVE_MS = 120_000;
/** The server asks for no client certificate, and loading Node's own roots is slow. */
const NO_ROOTS = { ca: [] };

/** The admission server, its certificate, and what is known of whether the API server uses it. */
export class Webhooks {
  readonly server: Server;
  readonly #options: WebhooksOptions;
  readonly #certificates: Certificates;
  readonly #syncing = new Routine();
  readonly #probing = new Routine();
  #watches: WatchCache[] = [];
  #registered?: string[];
  #certificateProblem = 'the certificate is not loaded yet';
  #problem: string | undefined = 'the webhooks are not probed yet';
  #failingSince?: number;
  #enforcement?: Enforcement;

  constructor(options: WebhooksOptions) {
    this.#options = options;
    const routes = () => ({ ...options.routes(), [PROBE_PATH]: probeRoute });
    this.server = createServer(
      { ...NO_ROOTS, keepAliveTimeout: KEEP_ALIVE_MS },
      admissionHandler({ ...options, routes }),
    );
    this.#certificates = new Certificates(options.client, options.release, ({ cert, key, expiresAt }) => {
      this.server.setSecureContext({ ...NO_ROOTS, cert, key });
      options.log.info({ expires: new Date(expiresAt).toISOString() }, 'Serving a webhook certificate');
      this.#probing.wake();
    });
  }

  /** Undefined until there is a first verdict. */
  get enforcement(): Enforcement | undefined {
    return this.#enforcement;
  }

  get certificateExpiresAt(): number | undefined {
    return this.#certificates.serving?.expiresAt;
  }

  /** Why this replica cannot answer the API server. */
  get servingProblem(): string | undefined {
    return this.#certificates.serving || this.#registered?.length === 0 ? undefined : this.#certificateProblem;
  }

  /** Why the API server's calls do not arrive. With no webhook registered, none need to. */
  get reachingProblem(): string | undefined {
    return this.#problem;
  }

  start(): void {
    const { client, release, log } = this.#options;
    const configurations = watchObject(client, WEBHOOK_CONFIGURATIONS, { name: release.release }, () => {
      this.#syncing.wake();
      this.#probing.wake();
    });
    const secrets = watchObject(client, SECRETS, ownObject(release, CERTIFICATE_SECRET), () => this.#syncing.wake());
    this.#watches = [configurations, secrets];
    void this.#syncing.run(
      () => this.#certificates.sync(),
      (error) => {
        // A 409 means that another replica did the same work first.
        if (isStatus(error, 409) || messageOf(error) === this.#certificateProblem) return;
        this.#certificateProblem = messageOf(error);
        log.warn({ error: this.#certificateProblem }, 'Cannot keep the webhook certificate');
      },
    );
    void this.#probing.run(
      () => this.#probe(configurations),
      (error) => this.#probeFailed(error),
    );
  }

  stop(): void {
    for (const part of [this.#syncing, this.#probing, ...this.#watches]) part.stop();
  }

  async #probe(configurations: WatchCache): Promise<number> {
    await configurations.ready();
    const [configuration] = configurations.values();
    const registered = (this.#registered = webhooksOf(configuration).map(({ name }) => name));
    const isStrict = registered.includes(STRICT_WEBHOOK);
    if (!isStrict) this.#conclude('inactive');
    const mayProbe = registered.includes(PROBE_WEBHOOK);
    if (mayProbe) {
      if (this.servingProblem) throw new Error(this.servingProblem);
      await probeWebhooks(this.#options.client, this.#options.release);
    }
    this.#problem = this.#failingSince = undefined;
    if (isStrict) this.#conclude(mayProbe ? 'active' : 'unknown');
    return PROBE_EVERY_MS;
  }

  #probeFailed(error: unknown): void {
    // An API server that is down says nothing of the webhooks, and once it is back the verdict should not flap.
    if (isStatus(error, 0, 429, 503) && this.#enforcement) return;
    this.#failingSince ??= performance.now();
    const isPersistent = performance.now() - this.#failingSince >= PATIENCE_MS;
    if (this.#problem === undefined && !isPersistent) return;
    this.#problem = messageOf(error);
    if (isPersistent && this.#registered?.includes(STRICT_WEBHOOK) !== false) this.#conclude('unknown');
  }

  #conclude(enforcement: Enforcement): void {
    if (enforcement === this.#enforcement) return;
    this.#enforcement = enforcement;
    const problem = enforcement === 'unknown' ? this.#problem : undefined;
    this.#options.log[problem ? 'warn' : 'info']({ enforcement, problem }, 'Checked the strict webhook');
    this.#options.enforcementChanged(enforcement);
  }
}
