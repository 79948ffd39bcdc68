import { setMaxListeners } from 'node:events';
import type { Outgoing } from './channel.ts';
import type { Credentials } from './credentials.ts';
import { ApiError, errorFromResponse, toError, type RequestInfo } from './errors.ts';
import { exchange, isSuccess, type Answer, type ExchangeOptions, type NoAnswer } from './exchange.ts';
import type { Identity } from './identity.ts';
import { pause } from './pause.ts';
import { Pool } from './pool.ts';
import { Throttle } from './throttle.ts';

export interface ClientOptions {
  userAgent?: string;
  /** Called for each attempt, retries included; for a watch, when it ends. */
  onRequest?: (request: { verb: string; plural: string; status: number; seconds: number }) => void;
  /** Asked just before each write is sent. A no throws an ApiError whose reason is `NotLeader`. */
  mayWrite?: () => boolean;
}

export interface Call extends Outgoing, ExchangeOptions {
  info: RequestInfo;
  /** Subject to `mayWrite`. */
  fenced: boolean;
  /** Waits behind no other request, and leaves retrying a 429 to the caller. */
  urgent?: boolean;
}

const MAX_ATTEMPTS = 6;
const MAX_RETRY_AFTER_SECONDS = 10;
const BACKOFF_MS = 50;

/** Gets calls answered: credentials, connections, the limit on requests in flight, and every retry that is safe. */
export class Transport {
  readonly #credentials: Credentials;
  readonly #options: ClientOptions;
  readonly #pathPrefix: string;
  readonly #requests: Pool;
  /** Apart from the requests, so that a flood of events never queues ahead of a response. */
  readonly #watches: Pool;
  readonly #throttle = new Throttle();
  readonly #closing = new AbortController();

  constructor(credentials: Credentials, options: ClientOptions) {
    this.#credentials = credentials;
    this.#options = options;
    this.#pathPrefix = credentials.server.pathname.replace(/\/+$/, '');
    this.#requests = new Pool(credentials);
    this.#watches = new Pool(credentials);
    setMaxListeners(0, this.#closing.signal);
  }

  /** Resolves with a successful answer, or throws. */
  async send(call: Call): Promise<Answer> {
    const source = this.#credentials.identity;
    const throttle = call.urgent || call.sink ? undefined : this.#throttle;
    let mayReauthenticate = true;
    for (let attempt = 1; ; attempt++) {
      const turn = throttle?.enter();
      if (turn) await turn;
      let identity: Identity;
      let outcome: Answer | NoAnswer | undefined;
      try {
        identity = source.fresh ?? (await source.load());
        outcome = await this.#sendOnce(call, identity);
      } finally {
        throttle?.leave(outcome !== undefined && isOverload(outcome));
      }
      if ('text' in outcome && isSuccess(outcome.status)) return outcome;

      if (outcome.status === 401 && mayReauthenticate && (await source.replace(identity))) {
        mayReauthenticate = false;
        continue;
      }
      const delayMs = attempt < MAX_ATTEMPTS ? retryDelayMs(call, outcome, attempt) : undefined;
      if (delayMs === undefined) throw this.#errorOf(call, outcome);
      // Closing cuts the wait short, and the next attempt reports it.
      await pause(delayMs, this.#closing.signal);
    }
  }

  close(): void {
    this.#closing.abort();
    this.#requests.close();
    this.#watches.close();
  }

  async #sendOnce(call: Call, identity: Identity): Promise<Answer | NoAnswer> {
    const { info, method, body } = call;
    const pool = call.sink ? this.#watches : this.#requests;
    const started = performance.now();
    let outcome: Answer | NoAnswer | undefined;
    while (!outcome) {
      if (this.#closing.signal.aborted || call.signal?.aborted) {
        throw new ApiError('the request was cancelled', { status: 0, reason: 'Cancelled', request: info });
      }
      if (call.fenced && this.#options.mayWrite?.() === false) {
        const message = 'this replica is not the leader, so it does not write';
        throw new ApiError(message, { status: 0, reason: 'NotLeader', request: info });
      }
      const channel = pool.available(identity);
      if (channel) {
        call.headers['user-agent'] = this.#options.userAgent ?? 'tenon';
        if (identity.authorization) call.headers.authorization = identity.authorization;
        outcome = await exchange(
          channel,
          { method, path: this.#pathPrefix + call.path, headers: call.headers, body },
          call,
        );
      } else {
        outcome = await pool.grow(identity).then(() => undefined, unreachable);
      }
    }
    const seconds = (performance.now() - started) / 1000;
    this.#options.onRequest?.({ verb: info.verb, plural: info.plural, status: outcome.status, seconds });
    return outcome;
  }

  #errorOf({ info }: Call, outcome: Answer | NoAnswer): ApiError {
    if ('text' in outcome) return errorFromResponse(outcome.status, outcome.text, info);
    const { reason, error } = outcome;
    const cause = error.message || (error as NodeJS.ErrnoException).code;
    const message = `no answer from the API server at ${this.#credentials.server.origin}: ${cause}`;
    return new ApiError(message, { status: 0, reason, request: info, cause: error });
  }
}

function unreachable(error: unknown): NoAnswer {
  return { status: 0, reason: 'Unreachable', error: toError(error) };
}

/** The API server also says 429 while it fills its cache of one kind, which fewer requests would not help. */
function isOverload(outcome: Answer | NoAnswer): boolean {
  return outcome.status === 429 && !outcome.text.includes('storage is (re)initializing');
}

/** Undefined where sending again is useless, or could do something twice. */
function retryDelayMs(call: Call, outcome: Answer | NoAnswer, attempt: number): number | undefined {
  if ('reason' in outcome) {
    const isRepeatable = outcome.reason === 'ConnectionLost' && call.method === 'GET' && !call.sink;
    return isRepeatable || outcome.reason === 'Unprocessed' ? BACKOFF_MS * (attempt - 1) : undefined;
  }
  if (outcome.status !== 429 || call.urgent) return undefined;
  const askedMs = Math.min(Number(outcome.headers['retry-after']), MAX_RETRY_AFTER_SECONDS) * 1000;
  return (askedMs >= 0 ? askedMs : BACKOFF_MS * 2 ** attempt) * (1 + Math.random() / 4);
}
