import { magnitudeOf } from '../values/any-map.ts';
import { toRunes } from '../values/bytes.ts';
import { isDigit, isLetter } from '../values/unicode.ts';
import { kindOf, Struct, type Value } from '../values/value.ts';

const ZERO = 0x30;

function isAsciiLetter(byte: number): boolean {
  return (byte | 0x20) >= 0x61 && (byte | 0x20) <= 0x7a;
}

function digitsFrom(runes: number[], start: number, seed: bigint): { value: bigint; end: number } {
  let value = seed;
  let end = start;
  for (; end < runes.length && isDigit(runes[end]!); end++) {
    value = BigInt.asIntN(64, value * 10n + BigInt(runes[end]! - ZERO));
  }
  return { value, end };
}

function compareRunes(left: number[], right: number[], version: 2 | 3): number {
  const index = left.findIndex((rune, at) => rune !== right[at]);
  const [leftRune, rightRune] = [left[index], right[index]];
  if (leftRune === undefined || rightRune === undefined) return left.length - right.length;
  const [leftIsLetter, rightIsLetter] = [isLetter(leftRune), isLetter(rightRune)];
  if (leftIsLetter && rightIsLetter) return leftRune - rightRune;
  if (leftIsLetter || rightIsLetter) {
    const lettersFirst = version === 3 && index > 0 && isDigit(left[index - 1]!);
    return leftIsLetter === lettersFirst ? -1 : 1;
  }
  // A zero counts when the digits before it are not all zeros.
  let before = index - 1;
  while (left[before] === ZERO) before--;
  const seed = (leftRune === ZERO || rightRune === ZERO) && before >= 0 && isDigit(left[before]!) ? 1n : 0n;
  const [leftDigits, rightDigits] = [digitsFrom(left, index, seed), digitsFrom(right, index, seed)];
  return Number(leftDigits.value - rightDigits.value) || leftDigits.end - rightDigits.end || leftRune - rightRune;
}

/** go-yaml's order of keys, given as bytes: `a2` comes before `a10`, and punctuation before letters. */
export function compareKeys(left: string, right: string, version: 2 | 3): number {
  let index = 0;
  while (index < left.length && left.charCodeAt(index) === right.charCodeAt(index)) index++;
  if (index === left.length || index === right.length) return left.length - right.length;
  const leftByte = left.charCodeAt(index);
  const rightByte = right.charCodeAt(index);
  if (isAsciiLetter(leftByte) && isAsciiLetter(rightByte)) return leftByte - rightByte;
  const byDigits = compareShortNumbers(left, right, index);
  return byDigits || compareRunes(toRunes(left), toRunes(right), version);
}

/** The usual case of numbered keys: both are inside a number with no leading zero. Zero when undecided. */
function compareShortNumbers(left: string, right: string, index: number): number {
  const isAsciiDigit = (text: string, at: number) => text.charCodeAt(at) >= ZERO && text.charCodeAt(at) <= ZERO + 9;
  const numberAt = (text: string) => {
    let value = 0;
    let end = index;
    for (; isAsciiDigit(text, end); end++) value = value * 10 + text.charCodeAt(end) - ZERO;
    return text.charCodeAt(index) === ZERO || end === index || end - index > 15 || text.charCodeAt(end) > 0x7f
      ? NaN
      : value;
  };
  return numberAt(left) - numberAt(right) || 0;
}

const KIND_ORDER = ['bool', 'int', 'uint64', 'float64', 'invalid', 'string', 'struct'];

/** For keys that are not both strings: numbers and booleans by value, and the rest by kind. */
export function compareTypedKeys(left: Value, right: Value): number {
  const numberOf = (key: Value) => (key instanceof Struct ? NaN : Number(magnitudeOf(key)));
  return numberOf(left) - numberOf(right) || KIND_ORDER.indexOf(kindOf(left)) - KIND_ORDER.indexOf(kindOf(right));
}
