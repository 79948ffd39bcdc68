import type { KubeObject } from '../../kube/objects.ts';
import { compileSelector, parseSelector } from '../../kube/selectors.ts';
import { compareByName, listFilter } from '../listing.ts';
import type { Index, ListOptions, ReadOptions } from '../reader.ts';

/** Something that has read, and must run again when the answer changes. */
export interface Watcher {
  wake(): void;
}

interface Watch {
  watcher: Watcher;
  specOnly: boolean;
  matches?: (object: KubeObject) => boolean;
}

interface Filing {
  objects: Map<string, Map<string, KubeObject>>;
  watches: Map<string, Watch[]>;
}

const byNamespace: Index<KubeObject> = ({ metadata }) => [metadata.namespace ?? ''];
const everything: Index<KubeObject> = () => [''];

/** The objects of one kind, and who has read them. A watch fires once: its watcher reads again when it runs. */
export class Shelf {
  readonly #objects = new Map<string, KubeObject | undefined>();
  readonly #filings = new Map<Index<KubeObject>, Filing>();
  readonly #watches = new Map<string, Watch[]>();
  readonly #putOff: (() => void)[] = [];

  /** By identity. Undefined for an object that is known to be absent. */
  get objects(): ReadonlyMap<string, KubeObject | undefined> {
    if (this.#putOff.length > 0) for (const write of this.#putOff.splice(0)) write();
    return this.#objects;
  }

  /** Most kinds are never read, so a write that can wake nobody waits until the objects are asked for. */
  whenNeeded(write: () => void): void {
    if (this.#watches.size + this.#filings.size > 0) write();
    else this.#putOff.push(write);
  }

  /**
   * A `quiet` change wakes nobody: the object was there all along, and has only now been loaded.
   * A watcher that `foresaw` the change goes on watching, and is not woken.
   */
  set(key: string, object: KubeObject | undefined, change: 'spec' | 'status' | 'quiet', foresaw?: Watcher): void {
    const before = this.objects.get(key);
    this.#objects.set(key, object);
    if (change !== 'quiet') fire(this.#watches, key, change, foresaw);
    for (const [by, { objects, watches }] of this.#filings) {
      for (const version of [before, object]) {
        for (const value of version ? by(version) : []) {
          if (version === object) file(objects, value, key, object!);
          else objects.get(value)?.delete(key);
          if (change !== 'quiet') fire(watches, value, change, foresaw, version);
        }
      }
    }
  }

  get(key: string, watcher: Watcher | undefined, { wake }: ReadOptions): KubeObject | undefined {
    const object = this.objects.get(key);
    if (watcher && wake !== 'never') add(this.#watches, key, { watcher, specOnly: wake === 'spec' });
    return object;
  }

  list(options: ListOptions<KubeObject>, watcher: Watcher | undefined): KubeObject[] {
    const { index, namespace, selector, within, wake } = options;
    const { by, value } = index ?? { by: namespace ? byNamespace : everything, value: namespace ?? '' };
    // Whatever is filed or fired under the value is in the index already.
    const matches = namespace || selector || within ? filterFor(options) : undefined;
    const { objects, watches } = this.#filing(by);
    if (watcher && wake !== 'never') add(watches, value, { watcher, specOnly: wake === 'spec', matches });
    const filed = [...(objects.get(value)?.values() ?? [])];
    return (matches ? filed.filter(matches) : filed).sort(compareByName);
  }

  #filing(by: Index<KubeObject>): Filing {
    let filing = this.#filings.get(by);
    if (filing) return filing;
    filing = { objects: new Map(), watches: new Map() };
    for (const [key, object] of this.objects) {
      for (const value of object ? by(object) : []) file(filing.objects, value, key, object!);
    }
    this.#filings.set(by, filing);
    return filing;
  }
}

function filterFor({ namespace, selector, within }: ListOptions<KubeObject>): (object: KubeObject) => boolean {
  const fits = listFilter({ namespace, selector });
  const isWithin = within ? compileSelector(parseSelector(within)) : undefined;
  return (object) => fits(object) && (isWithin?.(object.metadata.labels) ?? true);
}

function file(objects: Filing['objects'], value: string, key: string, object: KubeObject): void {
  objects.set(value, (objects.get(value) ?? new Map<string, KubeObject>()).set(key, object));
}

export function add<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

function fire(
  watches: Map<string, Watch[]>,
  key: string,
  change: 'spec' | 'status',
  foresaw?: Watcher,
  object?: KubeObject,
): void {
  const waiting = watches.get(key);
  if (!waiting) return;
  if (change === 'status' && waiting.every(({ specOnly }) => specOnly)) return;
  watches.delete(key);
  for (const watch of waiting) {
    const isUnmoved = watch.watcher === foresaw || (watch.specOnly && change === 'status');
    if (isUnmoved || (object && watch.matches?.(object) === false)) add(watches, key, watch);
    else watch.watcher.wake();
  }
}
