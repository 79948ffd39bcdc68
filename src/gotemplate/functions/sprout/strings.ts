import { FunctionError } from '../../errors.ts';
import { formatV } from '../../fmt/print.ts';
import type { Budget } from '../../runtime/budget.ts';
import { quoteWithin } from '../../strconv/quote.ts';
import { ByteBuilder, encodeRune, mapRunes, runeAt, runeCount, runeWidth } from '../../values/bytes.ts';
import { ANY, INT, STRING } from '../../values/types.ts';
import { isLetter, isSpace } from '../../values/unicode.ts';
import { define, variadic, type FunctionTable } from '../define.ts';
import { sliceBytes } from '../strings.ts';
import { onRunes } from './cases.ts';

const BACKSLASH = 0x5c;

/** Skips nils, but not the space after a leading one. */
function spaced(enclose: (text: string, budget: Budget) => string) {
  return define([variadic(ANY)], function (values) {
    let result = '';
    values.forEach((value, index) => {
      if (value !== null) result += (index > 0 ? ' ' : '') + enclose(formatV(value, this), this);
      this.reserve(result.length);
    });
    return result;
  });
}

function* runesOf(text: string, budget: Budget): Generator<number> {
  budget.step(text.length * 2);
  for (let index = 0; index < text.length; index += runeWidth(text, index)) yield runeAt(text, index);
}

function ellipsis(this: Budget, offset: number, width: number, text: string): string {
  if (width < (offset > 0 ? 7 : 4)) return text;
  this.step(text.length * 2);
  const length = runeCount(text);
  if (length <= Math.max(width, offset)) return sliceBytes(text, offset, text.length);
  const end = offset + width - (offset > 0 ? 6 : 3);
  if (offset < 0) sliceBytes(text, offset, Math.min(end, 0));
  let index = -1;
  const kept = mapRunes(text, (rune) => (++index >= offset && index < end ? rune : -1));
  return `${offset > 0 ? '...' : ''}${kept}...`;
}

/** Sprout takes the first byte of each word for a rune, and leaves a NUL for one that is no letter. */
function initials(text: string): string {
  const result = new ByteBuilder();
  for (const [word] of text.matchAll(/[^ ]+/g)) {
    const byte = word.charCodeAt(0);
    result.add(encodeRune(result.length === 0 || isLetter(byte) ? byte : 0));
  }
  return result.toString();
}

/** Go's `strings.Fields`. */
function* wordsOf(text: string): Generator<string> {
  let start = 0;
  for (let index = 0; index <= text.length; index += runeWidth(text, index)) {
    if (index < text.length && !isSpace(runeAt(text, index))) continue;
    if (index > start) yield text.slice(start, index);
    start = index + runeWidth(text, index);
  }
}

function wrap(budget: Budget, wanted: number, lineBreak: string, breaksWords: boolean, text: string): string {
  budget.step(text.length * 3);
  const width = Math.max(wanted, 1);
  const result = new ByteBuilder();
  let column = 0;
  const endLine = () => {
    budget.reserve(result.length + lineBreak.length);
    result.add(lineBreak);
    column = 0;
  };
  for (const word of wordsOf(text)) {
    const length = runeCount(word);
    if (column > 0 && column + 1 + length > width) endLine();
    if (!breaksWords || length <= width) {
      result.add(column > 0 ? ` ${word}` : word);
      column += length + Math.sign(column);
      continue;
    }
    for (let index = 0; index < word.length; index += runeWidth(word, index)) {
      result.add(encodeRune(runeAt(word, index)));
      if (++column === width && index < word.length - 1) endLine();
    }
  }
  return result.toString();
}

/** Calls `visit` with each rune and whether a backslash came before it. `where` ends the error messages. */
export function readEscapes(
  budget: Budget,
  text: string,
  special: string,
  where: string,
  visit: (rune: string, isEscaped: boolean) => void,
): void {
  const escapable = new Set(runesOf(`${special}\\`, budget));
  const invalid = (sequence: string) =>
    new FunctionError(`invalid escape sequence: ${sequence} ${where} ${quoteWithin(text, budget)}`);
  let isEscaped = false;
  for (const rune of runesOf(text, budget)) {
    if (isEscaped && !escapable.has(rune)) throw invalid(`\\${encodeRune(rune)}`);
    const startsEscape: boolean = !isEscaped && rune === BACKSLASH;
    if (!startsEscape) visit(encodeRune(rune), isEscaped);
    isEscaped = startsEscape;
  }
  if (isEscaped) throw invalid('trailing backslash');
}

export const stringFunctions = {
  cat: spaced((text) => text),
  quote: spaced(quoteWithin),
  squote: spaced((text) => `'${text}'`),
  nospace: onRunes((text) => mapRunes(text, (rune) => (isSpace(rune) ? -1 : rune))),
  initials: onRunes(initials),
  ellipsisBoth: define([INT, INT, STRING], ellipsis),
  ellipsis: define([INT, STRING], function (width, text) {
    return ellipsis.call(this, 0, width, text);
  }),
  substr: define([INT, INT, STRING], (start, end, text) =>
    text.slice(start, end === 0 || end === -text.length ? undefined : end),
  ),
  wrap: define([INT, STRING], function (width, text) {
    return wrap(this, width, '\n', false, text);
  }),
  wrapWith: define([INT, STRING, STRING], function (width, lineBreak, text) {
    return wrap(this, width, lineBreak || '\n', true, text);
  }),
  escape: define([STRING, STRING], function (special, text) {
    this.reserve(text.length * 4);
    const escaped = new Set(runesOf(`${special}\\`, this));
    const result = new ByteBuilder();
    for (const rune of runesOf(text, this)) result.add((escaped.has(rune) ? '\\' : '') + encodeRune(rune));
    return result.toString();
  }),
  unescape: define([STRING, STRING], function (special, text) {
    this.reserve(text.length * 3);
    const result = new ByteBuilder();
    readEscapes(this, text, special, 'in', (rune) => result.add(rune));
    return result.toString();
  }),
} satisfies FunctionTable;
