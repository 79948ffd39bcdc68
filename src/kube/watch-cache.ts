import type { Client, ListOptions, WatchEvent } from './client.ts';
import { isStatus, toError } from './errors.ts';
import type { KubeObject, Resource } from './objects.ts';
import { pause } from './pause.ts';
import { compileSelector, parseSelector } from './selectors.ts';
import { cacheKey, WatchStore, type ChangeHandler } from './watch-store.ts';

export { cacheKey };

export interface WatchCacheOptions<Value> {
  namespace?: string;
  /** Holds this one object, which RBAC can grant by `resourceNames`. */
  name?: string;
  labelSelector?: string;
  metadataOnly?: boolean;
  transform: (object: KubeObject) => Value;
  /** Called once the cache shows the change. During the first list, `synced` is still false. */
  onChange?: ChangeHandler<Value>;
  /** Called when `synced`, `error` or `mode` changes. */
  onState?: () => void;
  pollMs?: number;
  pageSize?: number;
  /** The least time for which one watch is asked. One that outstays it is stalled, and is replaced. */
  watchSeconds?: number;
}

interface Waiter {
  resolve: () => void;
  reject: (error: Error) => void;
}

const POLL_MS = 5000;
const WATCH_SECONDS = 18;
const FIRST_BACKOFF_MS = 100;
const MAX_BACKOFF_MS = 5000;
/** A watch that ends sooner than this, with nothing to show, has failed. */
const SHORTEST_WATCH_MS = 1000;

/** A live copy of one collection, from construction until `stop`. */
export class WatchCache<Value = KubeObject> {
  readonly #client: Client;
  readonly #resource: Resource;
  readonly #options: WatchCacheOptions<Value>;
  readonly #selection: ListOptions;
  readonly #matchesLabels: (labels?: Record<string, string>) => boolean;
  readonly #store: WatchStore<Value>;
  #synced = false;
  #error?: Error;
  #mode: 'watch' | 'poll' = 'watch';
  #lastContact = 0;
  #failures = 0;
  #stopped = false;
  /** Ends the watch or the pause under way. */
  #interrupt = new AbortController();
  readonly #stopping = new AbortController();
  #awaitingNextList: Waiter[] = [];
  #awaitingThisList: Waiter[] = [];

  constructor(client: Client, resource: Resource, options: WatchCacheOptions<Value>) {
    const { name, labelSelector, metadataOnly, pageSize, transform, onChange } = options;
    const namespace = resource.namespaced ? options.namespace : undefined;
    const fieldSelector = name === undefined ? undefined : `metadata.name=${name.replace(/[\\,=]/g, '\\$&')}`;
    this.#client = client;
    this.#resource = resource;
    this.#options = options;
    this.#selection = { namespace, labelSelector, fieldSelector, metadataOnly, pageSize };
    this.#matchesLabels = compileSelector(parseSelector(labelSelector ?? ''));
    this.#store = new WatchStore(transform, (key, now, before) => {
      if (!this.#stopped) onChange?.(key, now, before);
    });
    void this.#run();
  }

  /** A full list is in, and the cache has not failed since. A failed cache keeps its entries. */
  get synced(): boolean {
    return this.#synced;
  }

  get error(): Error | undefined {
    return this.#error;
  }

  get mode(): 'watch' | 'poll' {
    return this.#mode;
  }

  /** When the server last sent data or ended a watch in good order, in milliseconds since the epoch; at first 0. */
  get lastContact(): number {
    return this.#lastContact;
  }

  get size(): number {
    return this.#store.size;
  }

  get(key: string): Value | undefined {
    return this.#store.get(key);
  }

  values(): IterableIterator<Value> {
    return this.#store.values();
  }

  /** Rejects while the cache is failed. It keeps trying by itself. */
  ready(): Promise<void> {
    if (this.#error) return Promise.reject(this.#error);
    if (this.#synced) return Promise.resolve();
    return new Promise((resolve, reject) => this.#awaitingThisList.push({ resolve, reject }));
  }

  /** Settles with a list that starts after the call. */
  refresh(): Promise<void> {
    if (this.#stopped) return this.ready();
    this.#interrupt.abort();
    return new Promise((resolve, reject) => this.#awaitingNextList.push({ resolve, reject }));
  }

  /** Takes in the answer to a write of ours, ahead of the watch. Never a dry run's. */
  observe(object: KubeObject): void {
    const { apiVersion, kind, metadata } = object;
    const { namespace = metadata.namespace, metadataOnly } = this.#selection;
    if (metadata.namespace !== namespace || metadata.name !== (this.#options.name ?? metadata.name)) return;
    this.#store.written(metadataOnly ? { apiVersion, kind, metadata } : object, this.#matchesLabels(metadata.labels));
  }

  /** Takes in that an object is gone. One that is only terminating goes to `observe`. */
  observeDeletion(key: string, uid: string): void {
    this.#store.writtenDeletion(key, uid);
  }

  stop(): void {
    this.#stopped = true;
    this.#synced = false;
    const error = (this.#error = new Error(`the cache of ${this.#resource.plural} was stopped`));
    this.#stopping.abort();
    this.#interrupt.abort();
    for (const { reject } of [...this.#awaitingThisList.splice(0), ...this.#awaitingNextList.splice(0)]) reject(error);
  }

  async #run(): Promise<void> {
    while (!this.#stopped) {
      this.#interrupt = new AbortController();
      this.#awaitingThisList.push(...this.#awaitingNextList.splice(0));
      let mayWatch: boolean;
      try {
        mayWatch = await this.#load();
      } catch (thrown) {
        this.#settle(toError(thrown), this.#mode);
        await this.#backOff();
        continue;
      }
      this.#settle(undefined, mayWatch ? this.#mode : 'poll');
      await (mayWatch ? this.#follow() : this.#awaitNextPoll());
    }
  }

  /** Says whether it could list, without which there is no version to watch from. */
  async #load(): Promise<boolean> {
    const { name } = this.#options;
    const { namespace, metadataOnly } = this.#selection;
    const { signal } = this.#stopping;
    try {
      const listing = this.#store.beginList();
      let version = '';
      for await (const page of this.#client.pages(this.#resource, { ...this.#selection, signal })) {
        for (const item of page.items) listing.add(item);
        version = page.resourceVersion;
      }
      listing.commit(version);
      return true;
    } catch (error) {
      if (!isStatus(error, 403) || name === undefined || (this.#resource.namespaced && !namespace)) throw error;
    }
    const listing = this.#store.beginList();
    const object = await this.#client.get(this.#resource, { namespace, name }, { metadataOnly, signal });
    if (object && this.#matchesLabels(object.metadata.labels)) listing.add(object);
    listing.commit(object?.metadata.resourceVersion ?? '');
    return false;
  }

  /** Watches, again and again. Returns when it is time for a list, which alone decides whether the cache has failed. */
  async #follow(): Promise<void> {
    const { signal } = this.#interrupt;
    let mayResume = true;
    for (let isFirst = true; !signal.aborted; isFirst = false) {
      const { position } = this.#store;
      const started = performance.now();
      const error = await this.#watch(signal).then(() => undefined, toError);
      if (signal.aborted) return;
      // 405 is a kind that cannot be watched at all.
      if (isStatus(error, 403, 405)) return isFirst ? this.#awaitNextPoll() : undefined;

      const lasted = performance.now() - started >= SHORTEST_WATCH_MS;
      if (this.#store.position !== position || (lasted && !error)) {
        this.#failures = 0;
        mayResume = true;
        if (!error) continue;
      }
      await this.#backOff();
      if (!mayResume || (error && !isStatus(error, 0, 429, 500, 502, 503))) return;
      mayResume = false;
    }
  }

  async #watch(signal: AbortSignal): Promise<void> {
    const { watchSeconds = WATCH_SECONDS } = this.#options;
    this.#store.sweep();
    await this.#client.watch(this.#resource, {
      ...this.#selection,
      resourceVersion: this.#store.position,
      timeoutSeconds: Math.round(watchSeconds * (1 + Math.random() / 3)),
      signal,
      onOpen: () => this.#setState(undefined, 'watch'),
      onEvent: (event) => this.#take(event),
    });
    this.#lastContact = Date.now();
  }

  #take({ type, object }: WatchEvent): void {
    const { resourceVersion = this.#store.position } = object.metadata;
    if (type === 'DELETED') this.#store.watchedDeletion(object);
    else if (type !== 'BOOKMARK') this.#store.watched(object);
    this.#store.position = resourceVersion;
    this.#lastContact = Date.now();
  }

  #settle(error: Error | undefined, mode: 'watch' | 'poll'): void {
    if (!error) this.#lastContact = Date.now();
    const waiters = this.#awaitingThisList.splice(0);
    this.#setState(error, mode);
    for (const { resolve, reject } of waiters) {
      if (error) reject(error);
      else resolve();
    }
  }

  #setState(error: Error | undefined, mode: 'watch' | 'poll'): void {
    if (this.#stopped) return;
    const changed = this.#synced !== !error || this.#error?.message !== error?.message || this.#mode !== mode;
    this.#synced = !error;
    this.#error = error;
    this.#mode = mode;
    if (changed) this.#options.onState?.();
  }

  #awaitNextPoll(): Promise<void> {
    this.#failures = 0;
    this.#setState(undefined, 'poll');
    return this.#pause(this.#options.pollMs ?? POLL_MS);
  }

  #backOff(): Promise<void> {
    return this.#pause(Math.min(FIRST_BACKOFF_MS * 2 ** this.#failures++, MAX_BACKOFF_MS));
  }

  /** A little short at random, so that caches that began together drift apart. */
  async #pause(milliseconds: number): Promise<void> {
    await pause(milliseconds * (1 - Math.random() / 5), this.#interrupt.signal);
  }
}
