import { UnknownKindError } from '../../kube/errors.ts';
import { identityOf, refOf, type Kind, type KubeObject, type ObjectRef, type Resource } from '../../kube/objects.ts';
import type { Backend } from '../authority.ts';
import { ByKind } from '../by-kind.ts';
import { timestamp } from '../conditions.ts';
import type { GetOptions, ListOptions } from '../reader.ts';
import { groupKindOf } from '../record.ts';
import type { Schema } from './conform.ts';
import { assumeResource, definitionsIn, type Definition } from './kinds.ts';
import type { LiveCluster } from './live-cluster.ts';
import { asStored, inventUid } from './server.ts';
import { Shelf, type Watcher } from './shelf.ts';

/** A request that the operator would make as `account`. */
export interface Access {
  account: string;
  verb: 'get' | 'list' | 'create' | 'patch' | 'delete';
  /** It is for an object that is rendered, not one that is read. */
  rendered?: boolean;
  resource: Resource;
  namespace?: string;
  name?: string;
}

/** Rejects with a Failure if the request would be refused. */
export type Permit = (access: Access, world: World, watcher?: Watcher) => Promise<void> | void;

/** Fixed, so that the same files always give the same output. */
const CREATED_IN_FILES = '2000-01-01T00:00:00Z';

/** A cluster in memory: what was put into it, over a live cluster if there is one. It writes nothing there. */
export class World {
  readonly cluster: LiveCluster | undefined;
  /** The kinds whose scope and plural are a guess. */
  readonly guessed = new Set<Resource>();
  readonly #permit: Permit | undefined;
  readonly #definitions = new ByKind<Definition>();
  readonly #defined: Definition[] = [];
  readonly #resources = new ByKind<Promise<Resource>>();
  readonly #shelves = new Map<string, Shelf>();
  readonly #shelvesByKind = new ByKind<Shelf>();
  readonly #loaded = new WeakSet<KubeObject[]>();
  readonly #createdAt: string;
  #created = 0;

  constructor(definitions: readonly Definition[], cluster?: LiveCluster, permit?: Permit) {
    this.cluster = cluster;
    this.#permit = permit;
    this.#createdAt = cluster ? timestamp() : CREATED_IN_FILES;
    this.define(definitions);
  }

  define(definitions: readonly Definition[]): void {
    for (const definition of definitions) {
      if (this.#definitions.has(definition.resource)) continue;
      this.#defined.push(this.#definitions.set(definition.resource, definition));
      this.#resources.delete(definition.resource);
    }
  }

  schemaOf(kind: Kind): Schema | undefined {
    return this.#definitions.get(kind)?.schema;
  }

  resolve(kind: Kind): Promise<Resource> {
    return this.#resources.get(kind) ?? this.#resources.set(kind, this.#discover(kind));
  }

  shelf(kind: Kind): Shelf {
    const known = this.#shelvesByKind.get(kind);
    if (known) return known;
    const shelf = this.#shelves.get(groupKindOf(kind)) ?? new Shelf();
    this.#shelves.set(groupKindOf(kind), shelf);
    return this.#shelvesByKind.set(kind, shelf);
  }

  async get(resource: Resource, ref: ObjectRef, options: GetOptions = {}, watcher?: Watcher) {
    const [shelf, key] = [this.shelf(resource), identityOf(ref)];
    if (this.cluster && !shelf.objects.has(key)) {
      const object = await this.cluster.get(resource, ref, options.cache);
      if (!shelf.objects.has(key)) shelf.set(key, object, 'quiet');
    }
    return shelf.get(key, watcher, options);
  }

  async list(resource: Resource, options: ListOptions<KubeObject> = {}, watcher?: Watcher): Promise<KubeObject[]> {
    const shelf = this.shelf(resource);
    const namespace = options.cache === 'kind' ? undefined : options.namespace;
    const live = await this.cluster?.list(resource, { namespace, labelSelector: options.within });
    if (live && !this.#loaded.has(live)) {
      this.#loaded.add(live);
      for (const object of live) {
        const key = identityOf(refOf(object));
        if (!shelf.objects.has(key)) shelf.set(key, object, 'quiet');
      }
    }
    return shelf.list(options, watcher);
  }

  /** Stores an object in place of `previous`, with what the API server would add. */
  put(key: string, object: KubeObject, previous: KubeObject | undefined, foresaw?: Watcher): KubeObject {
    const stored = asStored(object, previous, () => ({
      uid: object.metadata.uid ?? inventUid(++this.#created),
      creationTimestamp: object.metadata.creationTimestamp ?? this.#createdAt,
    }));
    this.define(definitionsIn(stored));
    this.shelf(stored).set(key, stored, 'spec', foresaw);
    return stored;
  }

  permit(access: Access, watcher?: Watcher): Promise<void> | void {
    return this.#permit?.(access, this, watcher);
  }

  /** Reads that wake `watcher` when their answer changes. */
  backendFor(watcher: Watcher | undefined): Backend {
    return {
      resolve: (kind) => this.resolve(kind),
      get: async (resource, ref, account, options) => {
        if (account && this.#permit) await this.permit({ ...ref, account, verb: 'get', resource }, watcher);
        return this.get(resource, ref, options, watcher);
      },
      list: async (resource, account, options) => {
        if (account && this.#permit)
          await this.permit({ account, verb: 'list', resource, namespace: options.namespace }, watcher);
        return this.list(resource, options, watcher);
      },
    };
  }

  async #discover(kind: Kind): Promise<Resource> {
    const defined = this.#definitions.get(kind)?.resource;
    if (this.cluster) {
      return this.cluster.discovery.resolve(kind).catch((error: unknown) => {
        if (!defined || !(error instanceof UnknownKindError)) throw error;
        this.cluster!.notInstalled.add(defined);
        return defined;
      });
    }
    if (defined) return defined;
    const { resource, guessed } = assumeResource(kind, this.#defined);
    if (guessed) this.guessed.add(resource);
    return resource;
  }
}
