import type { IncomingHttpHeaders } from 'node:http';
import type { Channel, Outgoing, Receiver } from './channel.ts';
import { toError } from './errors.ts';

/** Takes a successful response piece by piece, in place of its being gathered. */
export interface Sink {
  onOpen(): void;
  onData(chunk: Buffer): void;
}

export interface Answer {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
}

export interface NoAnswer {
  status: 0;
  reason: 'Unreachable' | 'Unprocessed' | 'ConnectionLost' | 'Timeout' | 'Cancelled';
  error: Error;
}

export interface ExchangeOptions {
  timeoutMs: number;
  signal?: AbortSignal;
  sink?: Sink;
}

export function isSuccess(status: number): boolean {
  return status >= 200 && status < 300;
}

/** Sends a request once. Rejects only with what the sink throws. */
export function exchange(channel: Channel, outgoing: Outgoing, options: ExchangeOptions): Promise<Answer | NoAnswer> {
  return new Promise((resolve, reject) => new Exchange(channel, outgoing, options, resolve, reject));
}

class Exchange implements Receiver {
  readonly #options: ExchangeOptions;
  readonly #resolve: (outcome: Answer | NoAnswer) => void;
  readonly #reject: (error: Error) => void;
  readonly #cancel: () => void;
  readonly #timer: NodeJS.Timeout;
  readonly #chunks: Buffer[] = [];
  #status = 0;
  #headers: IncomingHttpHeaders = {};
  #finished = false;

  constructor(
    channel: Channel,
    outgoing: Outgoing,
    options: ExchangeOptions,
    resolve: (outcome: Answer | NoAnswer) => void,
    reject: (error: Error) => void,
  ) {
    this.#options = options;
    this.#resolve = resolve;
    this.#reject = reject;
    this.#cancel = channel.send(outgoing, this);
    this.#timer = setTimeout(() => {
      this.#abandon('Timeout', `timed out after ${options.timeoutMs / 1000} s`);
      // A connection can answer pings and still carry nothing, so the next request gets another.
      channel.retire();
    }, options.timeoutMs);
    options.signal?.addEventListener('abort', this);
  }

  /** Called by the abort signal. */
  handleEvent(): void {
    this.#abandon('Cancelled', 'the request was cancelled');
  }

  onResponse(status: number, headers: IncomingHttpHeaders): void {
    this.#status = status;
    this.#headers = headers;
    const { sink } = this.#options;
    if (!sink || !isSuccess(status)) return;
    this.#feed(sink);
    // Node announces HTTP/2 headers a tick late, so data that came with them may be here first.
    for (const chunk of this.#chunks.splice(0)) this.#feed(sink, chunk);
  }

  onData(chunk: Buffer): void {
    if (this.#options.sink && isSuccess(this.#status)) this.#feed(this.#options.sink, chunk);
    else this.#chunks.push(chunk);
  }

  onEnd(): void {
    const body = this.#chunks.length === 1 ? this.#chunks[0]! : Buffer.concat(this.#chunks);
    this.#finish();
    this.#resolve({ status: this.#status, headers: this.#headers, text: body.toString() });
  }

  onError(error: Error, unprocessed: boolean): void {
    this.#finish();
    this.#resolve({ status: 0, reason: unprocessed ? 'Unprocessed' : 'ConnectionLost', error });
  }

  #feed(sink: Sink, chunk?: Buffer): void {
    if (this.#finished) return;
    try {
      if (chunk) sink.onData(chunk);
      else sink.onOpen();
    } catch (error) {
      this.#finish();
      this.#reject(toError(error));
      this.#cancel();
    }
  }

  #abandon(reason: NoAnswer['reason'], message: string): void {
    this.#finish();
    this.#resolve({ status: 0, reason, error: new Error(message) });
    this.#cancel();
  }

  #finish(): void {
    this.#finished = true;
    clearTimeout(this.#timer);
    this.#options.signal?.removeEventListener('abort', this);
  }
}
