// Go's strings package, over bytes, where JavaScript's own methods would differ.
import { isUtf8 } from 'node:buffer';
import { ITEM_BYTES, type Budget } from '../runtime/budget.ts';
import { ByteBuilder, isAscii, lastRuneStart, runeAt, runeWidth, toBuffer, toText } from './bytes.ts';
import { isSpace } from './unicode.ts';

/** `toText`, for a string of any size. Mending invalid UTF-8 is slow, and triples each bad byte on the way. */
export function toTextWithin(bytes: string, budget: Budget): string {
  if (isAscii(bytes)) return bytes;
  budget.step(bytes.length >> 2);
  if (isUtf8(toBuffer(bytes))) budget.reserve(bytes.length * 2);
  else {
    budget.step(bytes.length * 2);
    budget.reserve(bytes.length * 8);
  }
  return toText(bytes);
}

export function trimFunc(bytes: string, isTrimmed: (rune: number) => boolean): string {
  let start = 0;
  let end = bytes.length;
  while (start < end && isTrimmed(runeAt(bytes, start))) start += runeWidth(bytes, start);
  while (end > start) {
    const last = bytes.charCodeAt(end - 1) < 0x80 ? end - 1 : lastRuneStart(bytes, end);
    if (!isTrimmed(runeAt(bytes, last))) break;
    end = last;
  }
  return bytes.slice(start, end);
}

export function trimSpace(bytes: string): string {
  return trimFunc(bytes, isSpace);
}

/** V8's search is linear for a pattern up to this length. Past it, a crafted text can make it quadratic. */
const LINEAR_SEARCH_LENGTH = 250;

/** Charges the worst case of searching `bytes` for `pattern`, and returns `bytes`. */
export function searchable(bytes: string, pattern: string, budget: Budget): string {
  const positions = bytes.length - pattern.length;
  if (pattern.length > LINEAR_SEARCH_LENGTH && positions > 0) budget.step((positions * pattern.length) / 128);
  return bytes;
}

/** Go's SplitN: at most `limit` parts, or all if it is negative. An empty separator splits between runes. */
export function split(bytes: string, separator: string, limit: number, budget: Budget): string[] {
  const parts: string[] = [];
  if (limit === 0 || (bytes === '' && separator === '')) return parts;
  searchable(bytes, separator, budget);
  let start = 0;
  while (parts.length + 1 !== limit) {
    const end = separator === '' ? start + runeWidth(bytes, start) : bytes.indexOf(separator, start);
    if (end < 0 || end === bytes.length) break;
    budget.step(1);
    budget.reserve(parts.push(bytes.slice(start, end)) * ITEM_BYTES);
    start = end + separator.length;
  }
  parts.push(bytes.slice(start));
  return parts;
}

/** Go's ReplaceAll. An empty `old` matches at both ends and between runes. */
export function replaceAll(bytes: string, old: string, replacement: string, budget: Budget): string {
  let found = searchable(bytes, old, budget).indexOf(old);
  if (found < 0) return bytes;
  const result = new ByteBuilder();
  let copied = 0;
  while (found >= 0) {
    result.add(bytes.slice(copied, found) + replacement);
    budget.step(1);
    budget.reserve(result.length);
    copied = found + old.length;
    if (old !== '') found = bytes.indexOf(old, copied);
    else found = found < bytes.length ? found + runeWidth(bytes, found) : -1;
  }
  return result.toString() + bytes.slice(copied);
}
