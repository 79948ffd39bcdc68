import { setImmediate as nextTurn } from 'node:timers/promises';
import { impersonated, type Credentials } from './credentials.ts';
import { isStatus, type RequestInfo } from './errors.ts';
import { stringifyJson } from './json.ts';
import { isRecord, type KubeObject, type ObjectMeta, type Resource } from './objects.ts';
import { pathOf, withQuery, type Query } from './paths.ts';
import { eventReader, malformed, parseResponse, type WatchEvent } from './responses.ts';
import { Transport, type Call, type ClientOptions } from './transport.ts';

export type { ClientOptions, WatchEvent };

export interface Target {
  namespace?: string;
  name: string;
}

export interface CallOptions {
  timeoutMs?: number;
  signal?: AbortSignal;
  /** Waits behind no other request, and leaves retrying a 429 to the caller. */
  urgent?: boolean;
}

export interface ReadOptions extends CallOptions {
  subresource?: string;
  metadataOnly?: boolean;
}

export interface WriteOptions extends ReadOptions {
  fieldManager?: string;
  dryRun?: boolean;
  /** Has the server refuse unknown and repeated fields, which costs it a second parse. */
  strict?: boolean;
}

export interface DeleteOptions extends CallOptions {
  uid?: string;
  resourceVersion?: string;
  /** `Background` unless given: left to the server, some kinds orphan their dependents. */
  propagation?: 'Background' | 'Foreground' | 'Orphan';
  dryRun?: boolean;
}

export interface ListOptions extends CallOptions {
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
  metadataOnly?: boolean;
  pageSize?: number;
}

export interface WatchOptions extends ListOptions {
  resourceVersion: string;
  /** When the server is to end the watch. */
  timeoutSeconds: number;
  onOpen?: () => void;
  onEvent: (event: WatchEvent) => void;
}

export interface RawRequest extends CallOptions {
  method?: string;
  path: string;
  query?: Query;
  body?: unknown;
  contentType?: string;
  accept?: string;
}

export interface ObjectList {
  items: KubeObject[];
  resourceVersion: string;
}

/** Reviews have no metadata, and `generateName` stands in for a name. */
type NewObject = { metadata?: Partial<ObjectMeta> & { generateName?: string }; [field: string]: unknown };
type Scope = { transport: Transport; user?: string; fenced: boolean };

const JSON_TYPE = 'application/json';
const METADATA = `${JSON_TYPE};as=PartialObjectMetadata;g=meta.k8s.io;v=v1,${JSON_TYPE}`;
const METADATA_LIST = `${JSON_TYPE};as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,${JSON_TYPE}`;
const METHODS = { get: 'GET', create: 'POST', update: 'PUT', patch: 'PATCH', delete: 'DELETE' };
/** Creating one of their objects asks a question and stores nothing. */
const REVIEW_GROUPS = new Set(['authorization.k8s.io', 'authentication.k8s.io']);
/** The API server gives up on a write after 34 s, and its answer says more than ours. */
const TIMEOUT_MS = 36_000;
const WATCH_GRACE_MS = 4000;
const PAGE_SIZE = 500;
const METADATA_PAGE_SIZE = 1000;

export class Client {
  /** The impersonated user, if any. */
  readonly user?: string;
  readonly #credentials: Credentials;
  readonly #scope: Scope;
  readonly #impersonation: Credentials['impersonation'];

  /** `scope` is for `as` and `unfenced`. */
  constructor(credentials: Credentials, options: ClientOptions = {}, scope?: Scope) {
    this.#credentials = credentials;
    this.#scope = scope ?? { transport: new Transport(credentials, options), fenced: true };
    this.user = this.#scope.user;
    this.#impersonation =
      this.user === undefined ? credentials.impersonation : { 'impersonate-user': impersonated(this.user) };
  }

  /** A client that impersonates `user` over the same connections. */
  as(user: string): Client {
    return new Client(this.#credentials, {}, { ...this.#scope, user: user ?? '' });
  }

  /** A client over the same connections that ignores `mayWrite`, for what every replica writes. */
  unfenced(): Client {
    return new Client(this.#credentials, {}, { ...this.#scope, fenced: false });
  }

  /** Undefined when the object is absent. A 404 for the kind itself is thrown, since it says nothing of the object. */
  async get(resource: Resource, target: Target, options: ReadOptions = {}): Promise<KubeObject | undefined> {
    try {
      return await this.#one('get', resource, target, options);
    } catch (error) {
      if (isStatus(error, 404) && error.details?.name) return undefined;
      throw error;
    }
  }

  /** Every match at one moment, no older than the call. */
  async list(resource: Resource, options: ListOptions = {}): Promise<ObjectList> {
    const list: ObjectList = { items: [], resourceVersion: '' };
    for await (const page of this.pages(resource, options)) {
      for (const item of page.items) list.items.push(item);
      list.resourceVersion = page.resourceVersion;
    }
    return list;
  }

  /** `list`, a page at a time. The pages are complete only if the iteration ends without throwing. */
  async *pages(resource: Resource, options: ListOptions = {}): AsyncGenerator<ObjectList> {
    const {
      labelSelector,
      fieldSelector,
      metadataOnly,
      pageSize = metadataOnly ? METADATA_PAGE_SIZE : PAGE_SIZE,
    } = options;
    const info = this.#describe('list', resource, options);
    const ask = (next?: string) => {
      const path = withQuery(pathOf(resource, info), { labelSelector, fieldSelector, limit: pageSize, continue: next });
      return this.#scope.transport.send(
        this.#call(info, 'GET', path, metadataOnly ? METADATA_LIST : JSON_TYPE, options),
      );
    };
    let coming: ReturnType<typeof ask> | undefined = ask();
    while (coming) {
      const page = parseResponse((await coming).text, info);
      if (!isRecord(page) || !isRecord(page.metadata) || !('items' in page)) throw malformed(info);
      const metadata = page.metadata as { resourceVersion?: string; continue?: string };
      const items = ((page.items ?? []) as KubeObject[]).map((item) => withKind(item, resource));
      coming = metadata.continue ? ask(metadata.continue) : undefined;
      // The server prepares the next page while the caller takes this one in. A request leaves when the turn ends.
      if (coming) await Promise.race([nextTurn(), coming]);
      yield { items, resourceVersion: metadata.resourceVersion ?? '' };
    }
  }

  /** Resolves when the server ends the watch, and throws if it has not done so soon after `timeoutSeconds`. */
  async watch(resource: Resource, options: WatchOptions): Promise<void> {
    const { labelSelector, fieldSelector, resourceVersion, timeoutSeconds, onOpen = () => {}, onEvent } = options;
    const info = this.#describe('watch', resource, options);
    const query = { watch: true, allowWatchBookmarks: true, resourceVersion, timeoutSeconds };
    const path = withQuery(pathOf(resource, info), { ...query, labelSelector, fieldSelector });
    const call = this.#call(info, 'GET', path, options.metadataOnly ? METADATA : JSON_TYPE, options);
    const onData = eventReader(info, (event) => {
      withKind(event.object, resource);
      onEvent(event);
    });
    call.timeoutMs = options.timeoutMs ?? timeoutSeconds * 1000 + WATCH_GRACE_MS;
    call.sink = { onOpen, onData };
    await this.#scope.transport.send(call);
  }

  /** A forced server-side apply. */
  apply(resource: Resource, object: KubeObject, options: WriteOptions & { fieldManager: string }): Promise<KubeObject> {
    const query = { ...writeQuery(options), force: true };
    return this.#one('patch', resource, object.metadata, options, object, query, 'application/apply-patch+yaml');
  }

  patch(
    resource: Resource,
    target: Target,
    type: 'merge' | 'json',
    body: unknown,
    options: WriteOptions = {},
  ): Promise<KubeObject> {
    return this.#one('patch', resource, target, options, body, writeQuery(options), `application/${type}-patch+json`);
  }

  create(resource: Resource, object: NewObject, options: WriteOptions = {}): Promise<KubeObject> {
    return this.#one('create', resource, object.metadata ?? {}, options, object, writeQuery(options));
  }

  update(resource: Resource, object: KubeObject, options: WriteOptions = {}): Promise<KubeObject> {
    return this.#one('update', resource, object.metadata, options, object, writeQuery(options));
  }

  /** Returns the object if it is now terminating, and undefined if it is gone. */
  async delete(resource: Resource, target: Target, options: DeleteOptions = {}): Promise<KubeObject | undefined> {
    const { uid, resourceVersion, propagation: propagationPolicy = 'Background', dryRun } = options;
    const body = { preconditions: { uid, resourceVersion }, propagationPolicy, dryRun: dryRun ? ['All'] : undefined };
    const answer = await this.#one('delete', resource, target, options, body);
    return answer.metadata.deletionTimestamp ? answer : undefined;
  }

  /** Any path. Returns parsed JSON, or the text of an answer of another type. */
  async request<Result = unknown>(request: RawRequest): Promise<Result> {
    const { method = 'GET', path, query, body, contentType = JSON_TYPE, accept = `${JSON_TYPE},*/*` } = request;
    const info = { verb: method.toLowerCase(), group: '', plural: '', user: this.user };
    const call = this.#call(info, method, withQuery(path, query), accept, request);
    const { headers, text } = await this.#scope.transport.send(withBody(call, body, contentType));
    return (headers['content-type']?.startsWith(JSON_TYPE) ? parseResponse(text, info) : text) as Result;
  }

  /** Ends every request and watch, of this client and of all that share its connections. */
  close(): void {
    this.#scope.transport.close();
  }

  async #one(
    verb: keyof typeof METHODS,
    resource: Resource,
    target: Partial<Target>,
    options: WriteOptions,
    body?: unknown,
    query?: Query,
    contentType = JSON_TYPE,
  ): Promise<KubeObject> {
    const { subresource, metadataOnly, dryRun } = options;
    const info = this.#describe(verb, resource, target, subresource);
    const path = withQuery(pathOf(resource, info), query);
    const call = this.#call(info, METHODS[verb], path, metadataOnly ? METADATA : JSON_TYPE, options);
    if (dryRun) call.fenced = false;
    const answer = parseResponse((await this.#scope.transport.send(withBody(call, body, contentType))).text, info);
    if (!isRecord(answer) || !isRecord(answer.metadata)) throw malformed(info);
    // Other subresources, such as scale and token, have kinds of their own.
    return !subresource || subresource === 'status' ? withKind(answer as KubeObject, resource) : (answer as KubeObject);
  }

  #describe(verb: string, resource: Resource, target: Partial<Target>, subresource?: string): RequestInfo {
    const { group, plural, namespaced } = resource;
    const namespace = namespaced ? target.namespace : undefined;
    return { verb, group, plural, subresource, namespace, name: target.name, user: this.user };
  }

  #call(info: RequestInfo, method: string, path: string, accept: string, options: CallOptions): Call {
    const { timeoutMs = TIMEOUT_MS, signal, urgent } = options;
    const fenced = this.#scope.fenced && method !== 'GET' && !REVIEW_GROUPS.has(info.group);
    return { info, method, path, headers: { accept, ...this.#impersonation }, fenced, timeoutMs, signal, urgent };
  }
}

function writeQuery({ fieldManager, dryRun, strict }: WriteOptions): Query {
  return { fieldManager, fieldValidation: strict ? 'Strict' : 'Ignore', dryRun: dryRun ? 'All' : undefined };
}

function withBody(call: Call, body: unknown, contentType: string): Call {
  if (body === undefined) return call;
  call.body = stringifyJson(body);
  call.headers['content-type'] = contentType;
  return call;
}

function withKind(object: KubeObject, { apiVersion, kind }: Resource): KubeObject {
  object.apiVersion = apiVersion;
  object.kind = kind;
  return object;
}
