import { ByteWriter } from '../values/byte-writer.ts';
import { ByteBuilder, encodeRune, isAscii, mapRunes, RUNE_ERROR, runeAt, runeWidth } from '../values/bytes.ts';
import { STRING } from '../values/types.ts';
import {
  isDigit,
  isLetter,
  isLower,
  isNumber,
  isPunct,
  isSpace,
  isTitle,
  isUpper,
  toLower,
  toTitle,
  toUpper,
} from '../values/unicode.ts';
import { define, type FunctionTable, type GoFunction } from './define.ts';

const SPACE = 0x20;

/** `whenAscii` is a quicker way to the same result. */
function converting(convert: (text: string) => string, whenAscii?: (text: string) => string): GoFunction {
  return define([STRING], function (text) {
    this.reserve(text.length * 3);
    if (whenAscii && isAscii(text)) return whenAscii(text);
    this.step(text.length * 4);
    return convert(text);
  });
}

/** Changes the first rune of each word. */
function mapInitials(text: string, endsWord: (rune: number) => boolean, change: (rune: number) => number): string {
  let previous = SPACE;
  return mapRunes(text, (rune) => {
    const startsWord = endsWord(previous);
    previous = rune;
    return startsWord ? change(rune) : rune;
  });
}

function separatesTitleWords(rune: number): boolean {
  return rune < 0x80 ? rune !== 0x5f && !isLetter(rune) && !isDigit(rune) : isSpace(rune);
}

function titleAscii(text: string): string {
  const result = new ByteWriter();
  for (let index = 0, startsWord = true; index < text.length; index++) {
    const code = text.charCodeAt(index);
    const isSmallLetter = code >= 0x61 && code <= 0x7a;
    result.addByte(startsWord && isSmallLetter ? code - 0x20 : code);
    startsWord = !isSmallLetter && separatesTitleWords(code);
  }
  return result.finish();
}

function swapCase(text: string): string {
  let previous = SPACE;
  return mapRunes(text, (rune) => {
    const raise = isSpace(previous) ? toTitle : toUpper;
    previous = rune;
    return isUpper(rune) || isTitle(rune) ? toLower(rune) : isLower(rune) ? raise(rune) : rune;
  });
}

function isConnector(rune: number): boolean {
  return rune === 0x2d || rune === 0x5f || isSpace(rune);
}

/** Drops the one connector before each word but the first, and lowers the capitals that follow a word's own. */
function toPascalCase(text: string): string {
  const result = new ByteBuilder();
  let connector: string | undefined;
  let [hasStarted, inCapitals] = [false, false];
  for (let index = 0; index < text.length; index += runeWidth(text, index)) {
    const rune = runeAt(text, index);
    if (isConnector(rune)) {
      result.add(connector ?? '');
      connector = encodeRune(rune);
      continue;
    }
    const startsWord = !hasStarted || connector !== undefined;
    if (!hasStarted) result.add(connector ?? '');
    inCapitals = (startsWord || inCapitals) && isUpper(rune);
    result.add(encodeRune(startsWord ? toUpper(rune) : inCapitals ? toLower(rune) : rune));
    [hasStarted, connector] = [true, undefined];
  }
  // The xstrings library repeats the last rune of a text that has only connectors.
  return result.toString() + (connector ?? '').repeat(hasStarted ? 1 : 2);
}

function isAlphabetic(rune: number): boolean {
  const isHan =
    (rune >= 0x4e00 && rune <= 0x9fcc) || (rune >= 0x3400 && rune <= 0x4d85) || (rune >= 0x20000 && rune <= 0x2b81d);
  return !isHan && isLetter(rune);
}

/** One letter for a rune's class: `_` connector, `-` space, `.` punctuation, `A`, `a`, `0`, `!` invalid, `?` other. */
function classOf(rune: number): string {
  if (rune === RUNE_ERROR) return '!';
  if (isConnector(rune)) return isSpace(rune) ? '-' : '_';
  if (isPunct(rune)) return '.';
  return isUpper(rune) ? 'A' : isAlphabetic(rune) ? 'a' : isNumber(rune) ? '0' : '?';
}

/** A word over those classes. Capitals leave their last to a lower-case run: HTTPServer is HTTP and Server. */
const WORD = /!*(?:[_-][_!-]*|\.[._!]*|A(?:!*A)*?(?=!*A!*a)|A!*a[a!]*|A[A!]*|a[a!]*|0[0!]*|\?[?!]*)|!+/g;

interface Word {
  readonly kind: string;
  readonly text: string;
}

function wordsOf(text: string): Word[] {
  const classes = new ByteBuilder();
  for (let index = 0; index < text.length; index += runeWidth(text, index)) classes.add(classOf(runeAt(text, index)));
  let end = 0;
  return Array.from(classes.toString().matchAll(WORD), ([shape]) => {
    const start = end;
    for (let count = 0; count < shape.length; count++) end += runeWidth(text, end);
    return { kind: /[^!]/.exec(shape)?.[0].replace('-', '_') ?? '!', text: text.slice(start, end) };
  });
}

/** Where the xstrings library puts connectors. A number joins the word before it, unless lower case follows. */
function joinWords(text: string, connector: string): string {
  const words = wordsOf(text);
  const result = new ByteBuilder();
  let afterNumber = false;
  words.forEach(({ kind, text: word }, index) => {
    const previous = words[index - 1]?.kind ?? '_';
    const continuesNumber = afterNumber && (kind === 'a' || kind === '0');
    const joinsPrevious = continuesNumber || (kind === '0' && words[index + 1]?.kind !== 'a');
    if (!joinsPrevious && !'_.'.includes(previous) && !'_.'.includes(kind)) result.add(connector);
    afterNumber = continuesNumber || kind === '0';
    if (kind === '_') result.add(mapRunes(word, (rune) => (isConnector(rune) ? connector.charCodeAt(0) : rune)));
    else result.add(kind === 'A' ? mapRunes(word, (rune) => (isUpper(rune) ? toLower(rune) : rune)) : word);
  });
  return result.toString();
}

function joining(connector: string): GoFunction {
  return define([STRING], function (text) {
    this.reserve(text.length * 100);
    this.step(text.length * 8);
    return joinWords(text, connector);
  });
}

export const caseFunctions: FunctionTable = {
  upper: converting(
    (text) => mapRunes(text, toUpper),
    (text) => text.toUpperCase(),
  ),
  lower: converting(
    (text) => mapRunes(text, toLower),
    (text) => text.toLowerCase(),
  ),
  title: converting((text) => (isAscii(text) ? titleAscii(text) : mapInitials(text, separatesTitleWords, toTitle))),
  untitle: converting((text) => mapInitials(text, isSpace, toLower)),
  swapcase: converting(swapCase),
  camelcase: converting(toPascalCase),
  snakecase: joining('_'),
  kebabcase: joining('-'),
};
