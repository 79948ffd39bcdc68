import type { TLSSocket } from 'node:tls';
import { Http1Channel } from './channel-http1.ts';
import { Http2Channel } from './channel-http2.ts';
import type { Channel } from './channel.ts';
import type { Credentials } from './credentials.ts';
import { dial } from './dial.ts';
import type { Identity } from './identity.ts';

const CONNECT_TIMEOUT_MS = 10_000;

/** Channels to one server. Another is opened whenever all are full, so no request waits for a stream. */
export class Pool {
  readonly #credentials: Credentials;
  readonly #channels = new Set<Channel>();
  readonly #attempts = new Set<AbortController>();
  #cert?: string;
  #growing?: Promise<void>;

  constructor(credentials: Credentials) {
    this.#credentials = credentials;
  }

  available({ cert }: Identity): Channel | undefined {
    if (cert !== this.#cert) {
      this.#cert = cert;
      for (const channel of this.#channels) channel.retire();
    }
    for (const channel of this.#channels) if (channel.hasRoom) return channel;
    return undefined;
  }

  grow(identity: Identity): Promise<void> {
    return (this.#growing ??= this.#attempt((signal) => this.#open(identity, signal))
      .then((channel) => {
        this.#channels.add(channel);
        if (identity.cert !== this.#cert) channel.retire();
      })
      .finally(() => (this.#growing = undefined)));
  }

  close(): void {
    for (const attempt of this.#attempts) attempt.abort();
    for (const channel of this.#channels) channel.destroy();
  }

  async #open(identity: Identity, signal: AbortSignal): Promise<Channel> {
    const { server } = this.#credentials;
    const socket = await dial(this.#credentials, identity, ['h2', 'http/1.1'], signal);
    let channel: Channel | undefined = undefined;
    const onClose = () => channel && this.#channels.delete(channel);
    if ((socket as TLSSocket).alpnProtocol === 'h2') {
      channel = await Http2Channel.open(server.origin, socket, signal, onClose);
    } else {
      socket.destroy();
      const dialAgain = () => this.#attempt((again) => dial(this.#credentials, identity, ['http/1.1'], again));
      channel = new Http1Channel(server.host, dialAgain, onClose);
    }
    return channel;
  }

  async #attempt<Result>(connect: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    const attempt = new AbortController();
    const timer = setTimeout(() => attempt.abort(), CONNECT_TIMEOUT_MS);
    this.#attempts.add(attempt);
    try {
      return await connect(attempt.signal);
    } catch (error) {
      throw attempt.signal.aborted ? new Error(`no connection within ${CONNECT_TIMEOUT_MS / 1000} s`) : error;
    } finally {
      clearTimeout(timer);
      this.#attempts.delete(attempt);
    }
  }
}
