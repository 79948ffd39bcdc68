// Go's unicode package, over runes. Outside ASCII it uses the Unicode tables that Node carries.
import { once } from '../lazy.ts';

function inClass(properties: string, asciiPattern: RegExp): (rune: number) => boolean {
  // Compiling a Unicode class takes up to a millisecond, so ASCII, the usual case, goes by a plain one.
  const ascii = once(() => new Uint8Array(0x80).map((_, rune) => Number(asciiPattern.test(String.fromCharCode(rune)))));
  const pattern = once(() => new RegExp(`[${properties}]`, 'u'));
  return (rune) => (rune < 0x80 ? ascii()[rune] === 1 : rune <= 0x10ffff && pattern().test(String.fromCodePoint(rune)));
}

export const isLetter = inClass('\\p{L}', /[a-z]/i);
export const isDigit = inClass('\\p{Nd}', /\d/);
export const isNumber = inClass('\\p{N}', /\d/);
export const isUpper = inClass('\\p{Lu}', /[A-Z]/);
export const isLower = inClass('\\p{Ll}', /[a-z]/);
export const isTitle = inClass('\\p{Lt}', /^$/);
export const isPunct = inClass('\\p{P}', /[!-#%-*,-/:;?@[-\]_{}]/);
export const isPrint = inClass('\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}', /[ -~]/);
export const isSpace = inClass('\\p{White_Space}', /[\t-\r ]/);

/** Go maps one rune to one rune, so where JavaScript gives several (ß to SS) the rune stays. */
function single(mapped: string, original: number): number {
  const rune = mapped.codePointAt(0) as number;
  return mapped.length === (rune > 0xffff ? 2 : 1) ? rune : original;
}

export function toUpper(rune: number): number {
  if (rune < 0x80) return rune >= 0x61 && rune <= 0x7a ? rune - 0x20 : rune;
  // Greek letters with a subscript iota have a one-rune capital beside JavaScript's two-rune one.
  if (rune >= 0x1f80 && rune <= 0x1faf) return rune | 8;
  if (rune === 0x1fb3 || rune === 0x1fc3 || rune === 0x1ff3) return rune + 9;
  return single(String.fromCodePoint(rune).toUpperCase(), rune);
}

export function toLower(rune: number): number {
  if (rune < 0x80) return rune >= 0x41 && rune <= 0x5a ? rune + 0x20 : rune;
  return rune === 0x130 ? 0x69 : single(String.fromCodePoint(rune).toLowerCase(), rune);
}

export function toTitle(rune: number): number {
  // The digraphs DŽ, LJ, NJ and DZ have a title case of their own, and Georgian has none.
  if (rune >= 0x1c4 && rune <= 0x1cc) return rune - ((rune - 0x1c4) % 3) + 1;
  if (rune >= 0x1f1 && rune <= 0x1f3) return 0x1f2;
  return rune >= 0x10d0 && rune <= 0x10ff ? rune : toUpper(rune);
}
