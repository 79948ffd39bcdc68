import { Agent, request } from 'node:http';
import type { Socket } from 'node:net';
import type { Channel, Outgoing, Receiver } from './channel.ts';

/** For `kubectl proxy` and gateways without HTTP/2: a kept-alive socket for each request under way. */
export class Http1Channel implements Channel {
  readonly #agent = new Agent({ keepAlive: true });
  readonly #host: string;
  readonly #onClose: () => void;
  #requests = 0;
  hasRoom = true;

  constructor(host: string, dial: () => Promise<Socket>, onClose: () => void) {
    this.#host = host;
    this.#onClose = onClose;
    this.#agent.createConnection = (_options, done) => {
      dial().then((socket) => done?.(null, socket), done as (error: Error) => void);
      return undefined;
    };
  }

  send({ method, path, headers, body }: Outgoing, receiver: Receiver): () => void {
    const length = body === undefined ? {} : { 'content-length': Buffer.byteLength(body) };
    const outgoing = request({
      agent: this.#agent,
      method,
      path,
      headers: { host: this.#host, ...length, ...headers },
    });
    const fail = (error: Error) => receiver.onError(error, false);
    this.#requests++;
    outgoing.on('error', fail).on('response', (response) => {
      receiver.onResponse(response.statusCode ?? 0, response.headers);
      response.on('data', (chunk: Buffer) => receiver.onData(chunk));
      response.on('error', fail).on('end', () => receiver.onEnd());
    });
    outgoing.on('close', () => {
      if (--this.#requests === 0 && !this.hasRoom) this.destroy();
    });
    outgoing.end(body);
    return () => outgoing.destroy();
  }

  retire(): void {
    this.hasRoom = false;
    if (this.#requests === 0) this.destroy();
  }

  destroy(): void {
    this.#agent.destroy();
    this.#onClose();
  }
}
