import type { CallOptions, Client } from './client.ts';
import { isStatus, toError } from './errors.ts';
import { type KubeObject, resourceOf } from './objects.ts';
import { pause } from './pause.ts';

export interface LeaderElectionOptions {
  namespace: string;
  name: string;
  /** No two live processes may share one. A process that finds its own on the Lease leads at once. */
  identity: string;
  onStarted: () => void;
  /** Not called by `stop`. The process stays a candidate, so `onStarted` may follow. */
  onLost: () => void;
  /** Hears of each failed attempt, other than losing a race. */
  onError?: (error: Error) => void;
  /** How long a standby waits for a silent leader. The other timings are fractions of it. */
  leaseSeconds?: number;
}

interface LeaseSpec {
  holderIdentity?: string;
  leaseDurationSeconds?: number;
  acquireTime?: string;
  renewTime?: string;
  leaseTransitions?: number;
}

type Lease = KubeObject & { spec?: LeaseSpec };

export const LEASES = resourceOf({ apiVersion: 'coordination.k8s.io/v1', kind: 'Lease' });
const LEASE_SECONDS = 15;
/** At 15 s: the leader renews every 2 s and gives up after 10; a standby looks every 0.75 s. */
const FRACTIONS = { renewEvery: 2 / 15, renewDeadline: 2 / 3, lookEvery: 1 / 20, requestTimeout: 1 / 4 };

/**
 * Elects one leader through a Lease. Each process measures time on its own monotonic clock: the leader from before it
 * sent its last renewal, a standby from after it saw that renewal. The times written in the Lease are only for people.
 */
export class LeaderElection {
  readonly #client: Client;
  readonly #options: LeaderElectionOptions;
  readonly #leaseSeconds: number;
  readonly #stopping = new AbortController();
  #running?: Promise<void>;
  #leading = false;
  #leadsUntil = -Infinity;
  #expiry?: NodeJS.Timeout;
  /** The Lease as we last wrote it, which saves a read before each renewal. */
  #written?: Lease;
  #seen?: { record: string; at: number };

  constructor(client: Client, options: LeaderElectionOptions) {
    if (!options.identity) throw new Error('leader election needs an identity');
    this.#client = client.unfenced();
    this.#options = options;
    this.#leaseSeconds = options.leaseSeconds ?? LEASE_SECONDS;
  }

  /** Resolves after the first attempt to lead, whatever came of it. */
  start(): Promise<void> {
    return new Promise((attempted) => {
      this.#running = this.#run(attempted);
    });
  }

  /** False from the moment the deadline passes, even before any timer has had its turn. */
  isLeader(): boolean {
    return this.#leading && performance.now() < this.#leadsUntil;
  }

  /** Stops leading at once, then frees the Lease. If that fails, the Lease runs out by itself. */
  async stop(): Promise<void> {
    this.#leading = false;
    clearTimeout(this.#expiry);
    this.#stopping.abort();
    if (!this.#running) return;
    await this.#running;
    this.#running = undefined;
    try {
      const lease = await this.#read();
      if (lease?.spec?.holderIdentity !== this.#options.identity) return;
      await this.#client.update(LEASES, { ...lease, spec: { ...lease.spec, holderIdentity: '' } }, this.#callOptions());
    } catch (error) {
      this.#options.onError?.(toError(error));
    }
  }

  async #run(attempted: () => void): Promise<void> {
    const { signal } = this.#stopping;
    while (!signal.aborted) {
      let claimedAt: number | undefined;
      try {
        claimedAt = await this.#claim();
      } catch (error) {
        if (!isStatus(error, 409)) this.#options.onError?.(toError(error));
      }
      if (claimedAt !== undefined && !signal.aborted) this.#lead(claimedAt);
      attempted();
      const pauseMs = this.#milliseconds(claimedAt === undefined ? 'lookEvery' : 'renewEvery');
      await pause(pauseMs, signal);
    }
  }

  /** Takes or renews the Lease, and returns when that write began; undefined if another holds it. */
  async #claim(): Promise<number | undefined> {
    const written = this.#written;
    this.#written = undefined;
    const lease = written ?? (await this.#read());
    const { identity, namespace, name } = this.#options;
    const isOurs = lease?.spec?.holderIdentity === identity;
    if (lease && !isOurs) this.#lose();
    if (!this.#mayTake(lease) || this.#stopping.signal.aborted) return undefined;

    const now = new Date().toISOString().replace('Z', '000Z');
    const spec: LeaseSpec = {
      holderIdentity: identity,
      leaseDurationSeconds: this.#leaseSeconds,
      acquireTime: isOurs ? lease.spec?.acquireTime : now,
      renewTime: now,
      leaseTransitions: (lease?.spec?.leaseTransitions ?? 0) + (lease && !isOurs ? 1 : 0),
    };
    const { apiVersion, kind } = LEASES;
    const claimedAt = performance.now();
    this.#written = await (lease
      ? this.#client.update(LEASES, { ...lease, spec }, this.#callOptions())
      : this.#client.create(LEASES, { apiVersion, kind, metadata: { namespace, name }, spec }, this.#callOptions()));
    return claimedAt;
  }

  #mayTake(lease: Lease | undefined): boolean {
    const now = performance.now();
    const { holderIdentity, renewTime, leaseDurationSeconds = this.#leaseSeconds } = lease?.spec ?? {};
    if (lease && (!holderIdentity || holderIdentity === this.#options.identity)) {
      this.#seen = undefined;
      return true;
    }
    // The holder of a Lease that someone deleted still leads, so a standby that saw it waits all the same.
    if (!lease && !this.#seen) return true;
    const record = `${holderIdentity} ${renewTime}`;
    if (this.#seen?.record !== record) this.#seen = { record, at: now };
    return now - this.#seen.at >= leaseDurationSeconds * 1000;
  }

  #lead(claimedAt: number): void {
    if (!this.isLeader()) this.#lose();
    this.#seen = undefined;
    this.#leadsUntil = claimedAt + this.#milliseconds('renewDeadline');
    const remainingMs = this.#leadsUntil - performance.now();
    if (remainingMs <= 0 || this.#stopping.signal.aborted) return;
    clearTimeout(this.#expiry);
    this.#expiry = setTimeout(() => this.#lose(), remainingMs);
    if (this.#leading) return;
    this.#leading = true;
    this.#options.onStarted();
  }

  #lose(): void {
    if (!this.#leading) return;
    this.#leading = false;
    clearTimeout(this.#expiry);
    this.#options.onLost();
  }

  #read(): Promise<Lease | undefined> {
    const { namespace, name } = this.#options;
    return this.#client.get(LEASES, { namespace, name }, this.#callOptions());
  }

  #callOptions(): CallOptions {
    return { urgent: true, timeoutMs: this.#milliseconds('requestTimeout') };
  }

  #milliseconds(timing: keyof typeof FRACTIONS): number {
    return this.#leaseSeconds * 1000 * FRACTIONS[timing];
  }
}
