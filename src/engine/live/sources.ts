import type { Client } from '../../kube/client.ts';
import type { Discovery } from '../../kube/discovery.ts';
import { isStatus } from '../../kube/errors.ts';
import { internAll } from '../../kube/intern.ts';
import type { KubeObject, Resource } from '../../kube/objects.ts';
import { cacheKey, type WatchCache } from '../../kube/watch-cache.ts';
import { createReader } from '../authority.ts';
import type { Held } from '../held.ts';
import type { SourceStats } from '../observer.ts';
import type { Reader } from '../reader.ts';
import { kindText } from '../record.ts';
import { Pool, type Pooled } from './pool.ts';
import { Reads } from './reads.ts';
import { Source, type SourceScope } from './source.ts';

/** Every watch cache of the process, shared among all who read the same thing as the same account. */
export class Sources {
  readonly discovery: Discovery;
  readonly pool = new Pool<Source>((source) => {
    source.cache.stop();
    for (const siblings of this.#wholeKinds.values()) siblings.delete(source);
  });
  /** Caches kept elsewhere, which count in `stats`. */
  readonly others = new Set<WatchCache<Held>>();
  readonly #client: Client;
  readonly #clients = new Map<string, Client>();
  readonly #wholeKinds = new Map<string, Set<Source>>();

  constructor(client: Client, discovery: Discovery) {
    this.#client = client;
    this.discovery = discovery;
  }

  clientFor(account: string | undefined): Client {
    if (account === undefined) return this.#client;
    const client = this.#clients.get(account) ?? this.#client.as(account);
    this.#clients.set(account, client);
    return client;
  }

  /** The cache of a whole kind, if someone already keeps a working one. */
  hasWholeKind(account: string | undefined, resource: Resource): boolean {
    const cache = this.pool.peek(sourceKey(account, resource, {}))?.cache;
    return cache !== undefined && cache.synced && !cache.error;
  }

  acquire(held: Set<Pooled<Source>>, account: string | undefined, resource: Resource, scope: SourceScope): Source {
    return this.pool.acquire(sourceKey(account, resource, scope), held, () => this.#open(account, resource, scope))
      .value;
  }

  /** Reads as the process's own account, and keeps what it has read cached until it is closed. */
  reader(): Reader & { close(): void } {
    const reads = new Reads(this);
    return { ...createReader(reads, {}), close: () => reads.close() };
  }

  /** Lists everything again. A cache that cannot be listed is left failed, so its readers get the error. */
  async refresh(): Promise<void> {
    await Promise.allSettled(this.pool.values().map(({ cache }) => cache.refresh()));
  }

  stats(): SourceStats {
    const caches = [...this.pool.values().map(({ cache }) => cache), ...this.others];
    const polls = caches.filter(({ mode }) => mode === 'poll').length;
    const filled = caches.filter(({ synced }) => synced);
    return {
      watches: caches.length - polls,
      polls,
      failing: caches.filter(({ error }) => error).length,
      objects: caches.reduce((sum, { size }) => sum + size, 0),
      stalenessSeconds: filled.reduce((most, { lastContact }) => Math.max(most, Date.now() - lastContact), 0) / 1000,
    };
  }

  stop(): void {
    this.pool.stop();
  }

  #open(account: string | undefined, resource: Resource, scope: SourceScope): Source {
    const siblings = this.#wholeKinds.get(kindText(resource)) ?? new Set<Source>();
    this.#wholeKinds.set(kindText(resource), siblings);
    const source: Source = new Source(this.clientFor(account), resource, scope, {
      keep: (object) => sameElsewhere(siblings, object) ?? internAll(withoutManagedFields(object)),
      onState: () => {
        if (isStatus(source.cache.error, 404)) this.discovery.forget(resource);
      },
    });
    if (!scope.name && !scope.namespace) siblings.add(source);
    return source;
  }
}

function sourceKey(account: string | undefined, resource: Resource, { namespace, name, labelSelector }: SourceScope) {
  return `${account ?? ''} ${kindText(resource)} ${namespace ?? ''}/${name ?? ''} ${labelSelector ?? ''}`;
}

/** Each account fills its own cache, but one copy of an object in memory serves them all. */
function sameElsewhere(siblings: Set<Source>, { metadata }: KubeObject): KubeObject | undefined {
  const key = cacheKey(metadata);
  for (const { cache } of siblings) {
    const twin = cache.get(key);
    if (twin && twin.metadata.resourceVersion === metadata.resourceVersion && twin.metadata.uid === metadata.uid)
      return twin;
  }
  return undefined;
}

function withoutManagedFields(object: KubeObject): KubeObject {
  // A copy, because deleting a property makes V8 store the rest as a larger, slower dictionary.
  const { managedFields, ...metadata } = object.metadata;
  return managedFields ? { ...object, metadata } : object;
}
