import type { Budget } from '../runtime/budget.ts';
import { GoMap } from './map.ts';
import { Complex, Float, Pointer, Scalar, Slice, Struct, type MaybeValue, type Value } from './value.ts';

/** What `if` tests, and the opposite of Sprig's `empty`. */
export function isTrue(value: MaybeValue): boolean {
  if (typeof value !== 'object' || value === null) return Boolean(value);
  if (value instanceof GoMap) return !value.isEmpty;
  if (value instanceof Slice) return value.length > 0;
  if (value instanceof Float) return value.value !== 0;
  if (value instanceof Scalar) return Boolean(value.value);
  if (value instanceof Complex) return value.real !== 0 || value.imaginary !== 0;
  return value instanceof Pointer ? value.target !== null : true;
}

export function isNil(value: MaybeValue): boolean {
  if (value instanceof GoMap || value instanceof Slice) return value.isNil;
  return value instanceof Pointer ? value.target === null : value == null;
}

/** Go's reflect.DeepEqual. */
export function deepEqual(left: Value, right: Value, budget: Budget, depth = 0): boolean {
  budget.visit(depth);
  if (typeof left === 'string') budget.step(left.length >> 8);
  if (typeof left !== 'object' || typeof right !== 'object' || left === null || right === null) return left === right;
  if (left.type.name !== right.type.name || isNil(left) !== isNil(right)) return false;
  if (left instanceof Float || left instanceof Scalar) return left.value === (right as Float | Scalar).value;
  if (left === right) return true;

  const equal = (one: Value, other: MaybeValue) => other !== undefined && deepEqual(one, other, budget, depth + 1);
  if (left instanceof Slice && right instanceof Slice) {
    return left.length === right.length && left.items.every((item, index) => equal(item, right.at(index)));
  }
  if (left instanceof GoMap && right instanceof GoMap) {
    if (left.size !== right.size) return false;
    for (const [key, value] of left.entries()) if (!equal(value, right.get(key))) return false;
    return true;
  }
  if (left instanceof Struct && right instanceof Struct) {
    return (left.type.fields ?? []).every((_, index) => equal(left.field(index), right.field(index)));
  }
  if (left instanceof Pointer && right instanceof Pointer) return equal(left.target, right.target);
  return (
    left instanceof Complex &&
    right instanceof Complex &&
    left.real === right.real &&
    left.imaginary === right.imaginary
  );
}
