import { FunctionError } from '../errors.ts';
import { formatV, sprintSpaced } from '../fmt/print.ts';
import { ITEM_BYTES, type Budget } from '../runtime/budget.ts';
import { quoteWithin } from '../strconv/quote.ts';
import { ByteBuilder, encodeRune, runeAt, runeWidth } from '../values/bytes.ts';
import { GoMap } from '../values/map.ts';
import { replaceAll, searchable, split, trimFunc, trimSpace } from '../values/strings.ts';
import { ANY, INT, STRING, STRING_MAP, STRINGS } from '../values/types.ts';
import { isSpace } from '../values/unicode.ts';
import { Slice, type Value } from '../values/value.ts';
import { toStr, toStrings } from './conversion.ts';
import { define, variadic, type FunctionTable, type GoFunction, type Traits } from './define.ts';

const KEEPS_STRUCTURE: Traits = { structure: 'keeps' };

function repeat(count: number, text: string, budget: Budget): string {
  if (count < 0) throw new FunctionError('strings: negative Repeat count');
  if (text === '') return '';
  budget.reserve(count * text.length);
  return text.repeat(count);
}

function indenting(prefix: string): GoFunction {
  return define(
    [INT, STRING],
    function (width, text) {
      const padding = repeat(width, ' ', this);
      return prefix + padding + replaceAll(text, '\n', `\n${padding}`, this);
    },
    KEEPS_STRUCTURE,
  );
}

/** Go's `text[start:end]`, with the panics that it raises. */
export function sliceBytes(text: string, start: number, end: number): string {
  let bounds;
  if (end < 0) bounds = `[:${end}]`;
  else if (end > text.length) bounds = `[:${end}] with length ${text.length}`;
  else if (start < 0) bounds = `[${start}:]`;
  else if (start > end) bounds = `[${start}:${end}]`;
  else return text.slice(start, end);
  throw new FunctionError(`runtime error: slice bounds out of range ${bounds}`);
}

/** At most `width` bytes that show the one at `offset`, with dots for what is cut on either side. */
function abbreviate(text: string, offset: number, width: number): string {
  if (text.length <= width) return text;
  const room = width - 3;
  const start = Math.min(offset, text.length - room);
  if (start <= 4) return `${text.slice(0, room)}...`;
  return start + room < text.length ? `...${abbreviate(text.slice(start), 0, room)}` : `...${text.slice(-room)}`;
}

function wrap(text: string, width: number, lineBreak: string, breaksWords: boolean, budget: Budget): string {
  const result = new ByteBuilder();
  let start = 0;
  while (text.length - start > width) {
    budget.step(3);
    if (text[start] === ' ') {
      start++;
      continue;
    }
    const lastSpace = text.slice(start, start + width + 1).lastIndexOf(' ');
    const end = lastSpace >= 0 ? start + lastSpace : breaksWords ? start + width : text.indexOf(' ', start + width);
    if (end < 0) break;
    result.add(text.slice(start, end) + lineBreak);
    budget.reserve(result.length);
    start = text[end] === ' ' ? end + 1 : end;
  }
  return result.toString() + text.slice(start);
}

/** Sprig's `nospace` and `initials` take each byte for a rune, which garbles UTF-8. */
function keepBytes(text: string, keeps: (byte: number, previous: number) => boolean, budget: Budget): string {
  budget.step(text.length);
  budget.reserve(text.length * 2);
  const result = new ByteBuilder();
  for (let index = 0; index < text.length; index++) {
    const byte = text.charCodeAt(index);
    if (keeps(byte, index === 0 ? 0x20 : text.charCodeAt(index - 1))) result.add(encodeRune(byte));
  }
  return result.toString();
}

function quoting(enclose: (value: Value, budget: Budget) => string): GoFunction {
  return define([variadic(ANY)], function (values) {
    let result = '';
    for (const value of values) {
      if (value === null) continue;
      result += result === '' ? enclose(value, this) : ` ${enclose(value, this)}`;
      this.reserve(result.length);
    }
    return result;
  });
}

function numbered(parts: string[], budget: Budget): GoMap {
  budget.reserve(parts.length * 3 * ITEM_BYTES);
  budget.step(parts.length * 4);
  const entries = new Map<string, Value>();
  parts.forEach((part, index) => entries.set(`_${index}`, part));
  return new GoMap(entries, STRING_MAP);
}

const trimAll = define([STRING, STRING], function (characters, text) {
  this.step((characters.length + text.length) >> 1);
  const runes = new Set<number>();
  for (let index = 0; index < characters.length; index += runeWidth(characters, index))
    runes.add(runeAt(characters, index));
  return trimFunc(text, (rune) => runes.has(rune));
});

export const stringFunctions: FunctionTable = {
  quote: quoting((value, budget) => quoteWithin(toStr(value, budget), budget)),
  squote: quoting((value, budget) => `'${formatV(value, budget)}'`),
  cat: define([variadic(ANY)], function (values) {
    return sprintSpaced(
      values.filter((value) => value !== null),
      this,
    );
  }),
  join: define([STRING, ANY], function (separator, list) {
    const parts = toStrings(list, this);
    this.reserve(parts.reduce((length, part) => length + part.length + separator.length, 0));
    return parts.join(separator);
  }),
  indent: indenting(''),
  nindent: indenting('\n'),
  repeat: define([INT, STRING], function (count, text) {
    return repeat(count, text, this);
  }),
  replace: define([STRING, STRING, STRING], function (old, replacement, text) {
    return replaceAll(text, old, replacement, this);
  }),
  contains: define([STRING, STRING], function (part, text) {
    return searchable(text, part, this).includes(part);
  }),
  hasPrefix: define([STRING, STRING], (prefix, text) => text.startsWith(prefix)),
  hasSuffix: define([STRING, STRING], (suffix, text) => text.endsWith(suffix)),
  trim: define([STRING], trimSpace, KEEPS_STRUCTURE),
  trimAll,
  trimall: trimAll,
  trimPrefix: define(
    [STRING, STRING],
    (prefix, text) => (text.startsWith(prefix) ? text.slice(prefix.length) : text),
    KEEPS_STRUCTURE,
  ),
  trimSuffix: define(
    [STRING, STRING],
    (suffix, text) => (text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text),
    KEEPS_STRUCTURE,
  ),
  trunc: define([INT, STRING], (length, text) => (length < 0 ? text.slice(length) : text.slice(0, length))),
  substr: define([INT, INT, STRING], (start, end, text) => {
    if (start < 0) return sliceBytes(text, 0, end);
    return sliceBytes(text, start, end < 0 || end > text.length ? text.length : end);
  }),
  abbrev: define([INT, STRING], (width, text) => (width < 4 ? text : abbreviate(text, 0, width))),
  abbrevboth: define([INT, INT, STRING], (offset, width, text) =>
    width < (offset > 0 ? 7 : 4) ? text : abbreviate(text, offset, width),
  ),
  wrap: define([INT, STRING], function (width, text) {
    return wrap(text, Math.max(width, 1), '\n', false, this);
  }),
  wrapWith: define([INT, STRING, STRING], function (width, lineBreak, text) {
    return wrap(text, Math.max(width, 1), lineBreak || '\n', true, this);
  }),
  nospace: define([STRING], function (text) {
    return /[\t-\r \x85\xa0]/.test(text) ? keepBytes(text, (byte) => !isSpace(byte), this) : text;
  }),
  initials: define([STRING], function (text) {
    return keepBytes(text, (byte, previous) => isSpace(previous) && !isSpace(byte), this);
  }),
  plural: define([STRING, STRING, INT], (one, many, count) => (count === 1 ? one : many)),
  splitList: define([STRING, STRING], function (separator, text) {
    return new Slice(split(text, separator, -1, this), STRINGS);
  }),
  split: define([STRING, STRING], function (separator, text) {
    return numbered(split(text, separator, -1, this), this);
  }),
  splitn: define([STRING, INT, STRING], function (separator, limit, text) {
    return numbered(split(text, separator, limit, this), this);
  }),
};
