// Go's unicode package, over runes. Outside ASCII it uses the Unicode tables that Node carries.

function inClass(pattern: RegExp): (rune: number) => boolean {
  return (rune) => rune >= 0 && rune <= 0x10ffff && pattern.test(String.fromCodePoint(rune));
}

export const isLetter = inClass(/\p{L}/u);
export const isDigit = inClass(/\p{Nd}/u);
export const isNumber = inClass(/\p{N}/u);
export const isUpper = inClass(/\p{Lu}/u);
export const isLower = inClass(/\p{Ll}/u);
export const isTitle = inClass(/\p{Lt}/u);
export const isPunct = inClass(/\p{P}/u);
export const isPrint = inClass(/[\p{L}\p{M}\p{N}\p{P}\p{S} ]/u);
const isWideSpace = inClass(/\p{White_Space}/u);

export function isSpace(rune: number): boolean {
  return rune < 0x80 ? rune === 0x20 || (rune >= 0x09 && rune <= 0x0d) : isWideSpace(rune);
}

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
