import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';

export interface Outgoing {
  method: string;
  path: string;
  headers: OutgoingHttpHeaders;
  body?: string;
}

export interface Receiver {
  onResponse(status: number, headers: IncomingHttpHeaders): void;
  onData(chunk: Buffer): void;
  onEnd(): void;
  /** `unprocessed` means that the server is known not to have acted on the request. */
  onError(error: Error, unprocessed: boolean): void;
}

/** One way to the API server that carries several requests at once. */
export interface Channel {
  readonly hasRoom: boolean;
  /** Returns a function that abandons the request. */
  send(outgoing: Outgoing, receiver: Receiver): () => void;
  /** Lets the requests under way finish, and takes no more. */
  retire(): void;
  destroy(): void;
}
