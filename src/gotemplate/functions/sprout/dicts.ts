import { FunctionError } from '../../errors.ts';
import { ITEM_BYTES, type Budget } from '../../runtime/budget.ts';
import { quoteWithin } from '../../strconv/quote.ts';
import type { GoMap } from '../../values/map.ts';
import { ANY, DICT } from '../../values/types.ts';
import { Slice, typeName, type Value } from '../../values/value.ts';
import { BORROWS, define, variadic, type FunctionTable } from '../define.ts';
import { merging, omit, pick } from '../dicts.ts';
import { explained } from '../explained.ts';
import { collectionLast } from './sharing.ts';
import { readEscapes } from './strings.ts';

const isDict = (value: Value | undefined): value is GoMap => typeName(value) === DICT.name;

/** Takes the dict off the end of the arguments, which leaves the keys. */
function popDict(args: Value[], tooFew: string): GoMap {
  if (args.length < 2) throw new FunctionError(tooFew);
  const dict = args.pop();
  if (!isDict(dict)) throw new FunctionError('last argument must be a map[string]any');
  return dict;
}

function selecting(name: string, select: (dict: GoMap, keys: readonly string[], budget: Budget) => GoMap) {
  return define([variadic(ANY)], function (args) {
    const dict = popDict(args, `${name} requires at least two arguments`);
    if (!args.every((key) => typeof key === 'string')) throw new FunctionError('all keys must be strings');
    return select(dict, args, this);
  });
}

function splitPath(path: string, budget: Budget): string[] {
  if (!/[.\\]/.test(path)) return [path];
  budget.reserve(path.length * ITEM_BYTES);
  const keys: string[] = [];
  let key = '';
  const endKey = () => {
    if (key === '') {
      throw new FunctionError(
        `empty key segment in path ${quoteWithin(path, budget)} (consecutive or leading/trailing dots)`,
      );
    }
    keys.push(key);
    key = '';
  };
  readEscapes(budget, path, '.', 'in key', (rune, isEscaped) =>
    rune === '.' && !isEscaped ? endKey() : (key += rune),
  );
  endKey();
  return keys;
}

function dig(this: Budget, args: Value[]): Value {
  let found: Value | undefined = popDict(
    args,
    'dig requires at least two arguments: a sequence of keys and a dictionary',
  );
  const paths = args.map((path, index) => {
    if (typeof path === 'string') return path;
    throw new FunctionError(`cannot parse keys: all keys must be strings, got ${typeName(path)} at position ${index}`);
  });
  let previous = '';
  for (const key of explained('cannot split keys', () => paths.flatMap((path) => splitPath(path, this)))) {
    if (!isDict(found)) {
      throw new FunctionError(
        `value at key ${quoteWithin(previous, this)} is not a nested dictionary but ${typeName(found)}`,
      );
    }
    found = found.get((previous = key));
    if (found === undefined) return null;
  }
  return found;
}

const isAbsent = (value: Value | undefined) => value == null;

export const dictFunctions = {
  get: collectionLast('get'),
  set: collectionLast('set'),
  unset: collectionLast('unset'),
  hasKey: collectionLast('hasKey'),
  values: define([variadic(DICT)], function (dicts) {
    this.reserve(dicts.reduce((count, dict) => count + dict.size, 0) * ITEM_BYTES);
    return new Slice(dicts.flatMap((dict) => dict.sortedKeys(this).map((key) => dict.get(key) as Value)));
  }),
  pick: selecting('pick', pick),
  omit: selecting('omit', omit),
  dig: define([variadic(ANY)], dig, BORROWS),
  merge: merging(false, isAbsent),
  mergeOverwrite: merging(true, isAbsent),
} satisfies FunctionTable;
