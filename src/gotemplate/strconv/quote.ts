import type { Budget } from '../runtime/budget.ts';
import { escapeTable } from '../values/byte-writer.ts';
import { ByteBuilder, encodeRune, isValidRune, RUNE_ERROR, runeAt, runeWidth } from '../values/bytes.ts';
import { isPrint } from '../values/unicode.ts';

const ESCAPE_LETTERS = 'abtnvfr';
const FIRST_ESCAPED_CONTROL = 7;
const NEEDS_ESCAPE = /[^ !#-[\]-~]/;
/** Go and JSON escape every other character alike. */
const UNLIKE_JSON = /[^\t\n\r -~]/;

/** The escapes that `%q` and JSON share. */
export const COMMON_ESCAPES = { '"': '"', '\\': '\\', '\t': 't', '\n': 'n', '\r': 'r' };
export const QUOTE_ESCAPES = escapeTable(NEEDS_ESCAPE, COMMON_ESCAPES);

export function hex(number: number, digits: number): string {
  return number.toString(16).padStart(digits, '0');
}

function escapeRune(rune: number, mark: string, asciiOnly: boolean): string {
  if (rune >= 0x20 && rune < 0x7f) {
    const character = String.fromCharCode(rune);
    return character === mark || character === '\\' ? `\\${character}` : character;
  }
  if (rune < 0x80) return `\\${ESCAPE_LETTERS[rune - FIRST_ESCAPED_CONTROL] ?? `x${hex(rune, 2)}`}`;
  if (!asciiOnly && isPrint(rune)) return encodeRune(rune);
  return rune < 0x10000 ? `\\u${hex(rune, 4)}` : `\\U${hex(rune, 8)}`;
}

/** Go's `%q`, or `%+q` with `asciiOnly`. */
export function quote(bytes: string, asciiOnly = false): string {
  if (!NEEDS_ESCAPE.test(bytes)) return `"${bytes}"`;
  if (!UNLIKE_JSON.test(bytes)) return JSON.stringify(bytes);
  const result = new ByteBuilder();
  let copied = 0;
  for (let index = 0; index < bytes.length;) {
    const byte = bytes.charCodeAt(index);
    if (byte >= 0x20 && byte < 0x7f && byte !== 0x22 && byte !== 0x5c) {
      index++;
      continue;
    }
    const width = runeWidth(bytes, index);
    const isInvalid = byte >= 0x80 && width === 1;
    result.add(bytes.slice(copied, index));
    result.add(isInvalid ? `\\x${hex(byte, 2)}` : escapeRune(runeAt(bytes, index), '"', asciiOnly));
    copied = index += width;
  }
  return `"${result.toString()}${bytes.slice(copied)}"`;
}

/** Up to this length, quoting needs no charge beforehand. */
export const SHORT_ENOUGH_TO_QUOTE = 256;

/** `quote`, for a string of any size. */
export function quoteWithin(bytes: string, budget: Budget): string {
  if (bytes.length > SHORT_ENOUGH_TO_QUOTE) {
    budget.step(bytes.length >> (NEEDS_ESCAPE.test(bytes) ? 0 : 4));
    budget.reserve(bytes.length * 4);
  }
  return quote(bytes);
}

export function quoteRune(rune: number, asciiOnly = false): string {
  return `'${escapeRune(isValidRune(rune) ? rune : RUNE_ERROR, "'", asciiOnly)}'`;
}

export interface Character {
  /** A rune, or for `\x` and octal escapes a byte. */
  readonly value: number;
  readonly isByte: boolean;
  readonly end: number;
}

const NUMERIC_ESCAPE = /x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[0-3][0-7]{2}/y;

/** Reads one character, plain or escaped, of a literal that is enclosed in `mark`. */
export function unquoteCharacter(literal: string, index: number, mark: string): Character | undefined {
  if (literal[index] === mark) return undefined;
  if (literal[index] !== '\\') {
    return { value: runeAt(literal, index), isByte: false, end: index + runeWidth(literal, index) };
  }
  const letter = literal.charAt(index + 1);
  const control = ESCAPE_LETTERS.indexOf(letter);
  if (control >= 0) return { value: control + FIRST_ESCAPED_CONTROL, isByte: true, end: index + 2 };
  if (letter === '\\' || letter === mark) return { value: letter.charCodeAt(0), isByte: true, end: index + 2 };

  NUMERIC_ESCAPE.lastIndex = index + 1;
  const escape = NUMERIC_ESCAPE.exec(literal)?.[0];
  if (escape === undefined) return undefined;
  const value = letter <= '3' ? parseInt(escape, 8) : parseInt(escape.slice(1), 16);
  return isValidRune(value) ? { value, isByte: escape.length === 3, end: index + 1 + escape.length } : undefined;
}

/** The value of a "quoted" or `raw` literal, or undefined if it has a bad escape. */
export function unquote(literal: string): string | undefined {
  if (literal.startsWith('`')) return literal.slice(1, -1).replaceAll('\r', '');
  if (!NEEDS_ESCAPE.test(literal.slice(1, -1))) return literal.slice(1, -1);
  const result = new ByteBuilder();
  for (let index = 1; index < literal.length - 1;) {
    const character = unquoteCharacter(literal, index, '"');
    if (character === undefined) return undefined;
    result.add(character.isByte ? String.fromCharCode(character.value) : encodeRune(character.value));
    index = character.end;
  }
  return result.toString();
}
