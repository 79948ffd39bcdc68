// Lays out Go values as go-yaml does. What differs between its users is a Dialect. Input and output are bytes.
import type { Budget } from '../runtime/budget.ts';
import { ByteBuilder, isAscii, runeCount, toBuffer, toBytes, toText } from '../values/bytes.ts';
import { GoMap } from '../values/map.ts';
import { Slice, type Value } from '../values/value.ts';
import type { Version } from './cursor.ts';
import { formatString, formatWord, LINE_BREAK, type Placement, readsAsOtherType } from './emit-string.ts';
import { compareKeys, compareTypedKeys } from './key-order.ts';

/** A scalar that is written as it stands. */
export class Verbatim {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** A mapping whose entries keep their order. */
export class Fields {
  readonly entries: ReadonlyMap<string, Value>;

  constructor(entries: ReadonlyMap<string, Value>) {
    this.entries = entries;
  }
}

export type Emittable = string | Verbatim | Fields | GoMap | Slice;

export interface Dialect {
  /** go-yaml 2 folds lines at 80 columns and does not indent a list under a key; 3 does the opposite. */
  readonly version: Version;
  readonly indent: number;
  /** What stands for a value that is not a string, a bool, nil or an int. */
  describe(value: object): Emittable | Value;
  /** Sees each string that is not one short ASCII word, and may say how to write it as a key. */
  prepareString?(bytes: string, isKey: boolean): Verbatim | undefined;
}

type Position = 'root' | 'item' | 'value' | 'explicit';

const WORD = /^[\w/][!-9;-~]{0,127}$/;
const MAX_SIMPLE_KEY_BYTES = 128;
const BINARY_TAG = '!!binary';
const BINARY_LINE = /.{1,70}/g;

/** The document, with its last line break. */
export function emitYaml(value: Value, dialect: Dialect, budget: Budget): string {
  const emitter = new Emitter(dialect, budget);
  emitter.node(value, 'root', -1, '', 0);
  return emitter.output.toString();
}

class Emitter {
  readonly output = new ByteBuilder();
  readonly #dialect: Dialect;
  readonly #budget: Budget;
  readonly #margins: string[] = [];

  constructor(dialect: Dialect, budget: Budget) {
    this.#dialect = dialect;
    this.#budget = budget;
  }

  /** Writes `lead`, which is the line up to and including its indicator, then the value in whole lines. */
  node(value: Value | Emittable, position: Position, parentIndent: number, lead: string, depth: number): void {
    this.#budget.visit(depth);
    this.#budget.reserve(this.output.length);
    if (typeof value === 'object' && value !== null && !(value instanceof Verbatim || value instanceof Fields)) {
      const described = this.#dialect.describe(value);
      if (described !== value) return this.node(described, position, parentIndent, lead, depth + 1);
    }
    if (value instanceof Slice && value.length > 0) return this.#sequence(value, position, parentIndent, lead, depth);
    const entries = value instanceof GoMap || value instanceof Fields ? value : undefined;
    if (entries) {
      const keys = entries instanceof GoMap ? this.#keysOf(entries) : [...entries.entries.keys()];
      if (keys.length > 0)
        return this.#mapping(keys, entries, this.#open(position, parentIndent, false), lead, position, depth);
    }

    const start = lead && `${lead} `;
    if (typeof value === 'string') {
      if (WORD.test(value)) this.output.add(readsAsOtherType(value) ? `${start}"${value}"\n` : `${start}${value}\n`);
      else this.#stringLines(value, start, this.#innerIndent(position, parentIndent));
    } else if (typeof value !== 'object' || value === null) this.output.add(`${start}${value}\n`);
    else this.output.add(`${start}${value instanceof Verbatim ? value.text : entries ? '{}' : '[]'}\n`);
  }

  /** Byte order is quick to find, and is usually go-yaml's order too. */
  #keysOf(map: GoMap): string[] {
    const { version } = this.#dialect;
    const compare = (left: string, right: string) => {
      this.#budget.step(2 + (Math.min(left.length, right.length) >> 2));
      const [first, second] = [map.keyAt(left), map.keyAt(right)];
      return first === left && second === right ? compareKeys(left, right, version) : compareTypedKeys(first, second);
    };
    const keys = map.sortedKeys(this.#budget);
    return keys.every((key, index) => index === 0 || compare(keys[index - 1]!, key) < 0) ? keys : keys.sort(compare);
  }

  #margin(indent: number): string {
    return (this.#margins[indent] ??= ' '.repeat(indent));
  }

  #innerIndent(position: Position, parentIndent: number): number {
    const { indent } = this.#dialect;
    if (position === 'root') return indent;
    return position === 'item' ? parentIndent + 2 : parentIndent + indent - (parentIndent % indent);
  }

  /** The indentation of a collection's entries. */
  #open(position: Position, parentIndent: number, isSequence: boolean): number {
    if (position === 'root') return 0;
    if (isSequence && position === 'value' && this.#dialect.version === 2) return parentIndent;
    return this.#innerIndent(position, parentIndent);
  }

  /** What precedes a collection's first entry on its line. After `-`, `?` or a lone `:` that is the same line. */
  #firstMargin(lead: string, position: Position, indent: number): string {
    if (position === 'root' || (position !== 'value' && lead.length < indent)) return lead.padEnd(indent);
    this.output.add(`${lead}\n`);
    return this.#margin(indent);
  }

  #sequence(items: Slice, position: Position, parentIndent: number, lead: string, depth: number): void {
    const indent = this.#open(position, parentIndent, true);
    let dash = `${this.#firstMargin(lead, position, indent)}-`;
    for (let index = 0; index < items.length; index++) {
      this.node(items.at(index), 'item', indent, dash, depth + 1);
      if (index === 0) dash = `${this.#margin(indent)}-`;
    }
  }

  #mapping(
    keys: string[],
    entries: GoMap | Fields,
    indent: number,
    lead: string,
    position: Position,
    depth: number,
  ): void {
    let margin = this.#firstMargin(lead, position, indent);
    for (const key of keys) {
      const value = entries instanceof GoMap ? entries.peek(key) : (entries.entries.get(key) as Value);
      const word = WORD.test(key) ? (readsAsOtherType(key) ? `"${key}"` : key) : undefined;
      const simpleKey = word ?? this.#simpleKey(entries instanceof GoMap ? entries.keyAt(key) : key);
      if (simpleKey !== undefined) this.node(value, 'value', indent, `${margin}${simpleKey}:`, depth + 1);
      else {
        this.#stringLines(key, `${margin}? `, this.#innerIndent('explicit', indent));
        this.node(value, 'explicit', indent, `${this.#margin(indent)}:`, depth + 1);
      }
      margin = this.#margin(indent);
    }
  }

  /** Undefined for a key that needs lines of its own. */
  #simpleKey(key: Value): string | undefined {
    if (typeof key !== 'string') return emitYaml(key, this.#dialect, this.#budget).trimEnd();
    const prepared = this.#dialect.prepareString?.(key, true);
    if (prepared) return prepared.text;
    const { tag, text } = readable(key);
    if (key.length > MAX_SIMPLE_KEY_BYTES || LINE_BREAK.test(text)) return undefined;
    return tag + toBytes(formatWord(text));
  }

  #stringLines(bytes: string, start: string, indent: number): void {
    this.#budget.step(4 + bytes.length);
    this.#dialect.prepareString?.(bytes, false);
    const { tag, text } = readable(bytes);
    const { version, indent: indentHint } = this.#dialect;
    if (bytes.length > 1000) this.#budget.reserve(this.output.length + worstSize(text, indent));
    const place: Placement = {
      column: runeCount(start),
      indent,
      width: version === 2 ? 80 : Infinity,
      indentHint,
      tabsInBlocks: version === 3,
    };
    const written = formatString(text, place);
    this.output.add(start + tag + toBytes(written) + (LINE_BREAK.test(written.at(-1)!) ? '' : '\n'));
  }
}

/** Bytes that are not UTF-8 are written as base64. */
function readable(bytes: string): { tag: string; text: string } {
  const text = toText(bytes);
  if (isAscii(text) || toBytes(text) === bytes) return { tag: '', text };
  const base64 = toBuffer(bytes).toString('base64');
  return { tag: `${BINARY_TAG} `, text: base64.length < 70 ? base64 : base64.replace(BINARY_LINE, '$&\n') };
}

/** Each line break may be followed by indentation, and so may each space once there is no room left on a line. */
function worstSize(text: string, indent: number): number {
  let gaps = 0;
  for (let index = 0; index < text.length; index++) {
    const char = text.charCodeAt(index);
    if (char === 0x0a || char >= 0x2028 || (char === 0x20 && indent > 60)) gaps++;
  }
  return 4 * text.length + gaps * indent;
}
