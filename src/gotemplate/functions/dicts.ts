import { FunctionError } from '../errors.ts';
import { CONTAINER_BYTES, ITEM_BYTES, type Budget } from '../runtime/budget.ts';
import { AnyMap } from '../values/any-map.ts';
import { isTrue } from '../values/compare.ts';
import { GoMap } from '../values/map.ts';
import { ANY, DICT, STRING, STRINGS, type GoType } from '../values/types.ts';
import { Pointer, Slice, typeName, type Value } from '../values/value.ts';
import { toStr } from './conversion.ts';
import { BORROWS, define, variadic, type FunctionTable, type GoFunction, type Traits } from './define.ts';

const CHANGES_DICT: Traits = { ...BORROWS, changes: 'dict' };

function setEntry(dict: GoMap, key: string, value: Value, budget: Budget): GoMap {
  budget.allocate(dict.isEmpty ? CONTAINER_BYTES : 2 * ITEM_BYTES);
  dict.set(key, value);
  return dict;
}

export function pick(dict: GoMap, keys: readonly string[]): GoMap {
  const picked = new GoMap();
  for (const key of keys) {
    const value = dict.get(key);
    if (value !== undefined) picked.set(key, value);
  }
  return picked;
}

export function omit(dict: GoMap, keys: readonly string[], budget: Budget): GoMap {
  budget.step(dict.size * 2);
  const kept = new Map<string, Value>();
  dict.entries().forEach((value, key) => kept.set(key, value));
  for (const key of keys) kept.delete(key);
  return new GoMap(kept);
}

interface MergeRules {
  readonly overwrite: boolean;
  readonly isEmpty: (existing: Value | undefined) => boolean;
}

const isZero = (value: Value | undefined) => !isTrue(value instanceof Pointer ? value.target : value);

/** The rules of the mergo library: maps merge into maps, and without `overwrite` only an empty value is replaced. */
function mergeInto(target: GoMap, source: GoMap, rules: MergeRules, budget: Budget, depth: number): void {
  budget.visit(depth);
  if (target.isNil) return;
  if (source instanceof AnyMap) {
    if (!(target instanceof AnyMap))
      throw new FunctionError('reflect.Value.MapIndex: value of type interface {} is not assignable to type string');
    source.otherKeys.forEach((key, slot) => target.otherKeys.set(slot, key));
  }
  const store = (key: string, value: Value) => {
    if (target.type.elem !== ANY && target.type.elem !== source.type.elem) {
      const [from, to] = [source.type.elem?.name, target.type.elem?.name];
      throw new FunctionError(`reflect.Value.SetMapIndex: value of type ${from} is not assignable to type ${to}`);
    }
    setEntry(target, key, value, budget);
  };
  for (const [key, incoming] of source.entries()) {
    budget.step(6);
    const existing = target.get(key);
    if (incoming instanceof GoMap && existing instanceof GoMap) {
      mergeInto(existing, incoming, rules, budget, depth + 1);
      if (!rules.isEmpty(existing)) continue;
    }
    if (rules.overwrite || (incoming !== null && rules.isEmpty(existing))) store(key, incoming);
  }
}

export function merging(overwrite: boolean, isEmpty = isZero): GoFunction {
  const rules = { overwrite, isEmpty };
  return define(
    [DICT, variadic(DICT)],
    function (first, sources) {
      const target = first.isNil && sources.some((source) => !source.isNil) ? new GoMap() : first;
      for (const source of sources) mergeInto(target, source, rules, this, 0);
      return target;
    },
    { ...BORROWS, changes: 'any' },
  );
}

/** Go's type assertion, with the panic that it raises. */
function asserted<Result>(value: Value, type: GoType<Result>): Result {
  if (typeName(value) === type.name) return value as Result;
  throw new FunctionError(
    `interface conversion: interface {} is ${value === null ? 'nil' : typeName(value)}, not ${type.name}`,
  );
}

function dig(args: Value[]): Value {
  if (args.length < 3) throw new FunctionError('dig needs at least three arguments');
  let found: Value | undefined = asserted(args.pop() as Value, DICT);
  const fallback = args.pop() as Value;
  for (const key of args.map((arg) => asserted(arg, STRING))) {
    found = asserted(found, DICT).get(key);
    if (found === undefined) return fallback;
  }
  return found;
}

const [merge, mergeOverwrite] = [merging(false), merging(true)];

export const dictFunctions: FunctionTable = {
  dict: define([variadic(ANY)], function (pairs) {
    if (pairs.length === 0) return new GoMap();
    const entries = new Map<string, Value>();
    for (let index = 0; index < pairs.length; index += 2) {
      entries.set(toStr(pairs[index] as Value, this), index + 1 < pairs.length ? (pairs[index + 1] as Value) : '');
    }
    return new GoMap(entries);
  }),
  get: define(
    [DICT, STRING],
    (dict, key) => {
      const value = dict.get(key);
      return value === undefined ? '' : value;
    },
    BORROWS,
  ),
  set: define(
    [DICT, STRING, ANY],
    function (dict, key, value) {
      return setEntry(dict, key, value, this);
    },
    CHANGES_DICT,
  ),
  unset: define([DICT, STRING], (dict, key) => (dict.delete(key), dict), CHANGES_DICT),
  hasKey: define([DICT, STRING], (dict, key) => dict.has(key)),
  pluck: define(
    [STRING, variadic(DICT)],
    (key, dicts) => new Slice(dicts.map((dict) => dict.get(key)).filter((value) => value !== undefined)),
  ),
  // Go gives keys and values in a random order. Sorted is one of those, and keeps renders reproducible.
  keys: define([variadic(DICT)], function (dicts) {
    this.reserve(dicts.reduce((count, dict) => count + dict.size, 0) * ITEM_BYTES);
    return new Slice(
      dicts.length === 1 ? (dicts[0] as GoMap).sortedKeys(this) : dicts.flatMap((dict) => dict.sortedKeys(this)),
      STRINGS,
    );
  }),
  values: define([DICT], function (dict) {
    return new Slice(dict.sortedKeys(this).map((key) => dict.get(key) as Value));
  }),
  pick: define([DICT, variadic(STRING)], pick),
  omit: define([DICT, variadic(STRING)], function (dict, keys) {
    return omit(dict, keys, this);
  }),
  dig: define([variadic(ANY)], dig, BORROWS),
  merge,
  mergeOverwrite,
  mustMerge: merge,
  mustMergeOverwrite: mergeOverwrite,
};
