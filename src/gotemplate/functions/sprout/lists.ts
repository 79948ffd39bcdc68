import { FunctionError } from '../../errors.ts';
import { ITEM_BYTES, type Budget } from '../../runtime/budget.ts';
import type { Context } from '../../runtime/context.ts';
import { GoMap } from '../../values/map.ts';
import { ANY, INT, STRINGS } from '../../values/types.ts';
import { kindOf, Slice, typeName, type Value } from '../../values/value.ts';
import { define, variadic, type FunctionTable, type GoFunction } from '../define.ts';
import { orElse } from '../explained.ts';
import { castInt64 } from './conversion.ts';
import { collectionLast, fromSprig } from './sharing.ts';

function listArgument(value: Value, action: string, complain: (value: Value) => string): Slice {
  if (value instanceof Slice) return value;
  throw new FunctionError(value === null ? `cannot ${action} nil` : complain(value));
}

/** Sprig's function, behind Sprout's complaints about a last argument that is no list. */
function shared(
  inner: GoFunction,
  action: string,
  complaint: string,
  check?: (list: Slice, first: unknown) => void,
): GoFunction {
  const complain = (value: Value) => `cannot ${complaint.replace('%s', kindOf(value))}`;
  return {
    ...inner,
    call(...args) {
      const list = listArgument(args.at(-1) as Value, action, complain);
      check?.(list, args[0]);
      return inner.call.apply(this, args);
    },
  };
}

const finding = (name: string) => shared(fromSprig(name), name, `find ${name} on type %s`);

function adding(name: string): GoFunction {
  return shared(collectionLast(name), `${name} to`, `${name} on type %s, the list must be the last argument`);
}

const notASlice = (value: Value) => `last argument must be a slice but got ${typeName(value)}`;

/** Sprout puts items in a Go map, which panics at lists and dicts. Its message differs while the map is empty. */
function checkHashable(items: readonly Value[], isLookup: (index: number) => boolean): void {
  const index = items.findIndex((item) => item instanceof Slice || item instanceof GoMap);
  if (index < 0) return;
  const type = typeName(items[index]);
  throw new FunctionError(
    isLookup(index) ? `hash of unhashable type: ${type}` : `runtime error: hash of unhashable type ${type}`,
  );
}

function checkChunkSize({ length }: Slice, size: unknown): void {
  if (size === 0) throw new FunctionError('runtime error: integer divide by zero');
  if ((size as number) < 0 && Math.trunc((length + (size as number) - 1) / (size as number)) !== 0) {
    throw new FunctionError('runtime error: makeslice: len out of range');
  }
}

function flatten(this: Budget, levels: number, value: Value): Slice {
  const flat: Value[] = [];
  const add = (list: Slice, depth: number): void => {
    for (const item of list.items) {
      this.visit(depth);
      if (item === null) throw new FunctionError('reflect: call of reflect.Value.Interface on zero Value');
      if (item instanceof Slice && depth !== levels) add(item, depth + 1);
      else this.reserve(flat.push(item) * ITEM_BYTES);
    }
  };
  add(
    listArgument(value, 'flatten', () => `cannot flatten on type ${kindOf(value)}`),
    0,
  );
  return new Slice(flat);
}

function slice(this: Context, args: Value[]): Value {
  const last = args.pop();
  if (last === undefined) throw new FunctionError('slice requires at least one argument');
  const list = listArgument(last, 'slice', notASlice);
  if (list.length === 0) return null;
  const [start = 0, end = list.length] = args.map((bound) => Number(orElse(() => castInt64(this, bound), 0n)));
  if (start < 0 || start > list.length) throw new FunctionError('start index out of bounds');
  if (end < start || end > list.length) throw new FunctionError('end index out of bounds');
  return new Slice(list.items.slice(start, end), list.type);
}

/** Sprig's function, except that a list from which no string is left gives a nil slice. */
function nilWhenEmpty(name: string): GoFunction {
  const inner = fromSprig(name);
  return define([ANY], function (value) {
    const strings = inner.call.call(this, value) as Slice;
    return strings.length === 0 && value instanceof Slice && strings !== value ? new Slice(null, STRINGS) : strings;
  });
}

const [has, chunk, concat, without] = ['has', 'chunk', 'concat', 'without'].map(fromSprig) as [
  GoFunction,
  GoFunction,
  GoFunction,
  GoFunction,
];

export const listFunctions = {
  append: adding('append'),
  prepend: adding('prepend'),
  first: finding('first'),
  last: finding('last'),
  rest: finding('rest'),
  initial: finding('initial'),
  reverse: finding('reverse'),
  compact: shared(fromSprig('compact'), 'compact', 'compact on type %s'),
  uniq: shared(fromSprig('uniq'), 'uniq', 'find uniq on type %s', ({ items }) =>
    checkHashable(items, (index) => index === 0),
  ),
  chunk: shared(
    define([INT, ANY], function (size, list) {
      return size > 0 ? chunk.call.call(this, size, list) : chunk.call.call(this, 1, new Slice([]));
    }),
    'chunk',
    'chunk type %s',
    checkChunkSize,
  ),
  has: define([ANY, ANY], function (wanted, list) {
    if (list !== null && !(list instanceof Slice)) throw new FunctionError(`cannot find has on type ${kindOf(list)}`);
    return has.call.call(this, wanted, list);
  }),
  without: define([variadic(ANY)], function (args) {
    if (args.length < 2) throw new FunctionError('without requires at least two arguments');
    const list = listArgument(args.pop() as Value, 'without', notASlice);
    checkHashable([...args, ...list.items], () => false);
    return without.call.call(this, list, args);
  }),
  concat: define([variadic(ANY)], function (values) {
    const all = concat.call.call(
      this,
      values.filter((value) => value instanceof Slice),
    ) as Slice;
    return all.isNil ? new Slice([]) : all;
  }),
  slice: define([variadic(ANY)], slice),
  flattenDepth: define([INT, ANY], flatten),
  flatten: define([ANY], function (list) {
    return flatten.call(this, -1, list);
  }),
  strSlice: nilWhenEmpty('toStrings'),
  sortAlpha: nilWhenEmpty('sortAlpha'),
} satisfies FunctionTable;
