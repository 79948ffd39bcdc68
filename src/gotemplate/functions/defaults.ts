import { isTrue } from '../values/compare.ts';
import { ANY, BOOL } from '../values/types.ts';
import { BORROWS, define, variadic, type FunctionTable } from './define.ts';

export const defaultFunctions: FunctionTable = {
  hello: define([], () => 'Hello!'),
  default: define(
    [ANY, variadic(ANY)],
    (fallback, given) => (isTrue(given[0]) ? (given[0] ?? null) : fallback),
    BORROWS,
  ),
  empty: define([ANY], (value) => !isTrue(value)),
  coalesce: define([variadic(ANY)], (values) => values.find(isTrue) ?? null, BORROWS),
  all: define([variadic(ANY)], (values) => values.every(isTrue)),
  any: define([variadic(ANY)], (values) => values.some(isTrue)),
  ternary: define([ANY, ANY, BOOL], (ifTrue, ifFalse, condition) => (condition ? ifTrue : ifFalse), BORROWS),
};
