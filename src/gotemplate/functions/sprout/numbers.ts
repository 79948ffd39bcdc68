import { FunctionError, NIL_DEREFERENCE } from '../../errors.ts';
import { formatV } from '../../fmt/print.ts';
import type { Context } from '../../runtime/context.ts';
import { ANY, isSigned, isUnsigned } from '../../values/types.ts';
import { Float, kindOf, typeName, typeOf, type Value } from '../../values/value.ts';
import { integerOfType } from '../../values/zero.ts';
import { truncateFloat } from '../conversion.ts';
import { define, variadic, type FunctionTable, type GoFunction } from '../define.ts';
import { explained, orElse } from '../explained.ts';
import { powerOfTen } from '../math.ts';
import { castFloat64, castInt64, truncateUnsigned } from './conversion.ts';
import { fromSprig } from './sharing.ts';

function operand<Result>(target: string, cast: (context: Context, value: Value) => Result) {
  return (context: Context, value: Value): Result =>
    explained(
      () => `failed to convert: ${formatV(value, context)} to ${target}`,
      () => cast(context, value),
    );
}

const floatOperand = operand('float64', castFloat64);
const integerOperand = operand('int64', castInt64);

function inconvertible(from: string, model: Value): FunctionError {
  if (model === null) return new FunctionError(NIL_DEREFERENCE);
  return new FunctionError(
    `reflect.Value.Convert: value of type ${from} cannot be converted to type ${typeName(model)}`,
  );
}

/** Sprout computes in float64, and converts the result to the type of the first argument. */
function inTypeOf(model: Value, result: number): Value {
  if (model instanceof Float) return new Float(result);
  const kind = kindOf(model);
  if (model === null || !(isSigned(kind) || isUnsigned(kind))) throw inconvertible('float64', model);
  if (kind === 'int')
    return Number.isSafeInteger(Math.trunc(result))
      ? Math.trunc(result) + 0
      : integerOfType(typeOf(0), truncateFloat(result));
  const bits = Number(/\d+/.exec(kind)?.[0] ?? 64);
  const integer = isSigned(kind)
    ? BigInt.asIntN(bits, truncateFloat(result))
    : BigInt.asUintN(bits, truncateUnsigned(result));
  return integerOfType(typeOf(model), integer);
}

/** Go's `math.Log10`, whose rounding near a power of ten decides how many digits are kept. */
function log10(magnitude: number): number {
  return Math.log(magnitude) * Math.LOG10E;
}

/** Rounds to 15 significant digits, so that 0.1 + 0.2 is 0.3. */
function withoutNoise(result: number): number {
  if (result === 0 || !Number.isFinite(result)) return result;
  const scale = powerOfTen(14 - Math.floor(log10(Math.abs(result))));
  return (Math.sign(result) * Math.round(Math.abs(result * scale))) / scale;
}

type Fold = (this: Context, values: Value[]) => Value;

function folding(combine: (total: number, next: number) => number, withoutOperands: number): Fold {
  return function (values) {
    const [first] = values;
    if (first === undefined) return new Float(withoutOperands);
    this.step(4 * values.length);
    return inTypeOf(first, withoutNoise(values.map((value) => floatOperand(this, value)).reduce(combine)));
  };
}

const sum = folding((total, next) => total + next, 0);
const product = folding((total, next) => total * next, 1);
const ratio = folding((total, next) => total / next, 0);

/** The dividend is made a float first, and is zero if it is no number. */
function quotient(this: Context, values: Value[]): Value {
  const dividend = (value: Value) => new Float(orElse(() => castFloat64(this, value), 0));
  return ratio.call(
    this,
    values.map((value, index) => (index === 0 ? dividend(value) : value)),
  );
}

/** A Sprig function that here refuses what is not a number, where Sprig would take zero. */
function checking(name: string, convert: (context: Context, value: Value) => Value): GoFunction {
  const lenient = fromSprig(name);
  return {
    ...lenient,
    call(first, ...others) {
      const converted = convert(this, first as Value);
      const rest = lenient.rest === ANY ? [(others[0] as Value[]).map((value) => convert(this, value))] : others;
      return lenient.call.call(this, converted, ...rest);
    },
  };
}

const asFloat = (context: Context, value: Value) => new Float(floatOperand(context, value));

export const numberFunctions = {
  add: define([variadic(ANY)], sum),
  add1: define([ANY], function (value) {
    // Go converts the 1 to the argument's type, which for a string gives a control character.
    if (typeof value === 'string') return sum.call(this, [value, '\x01']);
    if (!/int|float/.test(kindOf(value))) throw inconvertible('int', value);
    return sum.call(this, [value, 1]);
  }),
  sub: define(
    [variadic(ANY)],
    folding((total, next) => total - next, 0),
  ),
  mulf: define([variadic(ANY)], product),
  mul: define([variadic(ANY)], function (values) {
    return castInt64(this, product.call(this, values));
  }),
  divf: define([variadic(ANY)], quotient),
  div: define([variadic(ANY)], function (values) {
    const isZero = (value: Value) => orElse(() => castFloat64(this, value) === 0, false);
    if (values.slice(1).some(isZero)) throw new FunctionError('cannot divide by zero');
    return castInt64(this, quotient.call(this, values));
  }),
  mod: define([ANY, ANY], function (value, divisor) {
    return inTypeOf(value, floatOperand(this, value) % floatOperand(this, divisor));
  }),
  floor: checking('floor', asFloat),
  ceil: checking('ceil', asFloat),
  round: checking('round', asFloat),
  minf: checking('minf', asFloat),
  maxf: checking('maxf', asFloat),
  min: checking('min', integerOperand),
  max: checking('max', integerOperand),
} satisfies FunctionTable;
