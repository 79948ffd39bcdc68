import { FunctionError, NIL_DEREFERENCE } from '../errors.ts';
import { CONTAINER_BYTES, ITEM_BYTES, type Budget } from '../runtime/budget.ts';
import { ByteBuilder } from '../values/bytes.ts';
import { deepEqual, isTrue } from '../values/compare.ts';
import { sortStrings } from '../values/map.ts';
import { ANY, INT, INTS, LIST, sliceOf, STRINGS } from '../values/types.ts';
import { kindOf, Slice, type Value } from '../values/value.ts';
import { toInt64, toStr, toStrings } from './conversion.ts';
import { BORROWS, define, variadic, type FunctionTable, type GoFunction } from './define.ts';

/** `complaint` is Sprig's message, with %s for the kind. */
function asSlice(value: Value, complaint: string): Slice {
  if (value instanceof Slice) return value;
  throw new FunctionError(value === null ? NIL_DEREFERENCE : complaint.replace('%s', kindOf(value)));
}

export function includes(items: readonly Value[], wanted: Value, budget: Budget): boolean {
  if (typeof wanted === 'object') return items.some((item) => deepEqual(wanted, item, budget));
  budget.step((items.length >> 3) * (typeof wanted === 'string' ? 1 + (wanted.length >> 8) : 1));
  return items.includes(wanted);
}

export function distinct(items: readonly Value[], budget: Budget): Value[] {
  const primitives = new Set<Value>();
  const others: Value[] = [];
  return items.filter((item) => {
    if (typeof item === 'object') return !includes(others, item, budget) && others.push(item) > 0;
    budget.step(typeof item === 'string' && item.length > 1024 ? primitives.size + (item.length >> 6) : 4);
    return primitives.size < primitives.add(item).size;
  });
}

function appendTo(list: Slice, item: Value, budget: Budget): Slice {
  budget.allocate(2 * ITEM_BYTES + (list.canGrow ? 0 : list.length * 8));
  return list.appended(item);
}

export function chunked(size: number, items: readonly Value[], budget: Budget): Slice {
  const count = Math.floor((items.length - 1) / size) + 1;
  if (!(count >= 0 && Number.isFinite(count)) || (size < 0 && count > 0 && items.length % size === 0)) {
    throw new FunctionError('runtime error: makeslice: len out of range');
  }
  budget.allocate(count * CONTAINER_BYTES + items.length * 8);
  const chunks = Array.from(
    { length: count },
    (_, index) => new Slice(items.slice(index * size, index * size + Math.abs(size))),
  );
  return new Slice(chunks, sliceOf(LIST));
}

/** How many numbers lie from `start` up to `stop`, in steps of `step`. */
function stepsBetween(start: number, stop: number, step: number): number {
  return step === 0 ? 0 : Math.max(0, Math.ceil((stop - start) / step));
}

function untilStep(start: number, stop: number, step: number, budget: Budget): Slice {
  const count = stepsBetween(start, stop, step);
  budget.allocate(CONTAINER_BYTES + count * 8);
  budget.step(count >> 2);
  const numbers = new Array<number>(count);
  for (let index = 0; index < count; index++) numbers[index] = start + index * step;
  return new Slice(numbers, INTS);
}

function sequence(bounds: number[], budget: Budget): string {
  if (bounds.length === 0 || bounds.length > 3) return '';
  const start = bounds.length === 1 ? 1 : (bounds[0] as number);
  const end = bounds.at(-1) as number;
  const direction = end < start ? -1 : 1;
  const step = bounds.length === 3 ? (bounds[1] as number) : direction;
  const count = stepsBetween(start, end + direction, step);
  budget.reserve(count * 2);
  budget.step(count * 2);
  const result = new ByteBuilder();
  for (let index = 0; index < count; index++) {
    result.add(index === 0 ? `${start}` : ` ${start + index * step}`);
    budget.reserve(result.length);
  }
  return result.toString();
}

function reshaping(
  complaint: string,
  reshape: (items: readonly Value[], budget: Budget) => Value[] | null,
): GoFunction {
  return define([ANY], function (list) {
    const { items } = asSlice(list, complaint);
    this.step(items.length >> 2);
    return new Slice(reshape(items, this));
  });
}

function end(name: string, pick: (list: Slice) => number): GoFunction {
  return define(
    [ANY],
    (value) => {
      const list = asSlice(value, `Cannot find ${name} on type %s`);
      return list.length === 0 ? null : list.at(pick(list));
    },
    BORROWS,
  );
}

const append = define(
  [ANY, ANY],
  function (list, item) {
    return appendTo(asSlice(list, 'Cannot push on type %s'), item, this);
  },
  BORROWS,
);

/** Each of these has a `must` twin, which in a template behaves the same. */
const twinned: FunctionTable = {
  append,
  push: append,
  prepend: define(
    [ANY, ANY],
    (list, item) => new Slice([item].concat(asSlice(list, 'Cannot prepend on type %s').items)),
  ),
  first: end('first', () => 0),
  last: end('last', (list) => list.length - 1),
  rest: reshaping('Cannot find rest on type %s', (items) => (items.length > 0 ? items.slice(1) : null)),
  initial: reshaping('Cannot find initial on type %s', (items) => (items.length > 0 ? items.slice(0, -1) : null)),
  reverse: reshaping('Cannot find reverse on type %s', (items) => items.toReversed()),
  compact: reshaping('Cannot compact on type %s', (items) => items.filter(isTrue)),
  uniq: reshaping('Cannot find uniq on type %s', distinct),
  without: define([ANY, variadic(ANY)], function (list, unwanted) {
    const { items } = asSlice(list, 'Cannot find without on type %s');
    this.step(items.length * (1 + (unwanted.length >> 3)));
    return new Slice(items.filter((item) => !includes(unwanted, item, this)));
  }),
  has: define([ANY, ANY], function (wanted, list) {
    return list !== null && includes(asSlice(list, 'Cannot find has on type %s').items, wanted, this);
  }),
  slice: define([ANY, variadic(ANY)], (value, bounds) => {
    const list = asSlice(value, 'list should be type of slice or array but %s');
    if (list.length === 0) return null;
    const [start = 0, stop = list.length] = bounds.map((bound) => Number(toInt64(bound)));
    if (start < 0 || stop < start || stop > list.length)
      throw new FunctionError('reflect.Value.Slice: slice index out of bounds');
    return new Slice(list.items.slice(start, stop), list.type);
  }),
  chunk: define([INT, ANY], function (size, list) {
    return chunked(size, asSlice(list, 'Cannot chunk type %s').items, this);
  }),
};

const list = define([variadic(ANY)], (items) => new Slice(items));

export const listFunctions: FunctionTable = {
  ...twinned,
  ...Object.fromEntries(
    Object.entries(twinned).map(([name, twin]) => [`must${name.charAt(0).toUpperCase()}${name.slice(1)}`, twin]),
  ),
  list,
  tuple: list,
  concat: define([variadic(ANY)], function (lists) {
    const all: Value[] = [];
    for (const value of lists) {
      const { items } = asSlice(value, 'Cannot concat type %s as list');
      this.reserve((all.length + items.length) * ITEM_BYTES);
      for (const item of items) all.push(item);
    }
    return new Slice(all.length > 0 ? all : null);
  }),
  sortAlpha: define([ANY], function (value) {
    if (!(value instanceof Slice)) return new Slice([toStr(value, this)], STRINGS);
    if (value.type.name !== STRINGS.name) return new Slice(sortStrings(toStrings(value, this), this), STRINGS);
    // Sprig sorts a []string in place, and templates can see that.
    sortStrings(value.items as string[], this);
    return value;
  }),
  until: define(
    [INT],
    function (count) {
      return untilStep(0, count, count < 0 ? -1 : 1, this);
    },
    BORROWS,
  ),
  untilStep: define(
    [INT, INT, INT],
    function (start, stop, step) {
      return untilStep(start, stop, step, this);
    },
    BORROWS,
  ),
  seq: define([variadic(INT)], function (bounds) {
    return sequence(bounds, this);
  }),
};
