import { FunctionError } from '../errors.ts';
import { sprintf } from '../fmt/print.ts';
import type { Program } from '../regex/program.ts';
import { parseReplacement, programFor, replaceMatches, splitAtMatches } from '../regex/regex.ts';
import { Search } from '../regex/search.ts';
import { ITEM_BYTES, type Budget } from '../runtime/budget.ts';
import { INT, STRING, STRINGS } from '../values/types.ts';
import { Slice } from '../values/value.ts';
import { define, ignoringErrors, type FunctionTable, type GoFunction } from './define.ts';

/** What `read` makes of each of the first `limit` matches. A negative limit means all. */
export function collectMatches<Item>(
  budget: Budget,
  program: Program,
  text: string,
  limit: number,
  read: (search: Search) => Item,
): Item[] {
  const search = new Search(program, text, budget);
  const items: Item[] = [];
  while (items.length !== limit && search.advance()) {
    budget.reserve(items.length * ITEM_BYTES * 2);
    items.push(read(search));
  }
  return items;
}

/** The functions that report a bad pattern as an error: Sprig's `must` forms, and Sprout's only ones. */
export const strictRegexFunctions = {
  regexMatch: define([STRING, STRING], function (pattern, text) {
    return new Search(programFor(pattern, this), text, this).advance();
  }),
  regexFind: define([STRING, STRING], function (pattern, text) {
    const search = new Search(programFor(pattern, this), text, this);
    return search.advance() ? search.group(0) : '';
  }),
  regexFindAll: define([STRING, STRING, INT], function (pattern, text, limit) {
    const matches = collectMatches(this, programFor(pattern, this), text, limit, (search) => search.group(0));
    return new Slice(matches.length > 0 ? matches : null, STRINGS);
  }),
  regexReplaceAll: define([STRING, STRING, STRING], function (pattern, text, replacement) {
    return replaceMatches(programFor(pattern, this), text, parseReplacement(replacement, this), this);
  }),
  regexReplaceAllLiteral: define([STRING, STRING, STRING], function (pattern, text, replacement) {
    return replaceMatches(programFor(pattern, this), text, [replacement], this);
  }),
  regexSplit: define([STRING, STRING, INT], function (pattern, text, limit) {
    const program = programFor(pattern, this);
    if (limit === 0) return new Slice(null, STRINGS);
    return new Slice(text === '' && pattern !== '' ? [''] : splitAtMatches(program, text, limit, this), STRINGS);
  }),
};

/** Sprig's plain forms use Go's MustCompile, whose panic repeats the pattern. */
function panicking(strict: GoFunction): GoFunction {
  return {
    ...strict,
    call(pattern, text, third) {
      try {
        return strict.call.call(this, pattern, text, third);
      } catch (error) {
        if (!(error instanceof FunctionError)) throw error;
        throw new FunctionError(sprintf('regexp: Compile(%#q): %s', [pattern as string, error.message], this));
      }
    },
  };
}

const { regexMatch, regexFind, regexFindAll, regexReplaceAll, regexReplaceAllLiteral, regexSplit } =
  strictRegexFunctions;

export const regexFunctions = {
  regexMatch: ignoringErrors(regexMatch, () => false),
  regexFind: panicking(regexFind),
  regexFindAll: panicking(regexFindAll),
  regexReplaceAll: panicking(regexReplaceAll),
  regexReplaceAllLiteral: panicking(regexReplaceAllLiteral),
  regexSplit: panicking(regexSplit),
  mustRegexMatch: regexMatch,
  mustRegexFind: regexFind,
  mustRegexFindAll: regexFindAll,
  mustRegexReplaceAll: regexReplaceAll,
  mustRegexReplaceAllLiteral: regexReplaceAllLiteral,
  mustRegexSplit: regexSplit,
  regexQuoteMeta: define([STRING], function (text) {
    this.reserve(text.length * 2);
    this.step(text.length >> 1);
    return text.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&');
  }),
} satisfies FunctionTable;
