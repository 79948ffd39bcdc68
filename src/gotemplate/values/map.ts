import { FunctionError } from '../errors.ts';
import type { Budget } from '../runtime/budget.ts';
import { fromBuffer, isAscii, mayBeView, toBytes } from './bytes.ts';
import { DICT, type GoType } from './types.ts';
import { Float, intOf, Slice, type Value } from './value.ts';

/** The Go type that a whole number in plain JSON becomes. */
export type WholeNumbers = 'int64' | 'int' | 'float64';

type JsonObject = Readonly<Record<string, unknown>>;

interface Child {
  readonly key: string;
  readonly value: Value;
  readonly next: Child | undefined;
}

export interface Snapshot {
  readonly keys: readonly string[];
  readonly items: Slice;
}

/** Converting is not charged, so nested loops must not make it happen again and again. */
const MAX_FORGETTINGS = 3;
/** Past this many remembered children, a linear search loses to converting the whole object. */
const MAX_CHILDREN = 8;
/** Reading a field is charged as if it were free, so a string that is longer, or not ASCII, is converted once. */
const SHORT_STRING = 256;

/** As in JSON.stringify. */
const isAbsent = (raw: unknown) => raw === undefined || typeof raw === 'function';

/** Shared by empty maps until their first write, since most `dict` calls only supply a default. */
const NO_ENTRIES = new Map<string, Value>();

/**
 * A map with string keys. One made from plain JSON reads through to that object and converts only what is asked
 * for; the first write copies it, so the caller's data never changes.
 */
export class GoMap {
  readonly type: GoType;
  /** The last count of live memory that reached it. */
  counted: object | undefined;
  #entries: Map<string, Value> | undefined;
  #json: JsonObject | undefined;
  #numbers: WholeNumbers = 'int64';
  /** The maps and slices handed out, so that a write to one is seen by the next read. */
  #children: Child | undefined;
  /** Kept only while it reads through to JSON, which cannot change. */
  #snapshot: Snapshot | undefined;
  #forgettings = 0;
  #hasJsonKeys = false;
  #hasMovedKeys = false;

  /** `null` makes a nil map. */
  constructor(entries: Map<string, Value> | null = NO_ENTRIES, type: GoType = DICT) {
    this.type = type;
    this.#entries = entries ?? undefined;
  }

  static over(json: JsonObject, numbers: WholeNumbers): GoMap {
    const map = new GoMap(null);
    map.#json = json;
    map.#numbers = numbers;
    return map;
  }

  get isNil(): boolean {
    return this.#entries === undefined && this.#json === undefined;
  }

  get isEmpty(): boolean {
    if (this.#json === undefined) return !this.#entries?.size;
    // Asking for one key of a large object lists them all, so the answer is kept.
    if (this.#hasJsonKeys) return false;
    for (const key in this.#json) if ((this.#hasJsonKeys = !isAbsent(this.#json[key]))) break;
    return !this.#hasJsonKeys;
  }

  get size(): number {
    return this.entries().size;
  }

  /** Whether it only shows the caller's JSON, which is not the render's memory. Only decoders ask for float64. */
  get isBorrowed(): boolean {
    return this.#json !== undefined && this.#numbers !== 'float64';
  }

  /** Replaces each key and value with an equal one. Of the caller's JSON it visits only what may have been changed. */
  relocate(move: (item: Value) => Value): void {
    if (this.isBorrowed) {
      for (let child = this.#children; child; child = child.next)
        if (typeof child.value === 'object') move(child.value);
    } else if (!this.isEmpty) {
      const entries = this.entries() as Map<string, Value>;
      // A key can be replaced only by making the map again.
      const moved = this.#hasMovedKeys || ![...entries.keys()].some(mayBeView) ? entries : new Map<string, Value>();
      this.#hasMovedKeys = true;
      entries.forEach((value, key) => moved.set(move(key) as string, move(value)));
      this.#entries = moved;
    }
  }

  get(key: string): Value | undefined {
    if (this.#json === undefined) return this.#entries?.get(key);
    // A key outside ASCII is spelled differently as bytes, so a hit on one would be wrong too.
    return isAscii(key) ? this.getAscii(key) : this.entries().get(key);
  }

  /** `get` for a key known to be ASCII. */
  getAscii(key: string): Value | undefined {
    const json = this.#json;
    if (json === undefined) return this.#entries?.get(key);
    const raw = json[key];
    if (typeof raw === 'string') {
      return raw.length <= SHORT_STRING && isAscii(raw) ? raw : (this.#child(key) ?? this.#adopt(key, raw));
    }
    if (isAbsent(raw)) return undefined;
    if (typeof raw !== 'object' || raw === null) return fromPlain(raw, this.#numbers);
    if (key === '__proto__' && !Object.hasOwn(json, key)) return undefined;
    return this.#child(key) ?? this.#adopt(key, raw);
  }

  /** The value of one of `sortedKeys`, for a caller that will neither change nor keep it. */
  peek(key: string): Value {
    if (this.#json === undefined) return this.#entries?.get(key) as Value;
    return this.#convert(key, this.#json[key]);
  }

  has(key: string): boolean {
    return this.get(key) !== undefined;
  }

  set(key: string, value: Value): void {
    if (this.isNil) throw new FunctionError('assignment to entry in nil map');
    this.#hasMovedKeys = false;
    if (this.#entries === NO_ENTRIES) this.#entries = new Map();
    (this.entries() as Map<string, Value>).set(key, value);
  }

  delete(key: string): void {
    (this.entries() as Map<string, Value>).delete(key);
  }

  /** In no particular order. */
  entries(): ReadonlyMap<string, Value> {
    const json = this.#json;
    if (json === undefined) return this.#entries ?? NO_ENTRIES;
    const entries = new Map<string, Value>();
    for (const text in json) {
      const raw = json[text];
      if (isAbsent(raw)) continue;
      const key = toBytes(text);
      entries.set(key, this.#convert(key, raw));
    }
    this.#json = this.#children = this.#snapshot = undefined;
    return (this.#entries = entries);
  }

  /** The Go value of one of `sortedKeys`. */
  keyAt(key: string): Value {
    return key;
  }

  /** A new array, in byte order. */
  sortedKeys(budget?: Budget): string[] {
    return sortStrings(this.#plainKeys() ?? [...this.entries().keys()], budget);
  }

  /** The keys in order and their values, which later writes do not affect. */
  snapshot(budget: Budget): Snapshot {
    if (this.#snapshot) return this.#snapshot;
    const keys = this.sortedKeys(budget);
    // Any key outside ASCII has had the whole object converted by now.
    const snapshot = { keys, items: new Slice(keys.map((key) => this.getAscii(key) as Value)) };
    if (this.#json !== undefined) this.#snapshot = snapshot;
    return snapshot;
  }

  /** Lets go of what was converted of the JSON. Only for a render that writes to none of that. */
  forgetChildren(): void {
    if (this.#forgettings++ < MAX_FORGETTINGS) this.#children = this.#snapshot = undefined;
  }

  /** The keys of the JSON, if they can be used as they are. */
  #plainKeys(): string[] | undefined {
    const json = this.#json;
    if (json === undefined) return undefined;
    const keys = [];
    for (const key in json) {
      if (isAbsent(json[key]) || !isAscii(key)) return undefined;
      keys.push(key);
    }
    return keys;
  }

  #convert(key: string, raw: unknown): Value {
    return (typeof raw === 'object' ? this.#child(key) : undefined) ?? fromPlain(raw, this.#numbers);
  }

  #child(key: string): Value | undefined {
    for (let child = this.#children; child; child = child.next) if (child.key === key) return child.value;
    return undefined;
  }

  #adopt(key: string, raw: unknown): Value | undefined {
    let count = 0;
    for (let child = this.#children; child; child = child.next) count++;
    if (count === MAX_CHILDREN) return this.entries().get(key);
    const value = fromPlain(raw, this.#numbers);
    this.#children = { key, value, next: this.#children };
    return value;
  }
}

/** Sorts in place. Most maps are tiny, where an insertion sort beats the start-up cost of Array.sort. */
export function sortStrings(strings: string[], budget?: Budget): string[] {
  if (strings.length > 12) {
    const bytes = strings.reduce((sum, string) => sum + string.length, 0);
    budget?.step(Math.ceil((strings.length + bytes / 256) * Math.log2(strings.length)));
    return strings.sort();
  }
  for (let next = 1; next < strings.length; next++) {
    const moving = strings[next] as string;
    if (moving.length > SHORT_STRING) budget?.step(moving.length >> 5);
    let index = next;
    for (; index > 0 && (strings[index - 1] as string) > moving; index--) strings[index] = strings[index - 1] as string;
    strings[index] = moving;
  }
  return strings;
}

/** The Go value of plain JSON, which may hold bigints, and Uint8Arrays for strings that are not text. Maps are converted as they are read. */
export function fromPlain(json: unknown, numbers: WholeNumbers = 'int64'): Value {
  if (typeof json === 'string') return toBytes(json);
  if (typeof json === 'object' && json !== null) {
    if (Array.isArray(json)) return new Slice(json.map((item) => fromPlain(item, numbers)));
    return ArrayBuffer.isView(json) ? fromBuffer(json as Uint8Array) : GoMap.over(json as JsonObject, numbers);
  }
  if (typeof json === 'boolean') return json;
  if (typeof json === 'number' || typeof json === 'bigint') return fromNumber(json, numbers);
  return null;
}

function fromNumber(number: number | bigint, numbers: WholeNumbers): Value {
  if (numbers === 'float64' || (typeof number === 'number' && !Number.isInteger(number)))
    return new Float(Number(number));
  if (number >= 2 ** 63 || number < -(2 ** 63)) return new Float(Number(number));
  if (numbers === 'int' && Number.isSafeInteger(number)) return Number(number) || 0;
  return numbers === 'int' ? intOf(BigInt(number)) : BigInt(number);
}
