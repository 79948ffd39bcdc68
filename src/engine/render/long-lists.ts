// A worker keeps the items of long lists between renders, so that a change to one of 10,000 sends only that one.
// Items are known by identity, which is sound because nothing changes a cached object in place.
import { internAll } from '../../kube/intern.ts';
import { isRecord } from '../../kube/objects.ts';
import { pack, type Packed, unpack, withValues } from './json-pieces.ts';

const LONG_LIST = 200;
/** Deep enough for `.parameters.name` and `.Data.name`. */
const DEEPEST = 2;
const FORGOTTEN_AFTER_RENDERS = 8;
/** Items go in batches, so that the worker never holds the text of them all beside the items. */
const BATCH_ITEMS = 50;

type Added = [id: number, item: object][];

export interface Shipment {
  /** With a null for each long list. */
  data: Packed;
  /** Batches of the items that the worker lacks. */
  added: Packed[];
  /** How many shipments came before it. With 0 the worker starts afresh. */
  sequence: number;
  lists: { path: string[]; ids: number[] }[];
  forgotten: number[];
}

const isLongList = (value: unknown): value is object[] =>
  Array.isArray(value) && value.length >= LONG_LIST && value.every(isRecord);

/** The main thread's half. Its shipments must reach the worker in order. */
export class ListSender {
  readonly #ids = new WeakMap<object, number>();
  readonly #lastUsed = new Map<number, number>();
  #nextId = 0;
  #sequence = 0;

  /** Yields wherever it may be paused. */
  *ship(data: unknown): Generator<void, Shipment> {
    const sequence = this.#sequence++;
    const lists: Shipment['lists'] = [];
    const added: Added = [];
    const idOf = (item: object) => {
      let id = this.#ids.get(item);
      if (id === undefined) this.#ids.set(item, (id = this.#nextId++));
      if (!this.#lastUsed.has(id)) added.push([id, item]);
      this.#lastUsed.set(id, sequence);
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
    const rest = yield* pack(withoutLists(data, []));
    const shipment: Shipment = { data: rest, added: [], sequence, lists, forgotten: [] };
    for (let start = 0; start < added.length; start += BATCH_ITEMS)
      shipment.added.push(yield* pack(added.slice(start, start + BATCH_ITEMS)));
    for (const [id, used] of this.#lastUsed) {
      if (sequence - used < FORGOTTEN_AFTER_RENDERS) continue;
      this.#lastUsed.delete(id);
      shipment.forgotten.push(id);
    }
    return shipment;
  }
}

/** The worker's half. */
export class ListReceiver {
  readonly #items = new Map<number, object>();
  #expected = 0;

  /** False if a shipment was missed, as when this thread replaces one that ended. */
  follows({ sequence }: Shipment): boolean {
    return sequence === 0 || sequence === this.#expected;
  }

  receive({ data, added, sequence, lists, forgotten }: Shipment): unknown {
    if (sequence === 0) this.#items.clear();
    this.#expected = sequence + 1;
    for (const id of forgotten) this.#items.delete(id);
    for (const batch of added) for (const [id, item] of unpack(batch) as Added) this.#items.set(id, internAll(item));
    const placed = lists.map(({ path, ids }) => ({ path, value: ids.map((id) => this.#items.get(id)) }));
    return withValues(unpack(data), placed);
  }
}
