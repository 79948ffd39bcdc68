import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { STATUS_CODES, type IncomingMessage } from 'node:http';
import http2, { type Http2ServerRequest, type Http2ServerResponse, type ServerHttp2Session } from 'node:http2';
import https from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ControlPlane } from '../../src/sandbox/control-plane.ts';

export interface ProxiedRequest {
  /** As RBAC names it. */
  verb: string;
  path: string;
  query: URLSearchParams;
  group: string;
  /** Empty for discovery and other paths that are no resource. */
  plural: string;
  namespace?: string;
  name?: string;
  subresource?: string;
  /** The impersonated user. */
  user?: string;
  token?: string;
}

export type Fault =
  /** Answers with a Status, without asking the API server. */
  | { type: 'status'; code: number; retryAfter?: number }
  /** Resets the stream as never processed. */
  | { type: 'refuse' }
  /** Neither forwards nor answers. */
  | { type: 'hang' }
  /** The API server acts, and its answer is dropped. */
  | { type: 'lose-response' }
  /** Ends the answer cleanly, halfway through its first chunk. */
  | { type: 'truncate' }
  /** A watch delivers nothing more and never ends, even once the fault is removed. Pings are still answered. */
  | { type: 'stall' }
  /** Each piece of the answer arrives late. */
  | { type: 'lag'; ms: number }
  /** A list's page is cut to this many items, as a server may do. */
  | { type: 'short-page'; size: number }
  /** A watch ends with a 410 event. */
  | { type: 'gone' }
  /** The group answers 503, and the catalog shows it as stale or leaves it out. */
  | { type: 'broken-group'; group: string; catalog: 'stale' | 'missing' };

export interface Injection {
  /** How many requests it has struck. */
  hits: number;
  remove(): void;
}

type Matcher = (request: ProxiedRequest) => boolean;
type Rule = Injection & { fault: Fault; when: Matcher; times: number };
type Exchange = { request: ProxiedRequest; response: Http2ServerResponse; fault?: Fault; rule?: Rule };

export const isWatch: Matcher = ({ verb }) => verb === 'watch';
export const isWrite: Matcher = ({ verb }) => !['get', 'list', 'watch'].includes(verb);
export const isLaterPage: Matcher = ({ query }) => query.has('continue');

const HOP_HEADERS = /^(:|host$|connection$|keep-alive$|transfer-encoding$|content-length$)/;

export async function startFaultProxy(plane: ControlPlane, options: { http1Only?: boolean } = {}) {
  const proxy = new FaultProxy(plane, options.http1Only);
  await proxy.listen();
  return proxy;
}

/** A TLS proxy on loopback in front of a real API server, with whose certificate it serves. */
export class FaultProxy {
  url = '';
  /** Every request so far, in order. */
  readonly requests: ProxiedRequest[] = [];
  connectionsOpened = 0;
  /** Hears what each forwarded write carried. */
  onBody?: (request: ProxiedRequest, body: string) => void;
  readonly #upstream: string;
  readonly #agent: https.Agent;
  readonly #server: http2.Http2SecureServer | https.Server;
  readonly #rules = new Set<Rule>();
  readonly #watches = new Set<Exchange>();
  readonly #sockets = new Set<Socket>();
  readonly #sessions = new Set<ServerHttp2Session>();

  constructor(plane: ControlPlane, http1Only = false) {
    const identity = { cert: readFileSync(plane.certificateFile), key: readFileSync(plane.keyFile) };
    this.#upstream = plane.url;
    this.#agent = new https.Agent({ ca: identity.cert, keepAlive: true });
    this.#server = http1Only
      ? https.createServer(identity)
      : http2.createSecureServer({ ...identity, allowHTTP1: true, settings: { maxConcurrentStreams: 100 } });
    this.#server.on('connection', (socket: Socket) => {
      this.connectionsOpened++;
      this.#sockets.add(socket.on('close', () => this.#sockets.delete(socket)));
    });
    this.#server.on('session', (session: ServerHttp2Session) => {
      this.#sessions.add(session.on('close', () => this.#sessions.delete(session)));
    });
    this.#server.on('request', (incoming: Http2ServerRequest, response: Http2ServerResponse) => {
      this.#serve(incoming, response).catch(() => reset(response));
    });
  }

  get openWatches(): number {
    return this.#watches.size;
  }

  get stalledWatches(): number {
    return [...this.#watches].filter(({ fault }) => fault?.type === 'stall').length;
  }

  async listen() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.url = `https://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  /** The first fault that matches a request strikes it. `stall`, `lag` and `gone` also strike watches already open. */
  inject(fault: Fault, { when = () => true, times = Infinity }: { when?: Matcher; times?: number } = {}): Injection {
    const rule: Rule = { fault, when, times, hits: 0, remove: () => this.#rules.delete(rule) };
    this.#rules.add(rule);
    if (!['stall', 'lag', 'gone'].includes(fault.type)) return rule;
    for (const watch of this.#watches) {
      if (watch.fault?.type === 'stall' || !strikes(rule, watch.request)) continue;
      Object.assign(watch, { fault, rule });
      if (fault.type === 'gone') endAsGone(watch.response);
    }
    return rule;
  }

  expireToken(token: string): Injection {
    return this.inject({ type: 'status', code: 401 }, { when: (request) => request.token === token });
  }

  /** Removes every fault. */
  heal() {
    this.#rules.clear();
  }

  dropConnections() {
    for (const socket of this.#sockets) socket.destroy();
  }

  /** What an API server does as it shuts down: requests under way finish, and new ones must go elsewhere. */
  goAway() {
    for (const session of this.#sessions) session.close();
  }

  async close() {
    this.dropConnections();
    this.#agent.destroy();
    await new Promise((resolve) => this.#server.close(resolve));
  }

  async #serve(incoming: Http2ServerRequest, response: Http2ServerResponse) {
    const request = describe(incoming);
    this.requests.push(request);
    const rule = [...this.#rules].find((candidate) => strikes(candidate, request));
    const fault = rule?.fault;
    const exchange: Exchange = { request, response, fault, rule };
    if (fault?.type === 'status') return answerStatus(response, fault.code, fault.retryAfter);
    if (fault?.type === 'broken-group' && request.path !== '/apis') return answerStatus(response, 503);
    if (fault?.type === 'refuse') return reset(response, http2.constants.NGHTTP2_REFUSED_STREAM);
    if (fault?.type === 'gone') return endAsGone(response);
    if (fault?.type === 'hang') return;

    const headers = withoutHopHeaders(incoming.headers);
    if (fault?.type === 'broken-group') delete headers['accept-encoding'];
    if (fault?.type === 'short-page') request.query.set('limit', String(fault.size));
    const outgoing = https.request(this.#upstream, {
      method: incoming.method,
      path: fault?.type === 'short-page' ? `${request.path}?${request.query}` : incoming.url,
      headers: { ...headers, ...(incoming.method !== 'GET' && { 'transfer-encoding': 'chunked' }) },
      agent: this.#agent,
    });
    if (isWatch(request)) this.#watches.add(exchange);
    response.on('close', () => {
      if (this.#watches.delete(exchange)) outgoing.destroy();
    });
    incoming.pipe(outgoing.on('error', () => reset(response)));
    if (this.onBody && isWrite(request)) {
      const chunks: Buffer[] = [];
      incoming.on('data', (chunk: Buffer) => chunks.push(chunk));
      incoming.on('end', () => this.onBody?.(request, Buffer.concat(chunks).toString()));
    }
    const [answer] = (await once(outgoing, 'response')) as [IncomingMessage];
    if (fault?.type === 'lose-response') return void answer.resume().on('end', () => reset(response));

    response.writeHead(answer.statusCode!, withoutHopHeaders(answer.headers));
    if (!response.stream) (response as unknown as { flushHeaders(): void }).flushHeaders();
    if (fault?.type === 'broken-group') response.end(JSON.stringify(breakCatalog(await json(answer), fault)));
    else await this.#relay(answer, exchange);
  }

  async #relay(answer: IncomingMessage, exchange: Exchange) {
    const { response } = exchange;
    let delivered = Promise.resolve();
    const deliver = (send: () => void) => {
      const { fault, rule } = exchange;
      if (fault?.type === 'stall' || fault?.type === 'gone') return;
      const lag = fault?.type === 'lag' && this.#rules.has(rule!) ? sleep(fault.ms) : undefined;
      delivered = Promise.all([delivered, lag])
        .then(() => void (response.writableEnded || send()))
        .catch(() => reset(response));
    };
    for await (const chunk of answer) {
      if (exchange.fault?.type === 'truncate') return void response.end(chunk.subarray(0, chunk.length >> 1));
      deliver(() => response.write(chunk));
    }
    deliver(() => response.end());
  }
}

function strikes(rule: Rule, request: ProxiedRequest): boolean {
  const { fault } = rule;
  if ((fault.type === 'stall' || fault.type === 'gone') && !isWatch(request)) return false;
  if (fault.type === 'short-page' && request.verb !== 'list') return false;
  if (fault.type === 'broken-group' && request.group !== fault.group && request.path !== '/apis') return false;
  if (rule.hits >= rule.times || !rule.when(request)) return false;
  rule.hits++;
  return true;
}

function describe({ method, url, headers }: Http2ServerRequest): ProxiedRequest {
  const { pathname: path, searchParams: query } = new URL(url, 'https://localhost');
  const [root, ...rest] = path.slice(1).split('/').map(decodeURIComponent);
  const group = root === 'apis' ? (rest.shift() ?? '') : '';
  const parts = root === 'api' || root === 'apis' ? rest.slice(1) : [];
  const isInNamespace = parts[0] === 'namespaces' && parts.length > 2 && !['status', 'finalize'].includes(parts[2]);
  const [plural = '', name, subresource] = isInNamespace ? parts.slice(2) : parts;
  const read = query.has('watch') ? 'watch' : plural && !name ? 'list' : 'get';
  return {
    verb: { GET: read, POST: 'create', PUT: 'update' }[method] ?? method.toLowerCase(),
    ...{ path, query, group, plural, name, subresource },
    namespace: isInNamespace ? parts[1] : undefined,
    user: headers['impersonate-user'] as string | undefined,
    token: headers.authorization?.replace('Bearer ', ''),
  };
}

function withoutHopHeaders(headers: IncomingMessage['headers']) {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_HEADERS.test(name)));
}

function statusOf(code: number) {
  const reason = STATUS_CODES[code]?.replaceAll(' ', '');
  return { apiVersion: 'v1', kind: 'Status', status: 'Failure', code, reason, message: `injected fault: ${code}` };
}

function answerStatus(response: Http2ServerResponse, code: number, retryAfter?: number) {
  const headers = {
    'content-type': 'application/json',
    ...(retryAfter !== undefined && { 'retry-after': retryAfter }),
  };
  response.writeHead(code, headers).end(JSON.stringify(statusOf(code)));
}

function endAsGone(response: Http2ServerResponse) {
  if (!response.writableEnded) response.end(`${JSON.stringify({ type: 'ERROR', object: statusOf(410) })}\n`);
}

function reset(response: Http2ServerResponse, code = http2.constants.NGHTTP2_INTERNAL_ERROR) {
  if (response.writableEnded) return;
  if (!response.stream) response.destroy();
  else if (response.headersSent) response.stream.destroy(new Error('injected fault'));
  else response.stream.close(code);
}

function breakCatalog(document: unknown, { group, catalog }: Extract<Fault, { type: 'broken-group' }>) {
  const list = document as { items?: { metadata: { name: string }; versions: { version: string }[] }[] };
  const items = list.items?.flatMap((item) => {
    if (item.metadata.name !== group) return [item];
    const versions = item.versions.map(({ version }) => ({ version, freshness: 'Stale' }));
    return catalog === 'stale' ? [{ ...item, versions }] : [];
  });
  return { ...list, items };
}
