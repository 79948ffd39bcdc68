import { FunctionError } from '../errors.ts';
import { CONTAINER_BYTES, ITEM_BYTES, type Budget } from '../runtime/budget.ts';
import { deepEqual } from '../values/compare.ts';
import { AnyMap } from '../values/any-map.ts';
import { GoMap } from '../values/map.ts';
import { ANY, STRING } from '../values/types.ts';
import { kindOf, Slice, typeName, type Value } from '../values/value.ts';
import { BORROWS, define, type FunctionTable } from './define.ts';

/** Only maps and slices can change, so all else is shared. */
function copyDeeply(value: Value, budget: Budget, depth = 0): Value {
  budget.visit(depth);
  if (!(value instanceof GoMap || value instanceof Slice) || value.isNil) return value;
  if (value instanceof Slice) {
    budget.allocate(CONTAINER_BYTES + value.length * ITEM_BYTES);
    return new Slice(
      value.items.map((item) => copyDeeply(item, budget, depth + 1)),
      value.type,
    );
  }
  budget.allocate(CONTAINER_BYTES + value.size * 2 * ITEM_BYTES);
  const entries = new Map<string, Value>();
  value.entries().forEach((item, key) => entries.set(key, copyDeeply(item, budget, depth + 1)));
  return value instanceof AnyMap ? new AnyMap(entries, new Map(value.otherKeys)) : new GoMap(entries, value.type);
}

const deepCopy = define(
  [ANY],
  function (value) {
    if (value === null) throw new FunctionError('reflect: call of reflect.Value.Type on zero Value');
    return copyDeeply(value, this);
  },
  BORROWS,
);

export const reflectionFunctions: FunctionTable = {
  typeOf: define([ANY], typeName),
  typeIs: define([STRING, ANY], (name, value) => name === typeName(value)),
  typeIsLike: define([STRING, ANY], (name, value) => [name, `*${name}`].includes(typeName(value))),
  kindOf: define([ANY], kindOf),
  kindIs: define([STRING, ANY], (name, value) => name === kindOf(value)),
  deepEqual: define([ANY, ANY], function (left, right) {
    return deepEqual(left, right, this);
  }),
  deepCopy,
  mustDeepCopy: deepCopy,
};
