// Sprout converts with spf13/cast 1.10 and reports its errors. Sprig has the looser rules of 1.7, and hides them.
import { FunctionError } from '../../errors.ts';
import { formatV, sprintf } from '../../fmt/print.ts';
import type { Context } from '../../runtime/context.ts';
import { isInt64, MAX_UINT64, parseBool, parseFloat, parseInteger } from '../../strconv/numbers.ts';
import { quoteWithin } from '../../strconv/quote.ts';
import { durationValue } from '../../time/types.ts';
import { ANY, UINT, UINT64, type GoType } from '../../values/types.ts';
import { Float, intOf, Pointer, Scalar, type Value } from '../../values/value.ts';
import { truncateFloat } from '../conversion.ts';
import { readDuration } from '../dates.ts';
import { define, type FunctionTable } from '../define.ts';
import { explained } from '../explained.ts';

function uncastable(context: Context, value: Value, target: string): string {
  return sprintf('unable to cast %#v of type %T to %s', [value, value, target], context);
}

/** What is left of a value once pointers and named types are seen through. Integers are bigints. */
function underlying(context: Context, value: Value, target: string): bigint | number | string {
  if (typeof value === 'string' || typeof value === 'bigint') return value;
  if (typeof value !== 'object' || value === null) return BigInt(value ?? 0);
  if (value instanceof Float || value instanceof Scalar) return value.value;
  if (value instanceof Pointer) return underlying(context, value.target, target);
  throw new FunctionError(uncastable(context, value, target));
}

function parseError(context: Context, parser: string, text: string, isOutOfRange: boolean): FunctionError {
  const problem = isOutOfRange ? 'value out of range' : 'invalid syntax';
  return new FunctionError(`strconv.${parser}: parsing ${quoteWithin(text, context)}: ${problem}`);
}

function strictInt64(context: Context, text: string, base: 0 | 8): bigint {
  const integer = parseInteger(text, base);
  if (integer !== undefined && isInt64(integer)) return integer;
  throw parseError(context, 'ParseInt', text, integer !== undefined);
}

function withoutFraction(text: string): string {
  const [, sign, whole] = /^([-+]?)(\d*)\.\d*$/.exec(text) ?? [];
  return sign === undefined ? text : sign + (whole || '0');
}

function cast<Result>(
  context: Context,
  value: Value,
  target: string,
  fromNumber: (number: bigint | number) => Result,
  fromText: (text: string) => Result,
): Result {
  const plain = underlying(context, value, target);
  if (typeof plain !== 'string') return fromNumber(plain);
  if (plain === '') return fromNumber(0n);
  return explained(
    () => uncastable(context, plain, target),
    () => fromText(plain),
  );
}

const signed = (number: bigint | number) =>
  typeof number === 'number' ? truncateFloat(number) : BigInt.asIntN(64, number);

export function castInt64(context: Context, value: Value, target = 'int64'): bigint {
  return cast(context, value, target, signed, (text) => strictInt64(context, withoutFraction(text), 0));
}

export function castFloat64(context: Context, value: Value): number {
  if (typeof value === 'number') return value;
  return cast(context, value, 'float64', Number, (text) => {
    const float = parseFloat(text);
    if (float !== undefined) return float;
    // The text is out of range if it reads once each number in it is made small.
    throw parseError(context, 'ParseFloat', text, parseFloat(text.replace(/\d+/g, '0')) !== undefined);
  });
}

/** Go's `uint64(float)` on amd64. */
export function truncateUnsigned(float: number): bigint {
  return float >= 2 ** 63 && float < 2 ** 64 ? BigInt(float) : BigInt.asUintN(64, truncateFloat(float));
}

function unsigned(type: GoType) {
  const fromNumber = (number: bigint | number) => {
    if (number < 0) throw new FunctionError('unable to cast negative value');
    return typeof number === 'number' ? truncateUnsigned(number) : number;
  };
  return define([ANY], function (value) {
    const integer = cast(this, value, type.name, fromNumber, (text) => {
      const digits = withoutFraction(text).replace(/^\++/, '');
      const parsed = digits.startsWith('-') ? undefined : parseInteger(digits, 0);
      if (parsed !== undefined && parsed <= MAX_UINT64) return parsed;
      throw parseError(this, 'ParseUint', digits, parsed !== undefined);
    });
    return new Scalar(type, integer);
  });
}

export const conversionFunctions = {
  toBool: define([ANY], function (value) {
    const plain = underlying(this, value, 'bool');
    if (typeof plain !== 'string') return Number(plain) !== 0;
    const truth = parseBool(plain);
    if (truth === undefined) throw parseError(this, 'ParseBool', plain, false);
    return truth;
  }),
  toInt: define([ANY], function (value) {
    return intOf(castInt64(this, value, 'int'));
  }),
  toInt64: define([ANY], function (value) {
    return castInt64(this, value);
  }),
  toUint: unsigned(UINT),
  toUint64: unsigned(UINT64),
  toFloat64: define([ANY], function (value) {
    return new Float(castFloat64(this, value));
  }),
  toOctal: define([ANY], function (value) {
    return explained('failed to parse octal', () => strictInt64(this, formatV(value, this), 8));
  }),
  toDuration: define([ANY], function (value) {
    if (typeof value === 'boolean') throw new FunctionError(uncastable(this, value, 'time.Duration'));
    const plain = underlying(this, value, 'time.Duration');
    if (typeof plain !== 'string') return durationValue(signed(plain));
    return durationValue(readDuration(this, /[nsumh]|\xc2\xb5/.test(plain) ? plain : `${plain}ns`));
  }),
} satisfies FunctionTable;
