import { FunctionError } from '../errors.ts';
import type { Budget } from '../runtime/budget.ts';
import { formatFloat, shortestDecimal } from '../strconv/numbers.ts';
import { ANY, FLOAT64, INT } from '../values/types.ts';
import { Float, type Value } from '../values/value.ts';
import { toFloat64, toInt64 } from './conversion.ts';
import { define, variadic, type FunctionTable, type GoFunction } from './define.ts';

function wrap(integer: bigint): bigint {
  return BigInt.asIntN(64, integer);
}

function divisor(value: Value): bigint {
  const integer = toInt64(value);
  if (integer === 0n) throw new FunctionError('runtime error: integer divide by zero');
  return integer;
}

function integerFold(combine: (total: bigint, next: bigint) => bigint): GoFunction {
  return define([ANY, variadic(ANY)], (first, rest) =>
    rest.reduce<bigint>((total, next) => combine(total, toInt64(next)), toInt64(first)),
  );
}

/** Go's Max and Min let an infinity win even over NaN. */
function floatExtreme(pick: (one: number, other: number) => number, extreme: number): GoFunction {
  return define([ANY, variadic(ANY)], (first, rest) => {
    const floats = [first, ...rest].map(toFloat64);
    return new Float(floats.includes(extreme) ? extreme : floats.reduce((best, next) => pick(best, next)));
  });
}

/** coefficient × 10^exponent. Sprig's float arithmetic is decimal, so that 0.1 + 0.2 is 0.3. */
interface Decimal {
  readonly coefficient: bigint;
  readonly exponent: number;
}

function toDecimal(value: Value): Decimal {
  const float = toFloat64(value);
  if (!Number.isFinite(float)) throw new FunctionError(`Cannot create a Decimal from ${formatFloat(float, 'g', -1)}`);
  const { digits, point } = shortestDecimal(Math.abs(float));
  return { coefficient: float < 0 ? -BigInt(digits) : BigInt(digits), exponent: point - digits.length };
}

function scaled(coefficient: bigint, places: number): bigint {
  return places > 0 ? coefficient * 10n ** BigInt(places) : coefficient;
}

function add(left: Decimal, right: Decimal): Decimal {
  const gap = left.exponent - right.exponent;
  const coefficient = scaled(left.coefficient, gap) + scaled(right.coefficient, -gap);
  return { coefficient, exponent: Math.min(left.exponent, right.exponent) };
}

function subtract(left: Decimal, right: Decimal): Decimal {
  return add(left, { coefficient: -right.coefficient, exponent: right.exponent });
}

function multiply(left: Decimal, right: Decimal): Decimal {
  return { coefficient: left.coefficient * right.coefficient, exponent: left.exponent + right.exponent };
}

const QUOTIENT_PLACES = 16;

/** Rounds half away from zero. */
function divide(left: Decimal, right: Decimal): Decimal {
  if (right.coefficient === 0n) throw new FunctionError('decimal division by 0');
  const gap = left.exponent - right.exponent + QUOTIENT_PLACES;
  const doubled = (2n * scaled(left.coefficient, gap)) / scaled(right.coefficient, -gap);
  return { coefficient: (doubled + (doubled < 0n ? -1n : 1n)) / 2n, exponent: -QUOTIENT_PLACES };
}

function decimalFold(combine: (total: Decimal, next: Decimal) => Decimal) {
  return function (this: Budget, first: Value, rest: Value[]): Float {
    // Each operand can lengthen the total by hundreds of digits.
    this.step(20 * (rest.length + 1) ** 2);
    const { coefficient, exponent } = rest.reduce<Decimal>(
      (total, next) => combine(total, toDecimal(next)),
      toDecimal(first),
    );
    return new Float(Number(`${coefficient}e${exponent}`));
  };
}

const sumDecimals = decimalFold(add);

/** Go multiplies by repeated squaring, which past 10^22 rounds differently from JavaScript's `**`. */
export function powerOfTen(exponent: number): number {
  let power = 1;
  for (let left = Math.abs(exponent), square = 10; left > 0; left = Math.floor(left / 2), square *= square) {
    if (left % 2 === 1) power *= square;
  }
  return exponent < 0 ? 1 / power : power;
}

const max = integerFold((best, next) => (next > best ? next : best));

export const mathFunctions: FunctionTable = {
  add: define([variadic(ANY)], (terms) => terms.reduce<bigint>((total, term) => wrap(total + toInt64(term)), 0n)),
  add1: define([ANY], (value) => wrap(toInt64(value) + 1n)),
  sub: define([ANY, ANY], (left, right) => wrap(toInt64(left) - toInt64(right))),
  mul: integerFold((total, next) => wrap(total * next)),
  div: define([ANY, ANY], (left, right) => wrap(toInt64(left) / divisor(right))),
  mod: define([ANY, ANY], (left, right) => toInt64(left) % divisor(right)),
  max,
  biggest: max,
  min: integerFold((best, next) => (next < best ? next : best)),
  addf: define([variadic(ANY)], function (terms) {
    return sumDecimals.call(this, 0, terms);
  }),
  add1f: define([ANY], function (value) {
    return sumDecimals.call(this, value, [1]);
  }),
  subf: define([ANY, variadic(ANY)], decimalFold(subtract)),
  mulf: define([ANY, variadic(ANY)], decimalFold(multiply)),
  divf: define([ANY, variadic(ANY)], decimalFold(divide)),
  maxf: floatExtreme(Math.max, Infinity),
  minf: floatExtreme(Math.min, -Infinity),
  ceil: define([ANY], (value) => new Float(Math.ceil(toFloat64(value)))),
  floor: define([ANY], (value) => new Float(Math.floor(toFloat64(value)))),
  round: define([ANY, INT, variadic(FLOAT64)], (value, places, [threshold = 0.5]) => {
    const power = powerOfTen(places);
    const shifted = power * toFloat64(value);
    return new Float((shifted % 1 >= threshold ? Math.ceil(shifted) : Math.floor(shifted)) / power);
  }),
};
