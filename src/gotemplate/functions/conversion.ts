import { FunctionError, NIL_DEREFERENCE } from '../errors.ts';
import { formatV } from '../fmt/print.ts';
import { ITEM_BYTES, type Budget } from '../runtime/budget.ts';
import { isInt64, MAX_INT64, MIN_INT64, parseFloat, parseInteger } from '../strconv/numbers.ts';
import { bytesOf, methodOf } from '../values/reflect.ts';
import { ANY, BYTES, STRING, STRINGS } from '../values/types.ts';
import { Float, intOf, Pointer, Scalar, Slice, type Value } from '../values/value.ts';
import { define, type FunctionTable } from './define.ts';

/** Sprig's `toString`: `%v`, except that a `[]byte` is read as text. */
export function toStr(value: Value, budget: Budget): string {
  if (typeof value === 'string') return value;
  if (value instanceof Pointer && methodOf(value, 'String')?.receiver === null)
    throw new FunctionError(NIL_DEREFERENCE);
  return value instanceof Slice && value.type.name === BYTES.name ? bytesOf(value) : formatV(value, budget);
}

/** Sprig's `toStrings`, as a new array: nils are dropped, and a lone value is a list of one. */
export function toStrings(value: Value, budget: Budget): string[] {
  const items = value instanceof Slice ? value.items : [value];
  const strings = [];
  let bytes = 0;
  budget.step(items.length);
  budget.reserve(items.length * ITEM_BYTES);
  for (const item of items) {
    if (item === null) continue;
    const string = toStr(item, budget);
    if (string !== item) {
      budget.step(8);
      budget.reserve((bytes += string.length));
    }
    strings.push(string);
  }
  if (bytes > 0) budget.allocate(bytes);
  return strings;
}

/** Go's `int64(float)` on amd64, where anything out of range gives the smallest int64. */
export function truncateFloat(float: number): bigint {
  return Math.abs(float) < 2 ** 63 ? BigInt(Math.trunc(float)) : MIN_INT64;
}

function int64OrZero(integer: bigint | undefined): bigint {
  return integer !== undefined && isInt64(integer) ? integer : 0n;
}

/** Sprig converts with spf13/cast 1.7.0, which knows no named integer type but these. */
const CASTABLE = /^(u?int\d*|time\.(Month|Weekday))$/;

function castable(value: Value): bigint | number | string {
  if (typeof value !== 'object') return typeof value === 'boolean' ? Number(value) : value;
  if (value instanceof Float) return value.value;
  if (value instanceof Pointer) return castable(value.target);
  return value instanceof Scalar && CASTABLE.test(value.type.name) ? value.value : 0;
}

/** Zero for whatever cannot be converted. A string may have a base prefix, and a fraction of only zeros. */
export function toInt64(value: Value): bigint {
  if (typeof value === 'bigint') return value;
  const plain = castable(value);
  if (typeof plain === 'number') return truncateFloat(plain);
  if (typeof plain === 'bigint') return BigInt.asIntN(64, plain);
  return int64OrZero(parseInteger(plain.replace(/\.0+$/, ''), 0));
}

export function toFloat64(value: Value): number {
  const plain = castable(value);
  return typeof plain === 'string' ? (parseFloat(plain) ?? 0) : Number(plain);
}

export const conversionFunctions: FunctionTable = {
  toString: define([ANY], function (value) {
    return toStr(value, this);
  }),
  toStrings: define([ANY], function (value) {
    return value instanceof Slice && value.type.name === STRINGS.name
      ? value
      : new Slice(toStrings(value, this), STRINGS);
  }),
  atoi: define([STRING], (text) => {
    const integer = parseInteger(text, 10) ?? 0n;
    return intOf(isInt64(integer) ? integer : integer < 0n ? MIN_INT64 : MAX_INT64);
  }),
  int: define([ANY], (value) => (typeof value === 'number' ? value : intOf(toInt64(value)))),
  int64: define([ANY], toInt64),
  float64: define([ANY], (value) => new Float(toFloat64(value))),
  toDecimal: define([ANY], function (value) {
    return int64OrZero(parseInteger(formatV(value, this), 8));
  }),
};
