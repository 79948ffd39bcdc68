// The floor of every scenario: one HTTP/2 connection, with no cache, discovery, retry or rendering.
import { once } from 'node:events';
import { connect, constants } from 'node:http2';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import pLimit from 'p-limit';

const IN_FLIGHT = 64;
export const asMetadata = (kind) => ({ accept: `application/json;as=${kind};g=meta.k8s.io;v=v1` });

export const inParallel = (items, action) => pLimit(IN_FLIGHT).map(items, action);

const pluralOf = (kind) => `${kind.toLowerCase().replace(/y$/, 'ie')}s`;

export function collectionPath({ apiVersion, kind, metadata, plural = pluralOf(kind) }, query = {}) {
  const root = apiVersion.includes('/') ? '/apis' : '/api';
  const scope = metadata?.namespace ? `/namespaces/${metadata.namespace}` : '';
  const search = String(new URLSearchParams(query));
  return `${root}/${apiVersion}${scope}/${plural}${search && `?${search}`}`;
}

const objectPath = (object) => `${collectionPath(object)}/${object.metadata.name}`;

export class BareClient {
  #connect;
  #session;
  #authorization;

  constructor(url, ca, token) {
    // Each open request reports the session's error itself.
    this.#connect = () => connect(url, { ca, maxSessionMemory: 256 }).on('error', () => {});
    this.#session = this.#connect();
    this.#authorization = `Bearer ${token}`;
  }

  get = (object) => this.#json('GET', objectPath(object));
  create = (object) => this.#write('POST', collectionPath(object), 'application/json', object);
  patch = (object, changes) => this.#write('PATCH', objectPath(object), 'application/merge-patch+json', changes);
  delete = (object) => this.#send('DELETE', objectPath(object));
  applyAll = (objects) => inParallel(objects, (object) => this.apply(object));
  deleteAll = (objects) => inParallel(objects, this.delete);

  /** Has the API server collect its garbage now. */
  collectGarbage = () => this.#send('GET', '/debug/pprof/heap?gc=1');

  close() {
    this.#connect = () => {
      throw new Error('the client has been closed');
    };
    this.#session.destroy();
  }

  /** An object with a status is applied to that subresource. */
  apply(object) {
    const path = `${objectPath(object)}${object.status ? '/status' : ''}?fieldManager=bench&force=true`;
    return this.#write('PATCH', path, 'application/apply-patch+yaml', object);
  }

  /** Metadata only, unless `whole`. */
  async list(kind, { whole = false, ...query } = {}) {
    const { items } = await this.#json(
      'GET',
      collectionPath(kind, query),
      !whole && asMetadata('PartialObjectMetadataList'),
    );
    return (items ?? []).map((item) => ({ ...item, ...kind, metadata: item.metadata }));
  }

  /** Resolves once the watch is open, with the events from then on. They end when `signal` aborts. */
  async watch(kind, { whole = false, ...query }, signal) {
    const listed = await this.#json('GET', collectionPath(kind, { limit: 1 }), asMetadata('PartialObjectMetadataList'));
    let { resourceVersion } = listed.metadata;
    let stream;
    const open = async () => {
      const path = collectionPath(kind, { ...query, watch: true, resourceVersion });
      stream = this.#open('GET', path, !whole && asMetadata('PartialObjectMetadata')).end();
      await once(stream, 'response');
    };
    await open();
    signal.addEventListener('abort', () => stream.close(constants.NGHTTP2_CANCEL));

    return (async function* () {
      // The API server ends a watch that falls behind a burst.
      while (!signal.aborted) {
        for await (const line of createInterface({ input: stream, signal })) {
          if (signal.aborted) return;
          const event = JSON.parse(line);
          if (!event.object?.metadata.uid) throw new Error(`the watch on ${kind.kind} failed: ${line}`);
          ({ resourceVersion } = event.object.metadata);
          yield event;
        }
        if (!signal.aborted) await open();
      }
    })();
  }

  #open(method, path, headers) {
    // The API server closes a connection that has been idle for 90 s.
    if (this.#session.closed || this.#session.destroyed) this.#session = this.#connect();
    return this.#session.request({ ':method': method, ':path': path, authorization: this.#authorization, ...headers });
  }

  async #send(method, path, headers, body) {
    const stream = this.#open(method, path, headers).end(body);
    const [[response], answer] = await Promise.all([once(stream, 'response'), text(stream)]);
    const status = response[':status'];
    if (status >= 300) throw Object.assign(new Error(`${method} ${path}: ${answer}`), { status });
    return answer;
  }

  #write(method, path, type, body) {
    return this.#send(
      method,
      path,
      { 'content-type': type, ...asMetadata('PartialObjectMetadata') },
      JSON.stringify(body),
    );
  }

  async #json(method, path, headers) {
    return JSON.parse(await this.#send(method, path, headers));
  }
}
