import type { GoMap } from './map.ts';
import { BOOL, COMPLEX128, FLOAT64, INT, INT64, LIST, STRING, type GoType, type Kind } from './types.ts';

/**
 * A Go value.
 *
 * - `null` is a nil interface, `boolean` a bool, `number` an int (always a safe integer), `bigint` an int64.
 * - `string` is a Go string: one character per BYTE (see bytes.ts).
 * - Everything else is an instance with a `type`.
 */
export type Value =
  null | boolean | number | bigint | string | Float | Complex | Scalar | Slice | GoMap | Struct | Pointer;

/** `undefined` is what prints as `<no value>`. Functions never receive it. */
export type MaybeValue = Value | undefined;

/** A float64. */
export class Float {
  readonly value: number;

  constructor(value: number) {
    this.value = value;
  }

  get type(): GoType {
    return FLOAT64;
  }
}

export class Complex {
  readonly real: number;
  readonly imaginary: number;

  constructor(real: number, imaginary: number) {
    this.real = real;
    this.imaginary = imaginary;
  }

  get type(): GoType {
    return COMPLEX128;
  }
}

/** An integer or string of any other type: uint8, time.Duration, types.UID, or an int past 2^53. */
export class Scalar<Underlying extends bigint | string = bigint | string> {
  readonly type: GoType;
  readonly value: Underlying;

  constructor(type: GoType, value: Underlying) {
    this.type = type;
    this.value = value;
  }
}

/** A slice. Its items never change. */
export class Slice {
  readonly type: GoType;
  readonly length: number;
  readonly isNil: boolean;
  /** The last count of live memory that reached it. */
  counted: object | undefined;
  #buffer: Value[];
  #ownsBuffer = false;

  /** `null` makes a nil slice, which JSON encodes as `null`. */
  constructor(items: Value[] | null, type: GoType = LIST) {
    this.type = type;
    this.isNil = items === null;
    this.#buffer = items ?? [];
    this.length = this.#buffer.length;
  }

  get items(): readonly Value[] {
    if (this.#buffer.length !== this.length) this.#buffer = this.#buffer.slice(0, this.length);
    return this.#buffer;
  }

  at(index: number): Value {
    return this.#buffer[index] as Value;
  }

  /** Whether `appended` can extend the storage in place, which keeps a list built in a loop linear. */
  get canGrow(): boolean {
    return this.#ownsBuffer && this.#buffer.length === this.length;
  }

  /** A `[]interface {}` with one more item. */
  appended(item: Value): Slice {
    const buffer = this.canGrow ? this.#buffer : this.#buffer.slice(0, this.length);
    buffer.push(item);
    const longer = new Slice(buffer);
    longer.#ownsBuffer = true;
    return longer;
  }

  /** Replaces each item with an equal one. */
  relocate(move: (item: Value) => Value): void {
    for (let index = 0; index < this.#buffer.length; index++) this.#buffer[index] = move(this.at(index));
  }
}

/** A struct. `native` holds what its methods work on, such as an instant or a parsed version. */
export class Struct<Native = unknown> {
  readonly type: GoType;
  readonly native: Native;
  readonly #values: readonly Value[];

  /** `values` follow the order of `type.fields`. */
  constructor(type: GoType, values: readonly Value[], native?: Native) {
    this.type = type;
    this.native = native as Native;
    this.#values = values;
  }

  field(index: number): Value {
    return this.#values[index] as Value;
  }
}

export class Pointer {
  readonly type: GoType;
  /** `null` for a nil pointer. */
  readonly target: Value;

  constructor(type: GoType, target: Value) {
    this.type = type;
    this.target = target;
  }
}

/** The Go int with this value, wrapped to 64 bits. */
export function intOf(value: bigint): Value {
  const wrapped = BigInt.asIntN(64, value);
  const rounded = Number(wrapped);
  return Number.isSafeInteger(rounded) ? rounded : new Scalar(INT, wrapped);
}

export function typeOf(value: NonNullable<Value>): GoType {
  if (typeof value === 'object') return value.type;
  if (typeof value === 'string') return STRING;
  if (typeof value === 'number') return INT;
  return typeof value === 'bigint' ? INT64 : BOOL;
}

/** What `%T` prints. */
export function typeName(value: MaybeValue): string {
  return value == null ? '<nil>' : typeOf(value).name;
}

export function kindOf(value: MaybeValue): Kind | 'invalid' {
  return value == null ? 'invalid' : typeOf(value).kind;
}

/** The value of an integer of any type. */
export function integerOf(value: MaybeValue): bigint | undefined {
  if (typeof value === 'bigint') return value;
  if (typeof value === 'number') return BigInt(value);
  return value instanceof Scalar && typeof value.value === 'bigint' ? value.value : undefined;
}

/** The bytes of a string of any type. */
export function stringOf(value: MaybeValue): string | undefined {
  if (typeof value === 'string') return value;
  return value instanceof Scalar && typeof value.value === 'string' ? value.value : undefined;
}
