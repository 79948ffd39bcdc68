import { FunctionError } from '../errors.ts';
import { formatV, sprintf } from '../fmt/print.ts';
import type { Budget } from '../runtime/budget.ts';
import { deepEqual, isNil } from '../values/compare.ts';
import type { GoType } from '../values/types.ts';
import {
  Complex,
  Float,
  kindOf,
  Pointer,
  Scalar,
  typeName,
  typeOf,
  type MaybeValue,
  type Value,
} from '../values/value.ts';
import { define, RAW, variadic, type FunctionTable } from './define.ts';

type Family = 'bool' | 'integer' | 'float' | 'complex' | 'string';

/** Values of one family can be compared, whatever their exact types. */
function familyOf(value: MaybeValue): Family | undefined {
  const plain = value instanceof Scalar ? value.value : value;
  if (typeof plain === 'string') return 'string';
  if (typeof plain === 'number' || typeof plain === 'bigint') return 'integer';
  if (typeof plain === 'boolean') return 'bool';
  return plain instanceof Float ? 'float' : plain instanceof Complex ? 'complex' : undefined;
}

/** JavaScript orders numbers and bigints among each other, and byte strings as Go does. */
function primitive(value: MaybeValue): string | number | bigint {
  return (value instanceof Scalar || value instanceof Float ? value.value : value) as string | number | bigint;
}

function incompatible(left: MaybeValue, right: MaybeValue): FunctionError {
  return new FunctionError(`incompatible types for comparison: ${typeName(left)} and ${typeName(right)}`);
}

function isComparable(type: GoType): boolean {
  return type.kind !== 'slice' && type.kind !== 'map' && (type.fields ?? []).every((field) => isComparable(field.type));
}

function compositesEqual(left: NonNullable<Value>, right: NonNullable<Value>, budget: Budget): boolean {
  if (kindOf(left) !== kindOf(right)) {
    const shown = sprintf('%s', [left], budget);
    throw new FunctionError(
      `non-comparable types ${shown}: ${typeName(left)}, ${typeName(right)}: ${formatV(right, budget)}`,
    );
  }
  if (isNil(left) || isNil(right)) return isNil(left) === isNil(right);
  if (!isComparable(typeOf(right))) {
    throw new FunctionError(`non-comparable type ${sprintf('%s', [right], budget)}: ${typeName(right)}`);
  }
  return left instanceof Pointer ? left.target === (right as Pointer).target : deepEqual(left, right, budget);
}

function equals(left: MaybeValue, right: MaybeValue, budget: Budget): boolean {
  if (typeof left === typeof right && typeof left !== 'object') return left === right;
  if (left == null || right == null) return isNil(left) && isNil(right);
  const family = familyOf(left);
  if (family !== familyOf(right)) throw incompatible(left, right);
  if (family === undefined) return compositesEqual(left, right, budget);
  // Loose equality compares a number with a bigint exactly.
  return family === 'complex' ? deepEqual(left, right, budget) : primitive(left) == primitive(right);
}

function isLess(left: MaybeValue, right: MaybeValue): boolean {
  const [family, otherFamily] = [familyOf(left), familyOf(right)];
  if (family !== undefined && otherFamily !== undefined) {
    if (family !== otherFamily) throw incompatible(left, right);
    if (family !== 'bool' && family !== 'complex') return primitive(left) < primitive(right);
  }
  throw new FunctionError('invalid type for comparison');
}

function isAtMost(left: MaybeValue, right: MaybeValue): boolean {
  return isLess(left, right) || primitive(left) == primitive(right);
}

export const comparisonFunctions: FunctionTable = {
  eq: define([RAW, variadic(RAW)], function (left, candidates) {
    if (candidates.length === 0) throw new FunctionError('missing argument for comparison');
    for (const right of candidates) if (equals(left, right, this)) return true;
    return false;
  }),
  ne: define([RAW, RAW], function (left, right) {
    return !equals(left, right, this);
  }),
  lt: define([RAW, RAW], isLess),
  le: define([RAW, RAW], isAtMost),
  gt: define([RAW, RAW], (left, right) => !isAtMost(left, right)),
  ge: define([RAW, RAW], (left, right) => !isLess(left, right)),
};
