import { FunctionError } from '../errors.ts';
import type { Budget } from '../runtime/budget.ts';
import { formatFloat } from '../strconv/numbers.ts';
import { hex } from '../strconv/quote.ts';
import { AnyMap } from '../values/any-map.ts';
import { ByteBuilder, flatten, runeAt, runeWidth, toBuffer } from '../values/bytes.ts';
import { isTrue } from '../values/compare.ts';
import { GoMap } from '../values/map.ts';
import { bytesOf, isExported } from '../values/reflect.ts';
import { Float, Pointer, Scalar, Slice, Struct, type Value } from '../values/value.ts';

export interface JsonOptions {
  /** One level of indentation. Without it the output is compact. */
  readonly indent?: string;
  /** Whether `<`, `>` and `&` are escaped, as they are by default. */
  readonly escapeHtml?: boolean;
}

const NEEDS_ESCAPE = /[^ !#-%'-;=?-[\]-\x7f]/;
const SHORT_ESCAPES: Readonly<Record<number, string>> = {
  8: '\\b',
  9: '\\t',
  10: '\\n',
  12: '\\f',
  13: '\\r',
  34: '\\"',
  92: '\\\\',
};

function escapeString(bytes: string, escapeHtml: boolean, budget: Budget): string {
  const result = new ByteBuilder();
  let copied = 0;
  for (let index = 0, width; index < bytes.length; index += width) {
    const rune = runeAt(bytes, index);
    width = rune < 0x80 ? 1 : runeWidth(bytes, index);
    const isEscaped =
      rune < 0x80
        ? rune < 0x20 ||
          rune === 0x22 ||
          rune === 0x5c ||
          (escapeHtml && (rune === 0x3c || rune === 0x3e || rune === 0x26))
        : width === 1 || rune === 0x2028 || rune === 0x2029;
    if (!isEscaped) continue;
    budget.step(10);
    result.add(bytes.slice(copied, index) + (SHORT_ESCAPES[rune] ?? `\\u${hex(rune, 4)}`));
    copied = index + width;
  }
  return result.toString() + bytes.slice(copied);
}

/** Go chose JavaScript's own layout for JSON numbers. */
function encodeFloat(value: number): string {
  if (!Number.isFinite(value)) throw new FunctionError(`json: unsupported value: ${formatFloat(value, 'g', -1)}`);
  return Object.is(value, -0) ? '-0' : `${value}`;
}

/** The keys and values that a struct's tags select, with embedded structs flattened. */
function taggedFields(struct: Struct): [string, Value][] {
  return (struct.type.fields ?? []).flatMap((field, index): [string, Value][] => {
    const [name = '', ...options] = (field.json ?? '').split(',');
    if (!isExported(field.name) || field.json === '-') return [];
    const value = struct.field(index);
    if (field.embedded && name === '' && value instanceof Struct) return taggedFields(value);
    if (options.includes('omitempty') && !isTrue(value)) return [];
    if (options.includes('omitzero') && value instanceof Struct && value.type.toJson?.(value as never) === null)
      return [];
    return [[name || field.name, value]];
  });
}

/** What stands between the parts of an object or array, joined beforehand so that the output has few pieces. */
function punctuationFor(lineBreak: string, indent: string) {
  const inner = lineBreak + indent;
  return {
    firstKey: flatten(`{${inner}"`),
    nextKey: flatten(`,${inner}"`),
    afterKey: lineBreak === '' ? '":' : '": ',
    endObject: `${lineBreak}}`,
    firstItem: flatten(`[${inner}`),
    nextItem: flatten(`,${inner}`),
    endArray: `${lineBreak}]`,
  };
}

type Punctuation = ReturnType<typeof punctuationFor>;
const COMPACT = punctuationFor('', '');

class Encoder {
  readonly output = new ByteBuilder();
  readonly #budget: Budget;
  readonly #indent: string | undefined;
  readonly #escapeHtml: boolean;
  readonly #byDepth: Punctuation[] = [];

  constructor(budget: Budget, options: JsonOptions | undefined) {
    this.#budget = budget;
    this.#indent = options?.indent;
    this.#escapeHtml = options?.escapeHtml ?? true;
  }

  /** Writes `prefix`, then the value. */
  encode(prefix: string, value: Value, depth: number): void {
    this.#budget.visit(depth);
    this.#budget.reserve(this.output.length);
    if (typeof value === 'string') return this.output.add(`${prefix}"${this.#escaped(value)}"`);
    if (typeof value !== 'object' || value === null) return this.output.add(`${prefix}${value}`);
    if (value.type.toJson) return this.encode(prefix, value.type.toJson(value as never), depth);
    if (value instanceof GoMap) return this.#map(prefix, value, depth);
    if (value instanceof Slice) return this.#slice(prefix, value, depth);
    if (value instanceof Float) return this.output.add(prefix + encodeFloat(value.value));
    if (value instanceof Scalar) return this.encode(prefix, value.value, depth);
    if (value instanceof Pointer) return this.encode(prefix, value.target, depth);
    if (!(value instanceof Struct)) throw new FunctionError(`json: unsupported type: ${value.type.name}`);
    const fields = new Map(taggedFields(value));
    this.#object(prefix, [...fields.keys()], new GoMap(fields), depth);
  }

  #escaped(bytes: string): string {
    this.#budget.step(bytes.length >> 4);
    if (!NEEDS_ESCAPE.test(bytes)) return bytes;
    this.#budget.step(bytes.length >> 1);
    this.#budget.reserve(bytes.length * 6);
    return escapeString(bytes, this.#escapeHtml, this.#budget);
  }

  #punctuation(depth: number): Punctuation {
    if (this.#indent === undefined) return COMPACT;
    return (this.#byDepth[depth] ??= punctuationFor(`\n${this.#indent.repeat(depth)}`, this.#indent));
  }

  #map(prefix: string, map: GoMap, depth: number): void {
    if (map instanceof AnyMap) throw new FunctionError(`json: unsupported type: ${map.type.name}`);
    if (map.isNil) this.output.add(`${prefix}null`);
    else this.#object(prefix, map.sortedKeys(this.#budget), map, depth);
  }

  #object(prefix: string, keys: string[], values: GoMap, depth: number): void {
    if (keys.length === 0) return this.output.add(`${prefix}{}`);
    const { firstKey, nextKey, afterKey, endObject } = this.#punctuation(depth);
    let separator = prefix + firstKey;
    for (const key of keys) {
      this.encode(separator + this.#escaped(key) + afterKey, values.peek(key), depth + 1);
      separator = nextKey;
    }
    this.output.add(endObject);
  }

  #slice(prefix: string, slice: Slice, depth: number): void {
    if (slice.isNil) return this.output.add(`${prefix}null`);
    if (slice.type.elem?.kind === 'uint8')
      return this.encode(prefix, toBuffer(bytesOf(slice)).toString('base64'), depth);
    if (slice.length === 0) return this.output.add(`${prefix}[]`);
    const { firstItem, nextItem, endArray } = this.#punctuation(depth);
    for (let index = 0; index < slice.length; index++) {
      this.encode(index === 0 ? prefix + firstItem : nextItem, slice.at(index), depth + 1);
    }
    this.output.add(endArray);
  }
}

/** Go's json.Marshal. */
export function encodeJson(value: Value, budget: Budget, options?: JsonOptions): string {
  const encoder = new Encoder(budget, options);
  encoder.encode('', value, 0);
  return encoder.output.toString();
}
