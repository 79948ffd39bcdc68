import { toError } from './errors.ts';
import { intern } from './intern.ts';
import type { KubeObject } from './objects.ts';

interface Entry<Value> {
  value: Value;
  version: string;
  uid?: string;
}

/** A removal that we know of before the watch does. It hides one uid, and every version up to one. */
interface Tombstone {
  uid?: string;
  version: string;
  createdAt: number;
}

/** A list on its way in. Nothing of it shows until it is committed. */
export interface Listing {
  add(object: KubeObject): void;
  /** `version` is empty when the server gave none. */
  commit(version: string): void;
}

export type ChangeHandler<Value> = (key: string, now: Value | undefined, before: Value | undefined) => void;

/** Far longer than a watch can lag without being restarted. */
const TOMBSTONE_LIFETIME_MS = 120_000;

export function cacheKey({ namespace, name }: { namespace?: string; name: string }): string {
  return `${namespace ?? ''}/${name}`;
}

/** Whether `version` is known to be no later than `other`. Versions that are not numbers can only be equal. */
function isAtMost(version: string, other: string): boolean {
  if (version === other) return version !== '';
  const isLower = version.length === other.length ? version < other : version.length < other.length;
  return isLower && /^\d+$/.test(version) && /^\d+$/.test(other);
}

/** Merges three sources that race with each other (lists, watch events, our own writes) so that none goes back in time. */
export class WatchStore<Value> {
  /** The resourceVersion up to which every change has been seen. */
  position = '';
  #entries = new Map<string, Entry<Value>>();
  readonly #tombstones = new Map<string, Tombstone>();
  /** Keys that we wrote since the list under way began. */
  #writtenDuringList?: Set<string>;
  readonly #transform: (object: KubeObject) => Value;
  readonly #onChange: ChangeHandler<Value>;

  constructor(transform: (object: KubeObject) => Value, onChange: ChangeHandler<Value>) {
    this.#transform = transform;
    this.#onChange = onChange;
  }

  get size(): number {
    return this.#entries.size;
  }

  get(key: string): Value | undefined {
    return this.#entries.get(key)?.value;
  }

  *values(): IterableIterator<Value> {
    for (const { value } of this.#entries.values()) yield value;
  }

  watched(object: KubeObject): void {
    this.#put(cacheKey(object.metadata), object);
  }

  watchedDeletion({ metadata }: KubeObject): void {
    const key = cacheKey(metadata);
    const { uid, resourceVersion = '' } = metadata;
    if (this.#tombstones.get(key)?.uid === uid) this.#tombstones.delete(key);
    const entry = this.#entries.get(key);
    if (entry?.version === resourceVersion || !isAtMost(resourceVersion, entry?.version ?? '')) this.#remove(key);
  }

  /** `isSelected` is false when the write took the object out of what this store holds. */
  written(object: KubeObject, isSelected: boolean): void {
    const key = cacheKey(object.metadata);
    const version = object.metadata.resourceVersion ?? '';
    if (!version || isAtMost(version, this.position)) return;
    this.#writtenDuringList?.add(key);
    if (isSelected) return this.#put(key, object);
    if (this.#isOutdated(key, version, object.metadata.uid)) return;
    this.#tombstones.set(key, { version, createdAt: performance.now() });
    this.#remove(key);
  }

  writtenDeletion(key: string, uid: string): void {
    const entry = this.#entries.get(key);
    const isHeld = entry?.uid === uid;
    const version = (isHeld ? entry.version : this.#tombstones.get(key)?.version) ?? '';
    this.#writtenDuringList?.add(key);
    this.#tombstones.set(key, { uid, version, createdAt: performance.now() });
    if (isHeld) this.#remove(key);
  }

  /** A list is newer than every write that was answered before it began, so only later writes can outrank it. */
  beginList(): Listing {
    const listed = new Map<string, Entry<Value>>();
    const written = (this.#writtenDuringList = new Set<string>());
    return {
      add: (object) => {
        const key = intern(cacheKey(object.metadata));
        const held = this.#entries.get(key);
        const { uid, resourceVersion } = object.metadata;
        listed.set(key, held && held.version === resourceVersion && held.uid === uid ? held : this.#entryOf(object));
      },
      commit: (version) => {
        this.#writtenDuringList = undefined;
        for (const key of this.#tombstones.keys()) if (!written.has(key)) this.#tombstones.delete(key);
        for (const key of written) {
          const held = this.#entries.get(key);
          const fromList = listed.get(key);
          if (held && !isAtMost(held.version, version)) listed.set(key, held);
          else if (fromList && this.#isBuried(key, fromList.version, fromList.uid)) listed.delete(key);
        }
        if (version) this.position = version;
        this.#replace(listed);
      },
    };
  }

  /** Drops the tombstones whose event came before them. */
  sweep(): void {
    const oldest = performance.now() - TOMBSTONE_LIFETIME_MS;
    for (const [key, { createdAt }] of this.#tombstones) if (createdAt < oldest) this.#tombstones.delete(key);
  }

  #replace(entries: Map<string, Entry<Value>>): void {
    const previous = this.#entries;
    const changes: Parameters<ChangeHandler<Value>>[] = [];
    for (const [key, { value }] of previous) if (!entries.has(key)) changes.push([key, undefined, value]);
    for (const [key, entry] of entries) {
      const before = previous.get(key);
      if (before && before.version === entry.version && before.uid === entry.uid && entry.version)
        entries.set(key, before);
      else changes.push([key, entry.value, before?.value]);
    }
    this.#entries = entries;
    // No later list would find these differences again, so one handler's failure must not hide the others.
    let failure: Error | undefined;
    for (const change of changes) {
      try {
        this.#onChange(...change);
      } catch (error) {
        failure ??= toError(error);
      }
    }
    if (failure) throw failure;
  }

  #put(key: string, object: KubeObject): void {
    if (this.#isOutdated(key, object.metadata.resourceVersion ?? '', object.metadata.uid)) return;
    const before = this.#entries.get(key);
    const entry = this.#entryOf(object);
    this.#entries.set(before ? key : intern(key), entry);
    this.#onChange(key, entry.value, before?.value);
  }

  #remove(key: string): void {
    const before = this.#entries.get(key);
    if (!before) return;
    this.#entries.delete(key);
    this.#onChange(key, undefined, before.value);
  }

  #isOutdated(key: string, version: string, uid?: string): boolean {
    const entry = this.#entries.get(key);
    return (entry !== undefined && isAtMost(version, entry.version)) || this.#isBuried(key, version, uid);
  }

  #isBuried(key: string, version: string, uid?: string): boolean {
    const tombstone = this.#tombstones.get(key);
    return (
      tombstone !== undefined && ((uid !== undefined && tombstone.uid === uid) || isAtMost(version, tombstone.version))
    );
  }

  #entryOf(object: KubeObject): Entry<Value> {
    const { resourceVersion: version = '', uid } = object.metadata;
    return { version, uid, value: this.#transform(object) };
  }
}
