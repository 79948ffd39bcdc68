import type { Client } from '../../kube/client.ts';
import { isStatus } from '../../kube/errors.ts';
import type { KubeObject, ObjectRef, Resource } from '../../kube/objects.ts';
import { cacheKey, WatchCache } from '../../kube/watch-cache.ts';
import type { Held, Summarise } from '../held.ts';
import { OWNER_LABEL } from '../marks.ts';
import { groupKindOf } from '../record.ts';
import { Pool, type Pooled } from './pool.ts';
import { SmallMap } from './small-map.ts';
import type { Sources } from './sources.ts';

export type OnHeldChange = (now: Held | undefined, before: Held | undefined) => void;

/** One owner's objects, by unit, then identity. */
type Units = SmallMap<string, SmallMap<string, Held>>;

export interface ShelfListeners {
  onChange: OnHeldChange;
  /** A shelf that had failed shows this owner's objects again. No event says so of those that did not change. */
  onRecovered: (ownerUid: string) => void;
}

/** The rendered objects of one kind that one account sees, in the cluster or in one place. Metadata only. */
export class Shelf {
  readonly cache: WatchCache<Held>;
  readonly client: Client;
  readonly resource: Resource;
  /** A namespace, or the name of a cluster-scoped object; undefined for the whole cluster. */
  readonly place: string | undefined;
  /** By owner's UID. */
  readonly #owners = new Map<string, Units>();
  #filled = false;
  #failed = false;

  constructor(
    client: Client,
    resource: Resource,
    place: string | undefined,
    hooks: ShelfListeners & { summarise: Summarise; onGone(): void },
  ) {
    this.client = client;
    this.resource = resource;
    this.place = place;
    this.cache = new WatchCache<Held>(client, resource, {
      ...(resource.namespaced ? { namespace: place } : { name: place }),
      labelSelector: OWNER_LABEL,
      metadataOnly: true,
      transform: hooks.summarise,
      onChange: (_key, now, before) => {
        this.#file(now, before);
        if (this.#filled) hooks.onChange(now, before);
      },
      onState: () => {
        if (isStatus(this.cache.error, 404)) hooks.onGone();
        if (this.#failed && this.cache.synced) for (const uid of this.#owners.keys()) hooks.onRecovered(uid);
        this.#failed = !this.cache.synced;
      },
    });
  }

  async ready(): Promise<this> {
    await this.cache.ready();
    this.#filled = true;
    return this;
  }

  get(ref: ObjectRef): Held | undefined {
    return this.cache.get(cacheKey(ref));
  }

  unitsOf(ownerUid: string): Units | undefined {
    return this.#owners.get(ownerUid);
  }

  /** Takes in the answer to our own write, so that the next pass does not act on the time before it. */
  wrote(object: KubeObject): void {
    this.cache.observe(object);
  }

  lost(held: Held): void {
    this.cache.observeDeletion(cacheKey(held), held.uid);
  }

  #file(now: Held | undefined, before: Held | undefined): void {
    const units = before?.marks && this.#owners.get(before.marks.uid);
    if (before?.marks && units) {
      const objects = units.get(before.marks.unit);
      if (objects?.delete(before.key) && objects.size === 0) units.delete(before.marks.unit);
      if (units.size === 0) this.#owners.delete(before.marks.uid);
    }
    if (now?.marks) {
      const { uid, unit } = now.marks;
      const owned: Units = this.#owners.get(uid) ?? new SmallMap();
      this.#owners.set(uid, owned.set(unit, (owned.get(unit) ?? new SmallMap<string, Held>()).set(now.key, now)));
    }
  }
}

export const placeOf = (resource: Resource, { namespace, name }: ObjectRef) =>
  resource.namespaced ? namespace! : name;

/** The watches on rendered objects. */
export class Inventory {
  readonly pool: Pool<Shelf>;
  readonly summarise: Summarise;
  readonly #sources: Sources;
  readonly #listeners: ShelfListeners;

  constructor(sources: Sources, summarise: Summarise, listeners: ShelfListeners) {
    this.#sources = sources;
    this.summarise = summarise;
    this.#listeners = listeners;
    this.pool = new Pool(({ cache }) => {
      cache.stop();
      sources.others.delete(cache);
    });
  }

  /** The shelf for the whole cluster, or undefined where the account may not list that. */
  async cluster(
    held: Set<Pooled<Shelf>>,
    account: string,
    resource: Resource,
    onRefused?: (error: Error) => void,
  ): Promise<Shelf | undefined> {
    try {
      return await this.#acquire(held, account, resource, undefined).value.ready();
    } catch (error) {
      if (!isStatus(error, 403)) throw error;
      onRefused?.(error);
      return undefined;
    }
  }

  async place(held: Set<Pooled<Shelf>>, account: string, resource: Resource, place: string): Promise<Shelf> {
    const entry = this.#acquire(held, account, resource, place);
    try {
      return await entry.value.ready();
    } catch (error) {
      // Thousands of refused watches must not each keep trying; their units do, with backoff.
      this.pool.release(entry, held, false);
      throw error;
    }
  }

  #acquire(held: Set<Pooled<Shelf>>, account: string, resource: Resource, place: string | undefined): Pooled<Shelf> {
    // Any version of a kind lists the same objects, for as long as it is served.
    const anyVersion = `${account} ${groupKindOf(resource)} ${place ?? ''}`;
    const known = this.pool.peek(anyVersion);
    const retired = known && known.resource.apiVersion !== resource.apiVersion && isStatus(known.cache.error, 404);
    return this.pool.acquire(retired ? `${anyVersion} ${resource.apiVersion}` : anyVersion, held, () => {
      const shelf = new Shelf(this.#sources.clientFor(account), resource, place, {
        summarise: this.summarise,
        ...this.#listeners,
        onGone: () => this.#sources.discovery.forget(resource),
      });
      this.#sources.others.add(shelf.cache);
      return shelf;
    });
  }
}
