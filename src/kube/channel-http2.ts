import { once } from 'node:events';
import http2, { type ClientHttp2Session, type ClientHttp2Stream } from 'node:http2';
import type { Socket } from 'node:net';
import type { Channel, Outgoing, Receiver } from './channel.ts';
import { toError } from './errors.ts';

const { NGHTTP2_CANCEL, NGHTTP2_REFUSED_STREAM } = http2.constants;
const MAX_STREAMS = 250;
/** The default of 64 kB would cost a large list a round trip for each 64 kB. */
const WINDOW_BYTES = 8 << 20;
/** Past this, Node refuses streams. The default of 10 MB is a few large objects. */
const SESSION_MEMORY_MB = 1024;
const CHECK_INTERVAL_MS = 5000;
const MAX_MISSED_PINGS = 3;
const MAX_IDLE_CHECKS = 18;

export class Http2Channel implements Channel {
  readonly #session: ClientHttp2Session;
  readonly #socket: Socket;
  #maxStreams = 0;
  #streams = 0;
  #retired = false;
  #lastProcessedStream = Infinity;
  #missedPings = 0;
  #idleChecks = 0;

  /** Resolves once the server has said how many streams it allows. */
  static async open(origin: string, socket: Socket, signal: AbortSignal, onClose: () => void): Promise<Http2Channel> {
    const channel = new Http2Channel(origin, socket, onClose);
    const session = channel.#session;
    try {
      await Promise.race([once(session, 'remoteSettings', { signal }), once(session, 'close')]);
      if (!channel.hasRoom) throw new Error('the server closed the connection');
      session.setLocalWindowSize(WINDOW_BYTES);
      session.unref();
      return channel;
    } catch (error) {
      channel.destroy();
      throw error;
    }
  }

  private constructor(origin: string, socket: Socket, onClose: () => void) {
    const checks = setInterval(() => this.#check(), CHECK_INTERVAL_MS).unref();
    this.#socket = socket;
    this.#session = http2
      .connect(origin, {
        createConnection: () => socket,
        maxSessionMemory: SESSION_MEMORY_MB,
        settings: { enablePush: false, initialWindowSize: WINDOW_BYTES },
      })
      .on('remoteSettings', ({ maxConcurrentStreams = MAX_STREAMS }: http2.Settings) => {
        this.#maxStreams = Math.min(maxConcurrentStreams, MAX_STREAMS);
      })
      .on('goaway', (_code, lastStream: number) => (this.#lastProcessedStream = lastStream))
      .on('error', () => (this.#retired = true))
      .on('close', () => {
        clearInterval(checks);
        onClose();
      });
  }

  get hasRoom(): boolean {
    return this.#streams < this.#maxStreams && !this.#retired && !this.#session.closed && !this.#session.destroyed;
  }

  send({ method, path, headers, body }: Outgoing, receiver: Receiver): () => void {
    // A stream outlives its answer until the next full collection, and must not keep the whole exchange alive.
    const waiting: { receiver?: Receiver } = { receiver };
    let stream: ClientHttp2Stream;
    try {
      stream = this.#session.request(
        { ':method': method, ':path': path, ...headers },
        { endStream: body === undefined },
      );
    } catch (error) {
      this.retire();
      queueMicrotask(() => waiting.receiver?.onError(toError(error), true));
      return () => {};
    }
    if (this.#streams++ === 0) this.#session.ref();
    this.#idleChecks = 0;

    let answered = false;
    const finish = (error?: Error) => {
      const { receiver } = waiting;
      if (!receiver) return;
      waiting.receiver = undefined;
      this.#release();
      if (!error && answered && !stream.rstCode) return receiver.onEnd();
      const unprocessed = stream.rstCode === NGHTTP2_REFUSED_STREAM || (stream.id ?? 0) > this.#lastProcessedStream;
      receiver.onError(error ?? new Error('the connection was lost'), unprocessed && !answered);
    };
    stream.on('response', (response) => {
      answered = true;
      waiting.receiver?.onResponse(response[':status'] ?? 0, response);
    });
    stream.on('data', (chunk: Buffer) => waiting.receiver?.onData(chunk));
    stream.on('end', finish).on('error', finish).on('close', finish);
    if (body !== undefined) stream.end(body);
    return () => stream.close(NGHTTP2_CANCEL);
  }

  retire(): void {
    this.#retired = true;
    if (this.#streams === 0) this.destroy();
  }

  destroy(error?: Error): void {
    this.#session.destroy(error);
    // The session waits for a goodbye, which a dead peer never sends.
    setImmediate(() => this.#socket.destroy());
  }

  #release(): void {
    if (--this.#streams > 0) return;
    if (this.#retired) this.destroy();
    else this.#session.unref();
  }

  #check(): void {
    if (this.#session.destroyed) return;
    if (this.#streams === 0 && ++this.#idleChecks > MAX_IDLE_CHECKS) this.destroy();
    else if (this.#missedPings++ >= MAX_MISSED_PINGS) this.destroy(new Error('the connection stopped answering pings'));
    else if (this.#session.closed) this.#missedPings = 0;
    else this.#session.ping(() => (this.#missedPings = 0));
  }
}
