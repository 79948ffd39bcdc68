import { setTimeout as sleep } from 'node:timers/promises';
import { isStatus } from '../../kube/errors.ts';
import { identityOf, type Kind, type KubeObject, type ObjectRef, type Resource } from '../../kube/objects.ts';
import type { Priority } from '../../kube/queue.ts';
import { cacheKey } from '../../kube/watch-cache.ts';
import { isNamespaceKind, type Backend } from '../authority.ts';
import { OWNER_LABEL } from '../marks.ts';
import type { GetOptions, ListOptions, ReadOptions } from '../reader.ts';
import type { Pooled } from './pool.ts';
import type { Source, SourceScope, Subscriber, Subscription } from './source.ts';
import type { Sources } from './sources.ts';

const CATCH_UP_MS = 2000;
const CATCH_UP_POLL_MS = 10;

/** What one run read. It keeps those caches alive, and calls `wake` when an answer would change. */
export class Reads implements Backend {
  /** A read failed, so no watch will say when it could succeed. */
  incomplete = false;
  /** The answers to reads that never wake, by identity. */
  pinned: Map<string, KubeObject | undefined> | undefined;
  readonly #sources: Sources;
  readonly #wake: ((priority: Priority) => void) | undefined;
  readonly #held = new Set<Pooled<Source>>();
  readonly #subscriptions: Subscription[] = [];
  #unwatched: { source: Source; ref: ObjectRef }[] | undefined;
  /** An unwatched object is read again after its reader changes: no event would make up for a stale answer. */
  readonly #freshAfter: number;
  #closed = false;

  constructor(
    sources: Sources,
    wake?: (priority: Priority) => void,
    { pinned, freshAfter = 0 }: { pinned?: Reads['pinned']; freshAfter?: number } = {},
  ) {
    this.#sources = sources;
    this.#wake = wake;
    this.pinned = pinned;
    this.#freshAfter = freshAfter;
  }

  resolve(kind: Kind): Promise<Resource> {
    return this.#sources.discovery.resolve(kind).catch((error: unknown) => this.#fail(error));
  }

  async get(resource: Resource, ref: ObjectRef, account: string | undefined, options: GetOptions) {
    if (options.live) return this.#getLive(resource, ref, account);
    const source = await this.#sourceForOne(resource, ref, account, options);
    const key = cacheKey(ref);
    this.#subscribe(options, (subscriber) => source.subscribeToObject(key, subscriber));
    if (options.notOlderThan && !(await reaches(source, Number(options.notOlderThan)))) {
      return this.#getLive(resource, ref, account);
    }
    if (options.wake !== 'never' || !this.#wake) return source.cache.get(key);
    const identity = identityOf(ref);
    this.pinned ??= new Map();
    if (!options.cache) (this.#unwatched ??= []).push({ source, ref });
    if (!this.pinned.has(identity)) {
      if (!options.cache) await source.listedSince(this.#freshAfter);
      await source.cache.ready().catch((error: unknown) => this.#fail(error));
      this.pinned.set(identity, source.cache.get(key));
    }
    return this.pinned.get(identity);
  }

  async list(resource: Resource, account: string | undefined, options: ListOptions<KubeObject>) {
    const wholeKind = options.cache === 'kind' || this.#sources.hasWholeKind(account, resource);
    const scope = { namespace: wholeKind ? undefined : options.namespace, labelSelector: options.within };
    const source = await this.#ready(account, resource, scope).catch((error: unknown) => this.#fail(error));
    this.#subscribe(options, (subscriber) => source.subscribeToList(options, subscriber));
    return source.list(options);
  }

  /** For a run that failed: what it read without watching may be the cause, so a change to that wakes it after all. */
  followUnwatched(): void {
    for (const { source, ref } of this.#unwatched?.splice(0) ?? []) {
      const key = cacheKey(ref);
      this.#subscribe({}, (subscriber) => source.subscribeToObject(key, subscriber));
      const [now, read] = [source.cache.get(key), this.pinned?.get(identityOf(ref))];
      const hasChanged = source.cache.synced && now?.metadata.resourceVersion !== read?.metadata.resourceVersion;
      if (hasChanged && !this.#closed) this.#wake?.('bulk');
    }
  }

  close(): void {
    this.#closed = true;
    for (const subscription of this.#subscriptions.splice(0)) subscription.end();
    this.#sources.pool.releaseAll(this.#held);
  }

  /** The widest cache that was asked for, or else the one object: the account may hold only a namespaced Role. */
  async #sourceForOne(resource: Resource, ref: ObjectRef, account: string | undefined, { cache, wake }: GetOptions) {
    const scopes: SourceScope[] = [{ namespace: ref.namespace, name: ref.name }];
    const atHand = wake !== 'never' && (isNamespaceKind(resource) || this.#sources.hasWholeKind(account, resource));
    if (cache === 'kind' || atHand) scopes.unshift({});
    else if (cache === 'rendered')
      scopes.unshift({ labelSelector: OWNER_LABEL }, { labelSelector: OWNER_LABEL, namespace: ref.namespace });
    for (;;) {
      try {
        return await this.#ready(account, resource, scopes.shift()!);
      } catch (error) {
        if (scopes.length === 0 || !isStatus(error, 403)) this.#fail(error);
      }
    }
  }

  async #ready(account: string | undefined, resource: Resource, scope: SourceScope): Promise<Source> {
    if (this.#closed) throw new Error('its owner is gone');
    const source = this.#sources.acquire(this.#held, account, resource, scope);
    await source.cache.ready();
    return source;
  }

  #getLive(resource: Resource, ref: ObjectRef, account: string | undefined): Promise<KubeObject | undefined> {
    return this.#sources
      .clientFor(account)
      .get(resource, ref)
      .catch((error: unknown) => this.#fail(error));
  }

  #subscribe({ wake }: ReadOptions, subscribe: (subscriber: Subscriber) => Subscription) {
    if (!this.#wake || wake === 'never' || this.#closed) return;
    this.#subscriptions.push(subscribe({ onChange: this.#wake, specOnly: wake === 'spec' }));
  }

  #fail(error: unknown): never {
    this.incomplete = true;
    throw error;
  }
}

async function reaches(source: Source, resourceVersion: number): Promise<boolean> {
  for (let waited = 0; source.newest < resourceVersion && waited < CATCH_UP_MS; waited += CATCH_UP_POLL_MS) {
    await sleep(CATCH_UP_POLL_MS);
  }
  return source.newest >= resourceVersion;
}
