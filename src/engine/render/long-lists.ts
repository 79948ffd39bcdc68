// A worker keeps the items of long lists between renders, so that a change to one of 10,000 sends only that one.
// Items are known by identity, which is sound because nothing changes a cached object in place.
import { isRecord } from '../../kube/objects.ts';
import { withValues } from './json-pieces.ts';

const LONG_LIST = 200;
/** Deep enough for `.parameters.name` and `.Data.name`. */
const DEEPEST = 2;
const FORGOTTEN_AFTER_RENDERS = 8;

/** What goes as JSON: the data with a null for each long list, and the items that the worker lacks. */
export interface Contents {
  data: unknown;
  added: [id: number, item: object][];
}

export interface Layout {
  /** How many layouts came before it. With 0 the worker starts afresh. */
  sequence: number;
  lists: { path: string[]; ids: number[] }[];
  forgotten: number[];
}

const isLongList = (value: unknown): value is object[] =>
  Array.isArray(value) && value.length >= LONG_LIST && value.every(isRecord);

/** The main thread's half. Its layouts must reach the worker in order. */
export class ListSender {
  readonly #ids = new WeakMap<object, number>();
  readonly #lastUsed = new Map<number, number>();
  #nextId = 0;
  #sequence = 0;

  split(data: unknown): { contents: Contents; layout: Layout } {
    const layout: Layout = { sequence: this.#sequence++, lists: [], forgotten: [] };
    const added: Contents['added'] = [];
    const idOf = (item: object) => {
      let id = this.#ids.get(item);
      if (id === undefined) this.#ids.set(item, (id = this.#nextId++));
      if (!this.#lastUsed.has(id)) added.push([id, item]);
      this.#lastUsed.set(id, layout.sequence);
      return id;
    };
    const withoutLists = (value: unknown, path: string[]): unknown => {
      if (path.length > 0 && isLongList(value)) {
        layout.lists.push({ path, ids: value.map(idOf) });
        return null;
      }
      if (!isRecord(value) || value instanceof Uint8Array || path.length === DEEPEST) return value;
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withoutLists(item, [...path, key])]));
    };
    const contents = { data: withoutLists(data, []), added };
    for (const [id, used] of this.#lastUsed) {
      if (layout.sequence - used < FORGOTTEN_AFTER_RENDERS) continue;
      this.#lastUsed.delete(id);
      layout.forgotten.push(id);
    }
    return { contents, layout };
  }
}

/** The worker's half. */
export class ListReceiver {
  readonly #items = new Map<number, object>();
  #expected = 0;

  /** False if a layout was missed, as when this thread replaces one that ended. */
  follows({ sequence }: Layout): boolean {
    return sequence === 0 || sequence === this.#expected;
  }

  join({ data, added }: Contents, { sequence, lists, forgotten }: Layout): unknown {
    if (sequence === 0) this.#items.clear();
    this.#expected = sequence + 1;
    for (const id of forgotten) this.#items.delete(id);
    for (const [id, item] of added) this.#items.set(id, item);
    const placed = lists.map(({ path, ids }) => ({ path, value: ids.map((id) => this.#items.get(id)) }));
    return withValues(data, placed);
  }
}
