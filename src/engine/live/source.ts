import { isDeepStrictEqual } from 'node:util';
import type { Client } from '../../kube/client.ts';
import { intern } from '../../kube/intern.ts';
import type { KubeObject, Resource } from '../../kube/objects.ts';
import type { Priority } from '../../kube/queue.ts';
import { cacheKey, WatchCache } from '../../kube/watch-cache.ts';
import { compareByName, listFilter } from '../listing.ts';
import type { Index, ListOptions } from '../reader.ts';
import { SmallMap } from './small-map.ts';

export interface SourceScope {
  namespace?: string;
  name?: string;
  labelSelector?: string;
}

export interface Subscriber {
  onChange: (priority: Priority) => void;
  specOnly: boolean;
}

export type Listener = (now: KubeObject | undefined, before: KubeObject | undefined) => void;

/** One change that wakes more than this many is bulk work. */
const FRESH_WAKES = 8;
const EVERYTHING = '';
const byNamespace: Index<KubeObject> = ({ metadata }) => [metadata.namespace ?? ''];
const byKey: Index<KubeObject> = ({ metadata }) => [cacheKey(metadata)];

/** Sets of values by key, with no empty set kept. */
class Groups<Value extends object> {
  readonly #sets = new Map<string, SmallMap<Value, true>>();

  get(key: string): Iterable<Value> {
    return this.#sets.get(key)?.keys() ?? [];
  }

  add(key: string, value: Value): void {
    this.#sets.set(key, (this.#sets.get(key) ?? new SmallMap<Value, true>()).set(value, true));
  }

  delete(key: string, value: Value): void {
    const set = this.#sets.get(key);
    if (set?.delete(value) && set.size === 0) this.#sets.delete(key);
  }
}

/** A parent has one for each child, so it is one small object and no closure. */
export class Subscription {
  readonly onChange: Subscriber['onChange'];
  readonly specOnly: boolean;
  readonly matches: ((object: KubeObject) => boolean) | undefined;
  readonly #groups: Groups<Subscription>;
  readonly #value: string;

  constructor(groups: Groups<Subscription>, value: string, subscriber: Subscriber, matches?: Subscription['matches']) {
    this.onChange = subscriber.onChange;
    this.specOnly = subscriber.specOnly;
    this.matches = matches;
    this.#groups = groups;
    this.#value = intern(value);
    groups.add(this.#value, this);
  }

  end(): void {
    this.#groups.delete(this.#value, this);
  }
}

/** A watch cache of whole objects, indexed so that a read and a wake-up cost only what they match. */
export class Source {
  readonly cache: WatchCache<KubeObject>;
  readonly listeners = new Set<Listener>();
  /** The highest resourceVersion seen. */
  newest = 0;
  readonly #indexes = new Map<Index<KubeObject>, Groups<KubeObject>>();
  readonly #labelIndexes = new Map<string, Index<KubeObject>>();
  readonly #subscribers = new Map<Index<KubeObject> | undefined, Groups<Subscription>>();
  #listing = { at: performance.now(), done: Promise.resolve() };
  #sorted: KubeObject[] | undefined;
  #snapshot: readonly KubeObject[] | undefined;

  constructor(
    client: Client,
    resource: Resource,
    scope: SourceScope,
    hooks: { keep(object: KubeObject): KubeObject; onState(): void },
  ) {
    this.cache = new WatchCache<KubeObject>(client, resource, {
      ...scope,
      transform: (object) => hooks.keep(object),
      onChange: (_key, now, before) => this.#changed(now, before),
      onState: () => hooks.onState(),
    });
  }

  /** Resolves once the cache has been listed at or after that time. All who ask share one list. */
  listedSince(time: number): Promise<void> {
    if (this.#listing.at < time) this.#listing = { at: performance.now(), done: this.cache.refresh().catch(() => {}) };
    return this.#listing.done;
  }

  subscribeToObject(key: string, subscriber: Subscriber): Subscription {
    return new Subscription(this.#subscribersBy(byKey), key, subscriber);
  }

  subscribeToList(options: ListOptions<KubeObject>, subscriber: Subscriber): Subscription {
    const index = this.#narrowest(options);
    return new Subscription(
      this.#subscribersBy(index?.by),
      index?.value ?? EVERYTHING,
      subscriber,
      listFilter(options),
    );
  }

  list(options: ListOptions<KubeObject>): readonly KubeObject[] {
    const index = this.#narrowest(options);
    const matches = listFilter(options);
    if (index) return [...this.#index(index.by).get(index.value)].filter(matches).sort(compareByName);
    this.#sorted ??= [...this.cache.values()].sort(compareByName);
    this.#snapshot ??= this.#sorted.slice();
    return options.selector ? this.#snapshot.filter(matches) : this.#snapshot;
  }

  #narrowest({ index, selector, namespace }: ListOptions<KubeObject>): ListOptions<KubeObject>['index'] {
    if (index) return index;
    if (namespace) return { by: byNamespace, value: namespace };
    const [label, value] = Object.entries(selector?.matchLabels ?? {})[0] ?? [];
    if (label === undefined || value === undefined) return undefined;
    const by = this.#labelIndexes.get(label) ?? (({ metadata }) => [metadata.labels?.[label] ?? []].flat());
    this.#labelIndexes.set(label, by);
    return { by, value };
  }

  #index(by: Index<KubeObject>): Groups<KubeObject> {
    let index = this.#indexes.get(by);
    if (!index) {
      this.#indexes.set(by, (index = new Groups()));
      for (const object of this.cache.values()) for (const value of by(object)) index.add(value, object);
    }
    return index;
  }

  #subscribersBy(by: Index<KubeObject> | undefined): Groups<Subscription> {
    const groups = this.#subscribers.get(by) ?? new Groups();
    this.#subscribers.set(by, groups);
    return groups;
  }

  #changed(now: KubeObject | undefined, before: KubeObject | undefined): void {
    this.newest = Math.max(this.newest, Number(now?.metadata.resourceVersion ?? 0));
    for (const [by, index] of this.#indexes) {
      if (before) for (const value of by(before)) index.delete(value, before);
      if (now) for (const value of by(now)) index.add(value, now);
    }
    this.#snapshot = undefined;
    if (this.#sorted) replaceInOrder(this.#sorted, now, before);
    for (const listener of this.listeners) listener(now, before);
    if (this.#subscribers.size > 0) this.#wake(now, before);
  }

  #wake(now: KubeObject | undefined, before: KubeObject | undefined): void {
    const versions = [now, before].filter((object) => object !== undefined);
    const statusOnly = now && before && onlyStatusDiffers(now, before);
    const woken = new Set<Subscription>();
    for (const [by, groups] of this.#subscribers) {
      for (const value of by ? new Set(versions.flatMap(by)) : [EVERYTHING]) {
        for (const subscriber of groups.get(value)) {
          if (statusOnly && subscriber.specOnly) continue;
          if (versions.some((object) => subscriber.matches?.(object) ?? true)) woken.add(subscriber);
        }
      }
    }
    for (const subscriber of woken) subscriber.onChange(woken.size > FRESH_WAKES ? 'bulk' : 'fresh');
  }
}

function replaceInOrder(sorted: KubeObject[], now: KubeObject | undefined, before: KubeObject | undefined): void {
  const object = (now ?? before)!;
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (compareByName(sorted[middle]!, object) < 0) low = middle + 1;
    else high = middle;
  }
  const present = low < sorted.length && compareByName(sorted[low]!, object) === 0;
  sorted.splice(low, present ? 1 : 0, ...(now ? [now] : []));
}

function onlyStatusDiffers(now: KubeObject, before: KubeObject): boolean {
  const rest = (object: KubeObject) => ({
    ...object,
    status: null,
    metadata: { ...object.metadata, resourceVersion: null },
  });
  return now.metadata.generation === before.metadata.generation && isDeepStrictEqual(rest(now), rest(before));
}
