import { FunctionError } from '../errors.ts';
import type { Budget } from '../runtime/budget.ts';
import { formatFloat } from '../strconv/numbers.ts';
import { COMMON_ESCAPES, hex } from '../strconv/quote.ts';
import { AnyMap } from '../values/any-map.ts';
import { ByteWriter, escapeTable } from '../values/byte-writer.ts';
import { ByteBuilder, runeAt, runeWidth, toBuffer } from '../values/bytes.ts';
import { isTrue } from '../values/compare.ts';
import { GoMap } from '../values/map.ts';
import { bytesOf, isExported } from '../values/reflect.ts';
import { Float, Pointer, Scalar, Slice, Struct, type Value } from '../values/value.ts';

export interface JsonOptions {
  /** The spaces in one level of indentation. Without it the output is compact. */
  readonly indent?: number;
  /** Whether `<`, `>` and `&` are escaped, as they are by default. */
  readonly escapeHtml?: boolean;
}

const NEEDS_ESCAPE = /[^ !#-%'-;=?-[\]-\x7f]/;
const SHORT_ESCAPES: Readonly<Record<string, string>> = { ...COMMON_ESCAPES, '\b': 'b', '\f': 'f' };
const ESCAPES = escapeTable(NEEDS_ESCAPE, SHORT_ESCAPES);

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
    result.add(bytes.slice(copied, index) + `\\${SHORT_ESCAPES[bytes.charAt(index)] ?? `u${hex(rune, 4)}`}`);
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

const [LINE_FEED, SPACE, COMMA, COLON] = [0x0a, 0x20, 0x2c, 0x3a];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];

class Encoder {
  readonly output = new ByteWriter();
  readonly #budget: Budget;
  readonly #indent: number;
  readonly #escapeHtml: boolean;

  constructor(budget: Budget, options: JsonOptions | undefined) {
    this.#budget = budget;
    this.#indent = options?.indent ?? 0;
    this.#escapeHtml = options?.escapeHtml ?? true;
  }

  encode(value: Value, depth: number): void {
    this.#budget.visit(depth);
    this.#budget.reserve(this.output.length);
    if (typeof value === 'string') return this.#string(value);
    if (typeof value !== 'object' || value === null) return this.output.add(`${value}`);
    if (value.type.toJson) return this.encode(value.type.toJson(value as never), depth);
    if (value instanceof GoMap) return this.#map(value, depth);
    if (value instanceof Slice) return this.#slice(value, depth);
    if (value instanceof Float) return this.output.add(encodeFloat(value.value));
    if (value instanceof Scalar) return this.encode(value.value, depth);
    if (value instanceof Pointer) return this.encode(value.target, depth);
    if (!(value instanceof Struct)) throw new FunctionError(`json: unsupported type: ${value.type.name}`);
    const fields = new Map(taggedFields(value));
    this.#object([...fields.keys()], new GoMap(fields), depth);
  }

  #string(bytes: string): void {
    this.#budget.step(bytes.length >> 4);
    if (!this.output.addQuoted(bytes, ESCAPES)) this.output.add(`"${this.#escaped(bytes)}"`);
  }

  #escaped(bytes: string): string {
    if (!NEEDS_ESCAPE.test(bytes)) return bytes;
    this.#budget.step(bytes.length >> 1);
    this.#budget.reserve(bytes.length * 6);
    return escapeString(bytes, this.#escapeHtml, this.#budget);
  }

  #breakLine(depth: number): void {
    if (this.#indent === 0) return;
    this.output.addByte(LINE_FEED);
    this.output.addSpaces(depth * this.#indent);
  }

  #map(map: GoMap, depth: number): void {
    if (map instanceof AnyMap) throw new FunctionError(`json: unsupported type: ${map.type.name}`);
    if (map.isNil) this.output.add('null');
    else this.#object(map.sortedKeys(this.#budget), map, depth);
  }

  #object(keys: string[], values: GoMap, depth: number): void {
    const { output } = this;
    if (keys.length === 0) return output.add('{}');
    for (let index = 0; index < keys.length; index++) {
      const key = keys[index] as string;
      output.addByte(index === 0 ? OPEN_OBJECT : COMMA);
      this.#breakLine(depth + 1);
      this.#string(key);
      output.addByte(COLON);
      if (this.#indent > 0) output.addByte(SPACE);
      this.encode(values.peek(key), depth + 1);
    }
    this.#breakLine(depth);
    output.addByte(CLOSE_OBJECT);
  }

  #slice(slice: Slice, depth: number): void {
    const { output } = this;
    if (slice.isNil) return output.add('null');
    if (slice.type.elem?.kind === 'uint8') return this.encode(toBuffer(bytesOf(slice)).toString('base64'), depth);
    if (slice.length === 0) return output.add('[]');
    for (let index = 0; index < slice.length; index++) {
      output.addByte(index === 0 ? OPEN_ARRAY : COMMA);
      this.#breakLine(depth + 1);
      this.encode(slice.at(index), depth + 1);
    }
    this.#breakLine(depth);
    output.addByte(CLOSE_ARRAY);
  }
}

/** Go's json.Marshal. */
export function encodeJson(value: Value, budget: Budget, options?: JsonOptions): string {
  const encoder = new Encoder(budget, options);
  try {
    encoder.encode(value, 0);
  } catch (error) {
    // A template may ignore the error and try again, which should not cost a new buffer.
    encoder.output.finish();
    throw error;
  }
  return encoder.output.finish();
}
