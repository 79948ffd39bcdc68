import type { Program } from '../../regex/program.ts';
import { programFor } from '../../regex/regex.ts';
import type { Search } from '../../regex/search.ts';
import { ITEM_BYTES, type Budget } from '../../runtime/budget.ts';
import { GoMap } from '../../values/map.ts';
import { INT, sliceOf, STRING, STRING_MAP, STRINGS, type GoType } from '../../values/types.ts';
import { Slice, type Value } from '../../values/value.ts';
import { define, type FunctionTable } from '../define.ts';
import { collectMatches, strictRegexFunctions } from '../regexes.ts';

type MatchReader = (program: Program, search: Search) => Value;

const BYTES_PER_MATCH = 200;

const allGroups: MatchReader = ({ groupNames }, search) =>
  new Slice(
    groupNames.map((_, index) => search.group(index)),
    STRINGS,
  );

const namedGroups: MatchReader = ({ groupNames }, search) =>
  new GoMap(
    new Map(groupNames.flatMap((name, index) => (name === '' ? [] : [[name, search.group(index)]]))),
    STRING_MAP,
  );

function readMatches(budget: Budget, pattern: string, text: string, limit: number, read: MatchReader): Value[] {
  const program = programFor(pattern, budget);
  return collectMatches(budget, program, text, limit, (search) => {
    budget.allocate(BYTES_PER_MATCH + program.groupNames.length * ITEM_BYTES * 3);
    return read(program, search);
  });
}

function firstMatch(read: MatchReader, none: () => Value) {
  return define([STRING, STRING], function (pattern, text) {
    return readMatches(this, pattern, text, 1, read)[0] ?? none();
  });
}

function everyMatch(read: MatchReader, type: GoType) {
  const listType = sliceOf(type);
  return define([STRING, INT, STRING], function (pattern, limit, text) {
    return new Slice(readMatches(this, pattern, text, limit, read), listType);
  });
}

export const regexFunctions = {
  ...strictRegexFunctions,
  regexFindGroups: firstMatch(allGroups, () => new Slice([], STRINGS)),
  regexFindAllGroups: everyMatch(allGroups, STRINGS),
  regexFindNamed: firstMatch(namedGroups, () => new GoMap(new Map(), STRING_MAP)),
  regexFindAllNamed: everyMatch(namedGroups, STRING_MAP),
} satisfies FunctionTable;
