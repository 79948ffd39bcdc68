import { ByteBuilder, encodeRune, runeAt, runeWidth, toBytes, toText } from '../../values/bytes.ts';
import { STRING } from '../../values/types.ts';
import { isDigit, isLetter, isLower, isSpace, isUpper, toLower, toTitle, toUpper } from '../../values/unicode.ts';
import { mapRunes } from '../../values/bytes.ts';
import { define, type FunctionTable } from '../define.ts';

/** A function that visits each rune of its one argument. */
export function onRunes(convert: (text: string) => string) {
  return define([STRING], function (text) {
    this.step(text.length * 2);
    this.reserve(text.length * 3);
    return convert(text);
  });
}

const GAP = -1;
const isGap = (rune: number) => rune === 0x20 || rune === 0x2d || rune === 0x5f;

/** Sprout looks ahead by one byte, not one rune, which shows only outside ASCII. */
function eachRune(text: string, visit: (rune: number, nextByte: number) => void): void {
  for (let index = 0; index < text.length; index += runeWidth(text, index)) {
    visit(runeAt(text, index), text.charCodeAt(index + 1) || 0);
  }
}

/** Whether this is the `S` of `HTTPServer`. */
const endsAcronym = (previous: number, next: number) => isUpper(previous) && isLower(next);

function separated(separator: string, recase: (rune: number) => number) {
  const separatorRune = separator.charCodeAt(0);
  return onRunes((text) => {
    const result = new ByteBuilder();
    let previous = 0;
    eachRune(text, (rune, next) => {
      const startsWord = isUpper(rune)
        ? isLower(previous) || endsAcronym(previous, next)
        : isDigit(rune) && !isDigit(previous);
      if (previous !== separatorRune && (isGap(rune) || (startsWord && result.length > 0))) result.add(separator);
      if (!isGap(rune)) result.add(encodeRune(recase(rune)));
      previous = isGap(rune) ? separatorRune : rune;
    });
    return result.toString();
  });
}

function humped(capitalFirst: boolean) {
  return onRunes((text) => {
    const result = new ByteBuilder();
    let previous = GAP;
    let capital = capitalFirst;
    let sawLetter = false;
    eachRune(text, (rune, next) => {
      if (isGap(rune)) {
        capital ||= sawLetter;
        previous = GAP;
        return;
      }
      capital ||=
        isUpper(rune) && (endsAcronym(previous, next) || (isLower(previous) && (isLetter(next) || isDigit(next))));
      result.add(encodeRune(capital ? toUpper(rune) : toLower(rune)));
      capital = false;
      sawLetter ||= isLetter(rune);
      previous = rune;
    });
    return result.toString();
  });
}

// A word runs from a cased letter through letters, digits, marks and underscores, and over a lone apostrophe, dot or
// colon. Scripts without case that are written without spaces end it.
const WORD_PART = String.raw`(?![\p{Ideographic}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{Alphabetic}\p{Nd}\p{M}\p{Pc}\p{Cf}]`;
const WORD_JOINER = String.raw`['.:\u00b7\u2018\u2019\u2024\u2027]`;

function titleCase(text: string): string {
  const word = new RegExp(String.raw`(\p{Cased})((?:${WORD_PART}|${WORD_JOINER}(?!${WORD_JOINER})){0,1000})`, 'gu');
  const titled = toText(text).replace(word, (whole, first: string) => {
    const [capital = '', ...expansion] = first.toUpperCase();
    const title = expansion.length > 0 ? capital : String.fromCodePoint(toTitle(first.codePointAt(0) as number));
    return title + expansion.join('').toLowerCase() + whole.toLowerCase().slice(first.toLowerCase().length);
  });
  return toBytes(titled);
}

function withFirstLetter(recase: (rune: number) => number) {
  return onRunes((text) => {
    let index = 0;
    while (index < text.length && !isLetter(runeAt(text, index))) index += runeWidth(text, index);
    if (index === text.length) return text;
    return text.slice(0, index) + encodeRune(recase(runeAt(text, index))) + text.slice(index + runeWidth(text, index));
  });
}

export const caseFunctions = {
  toCamelCase: humped(false),
  toPascalCase: humped(true),
  toKebabCase: separated('-', toLower),
  toSnakeCase: separated('_', toLower),
  toDotCase: separated('.', toLower),
  toPathCase: separated('/', toLower),
  toConstantCase: separated('_', toUpper),
  toTitleCase: onRunes(titleCase),
  capitalize: withFirstLetter(toUpper),
  uncapitalize: withFirstLetter(toLower),
  swapCase: onRunes((text) => mapRunes(text, (rune) => (isLower(rune) ? toUpper(rune) : toLower(rune)))),
  untitle: onRunes((text) => {
    let startsWord = true;
    return mapRunes(text, (rune) => {
      const recased = startsWord ? toLower(rune) : rune;
      startsWord = isSpace(rune);
      return recased;
    });
  }),
} satisfies FunctionTable;
