// A worker keeps the items of long lists between renders, so that a change to one of 10,000 sends only that one.
// Items are known by identity, which is sound because nothing changes a cached object in place.
import { internAll } from '../../kube/intern.ts';
import { isRecord } from '../../kube/objects.ts';
import { withValues } from './json-pieces.ts';

const LONG_LIST = 200;
/** Deep enough for `.parameters.name` and `.Data.name`. */
const DEEPEST = 2;
const FORGOTTEN_AFTER_RENDERS = 8;
/** Neither thread ever holds the text of all items beside the items. */
const ITEMS_PER_SHIPMENT = 200;

interface Layout {
  /** With a null for each long list. */
  data: unknown;
  lists: { path: string[]; ids: number[] }[];
  forgotten: number[];
}

export interface Shipment {
  /** How many came before it. With 0 the worker starts afresh. */
  sequence: number;
  /** Items that the worker lacks. */
  added: [id: number, item: object][];
  /** In the last shipment of a render. */
  layout?: Layout;
}

const isLongList = (value: unknown): value is object[] =>
  Array.isArray(value) && value.length >= LONG_LIST && value.every(isRecord);

/** The main thread's half. Its shipments must reach the worker in order. */
export class ListSender {
  readonly #ids = new WeakMap<object, number>();
  readonly #lastUsed = new Map<number, number>();
  #nextId = 0;
  #renders = 0;
  #sequence = 0;

  split(data: unknown): Shipment[] {
    const render = this.#renders++;
    const lists: Layout['lists'] = [];
    const added: Shipment['added'] = [];
    const idOf = (item: object) => {
      let id = this.#ids.get(item);
      if (id === undefined) this.#ids.set(item, (id = this.#nextId++));
      if (!this.#lastUsed.has(id)) added.push([id, item]);
      this.#lastUsed.set(id, render);
      return id;
    };
    const withoutLists = (value: unknown, path: string[]): unknown => {
      if (path.length > 0 && isLongList(value)) {
        lists.push({ path, ids: value.map(idOf) });
        return null;
      }
      if (!isRecord(value) || value instanceof Uint8Array || path.length === DEEPEST) return value;
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withoutLists(item, [...path, key])]));
    };
    const layout: Layout = { data: withoutLists(data, []), lists, forgotten: this.#forgetUnused(render) };
    const count = Math.max(Math.ceil(added.length / ITEMS_PER_SHIPMENT), 1);
    return Array.from({ length: count }, (_, index) => ({
      sequence: this.#sequence++,
      added: added.slice(index * ITEMS_PER_SHIPMENT, (index + 1) * ITEMS_PER_SHIPMENT),
      layout: index === count - 1 ? layout : undefined,
    }));
  }

  #forgetUnused(render: number): number[] {
    const forgotten: number[] = [];
    this.#lastUsed.forEach((used, id) => render - used >= FORGOTTEN_AFTER_RENDERS && forgotten.push(id));
    for (const id of forgotten) this.#lastUsed.delete(id);
    return forgotten;
  }
}

/** The worker's half. */
export class ListReceiver {
  readonly #items = new Map<number, object>();
  #expected = 0;

  /** False if an earlier shipment was missed, as when this thread replaces one that ended. */
  receive({ sequence, added }: Shipment): boolean {
    if (sequence === 0) this.#items.clear();
    else if (sequence !== this.#expected) return false;
    this.#expected = sequence + 1;
    for (const [id, item] of added) this.#items.set(id, internAll(item));
    return true;
  }

  join({ data, lists, forgotten }: Layout): unknown {
    for (const id of forgotten) this.#items.delete(id);
    const placed = lists.map(({ path, ids }) => ({ path, value: ids.map((id) => this.#items.get(id)) }));
    return withValues(data, placed);
  }
}
