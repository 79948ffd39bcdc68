// A Go string is bytes. Here it is a JavaScript string with one character, U+0000 to U+00FF, per byte, so that
// length, slicing and comparison are Go's, and ASCII needs no conversion. "Text" is an ordinary JavaScript string.
import { Buffer } from 'node:buffer';

export const RUNE_ERROR = 0xfffd;
export const MAX_RUNE = 0x10ffff;

/** V8 stores a substring of at least this length as a view, which keeps the whole original alive. */
const SHORTEST_VIEW = 13;

export function mayBeView(string: string): boolean {
  return string.length >= SHORTEST_VIEW;
}

export function isAscii(string: string): boolean {
  if (string.length > 14) return Buffer.byteLength(string) === string.length;
  for (let index = 0; index < string.length; index++) if (string.charCodeAt(index) > 0x7f) return false;
  return true;
}

export function toBytes(text: string): string {
  return isAscii(text) ? text : Buffer.from(text, 'utf8').toString('latin1');
}

/** Each byte that is not valid UTF-8 becomes one U+FFFD, as in Go. */
export function toText(bytes: string): string {
  if (isAscii(bytes)) return bytes;
  const text = toBuffer(bytes).toString('utf8');
  return text.includes('\ufffd') ? toBuffer(mapRunes(bytes, (rune) => rune)).toString('utf8') : text;
}

export function toBuffer(bytes: string): Buffer {
  return Buffer.from(bytes, 'latin1');
}

export function fromBuffer(buffer: Uint8Array): string {
  return Buffer.from(buffer.buffer, buffer.byteOffset, buffer.byteLength).toString('latin1');
}

/** How many bytes the rune at `index` takes: 1 for an invalid byte. */
export function runeWidth(bytes: string, index: number): number {
  const first = bytes.charCodeAt(index);
  if (!(first >= 0xc2 && first <= 0xf4)) return 1;
  const second = bytes.charCodeAt(index + 1);
  const lowest = first === 0xe0 ? 0xa0 : first === 0xf0 ? 0x90 : 0x80;
  const highest = first === 0xed ? 0x9f : first === 0xf4 ? 0x8f : 0xbf;
  if (!(second >= lowest && second <= highest)) return 1;
  const width = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
  for (let offset = 2; offset < width; offset++) if ((bytes.charCodeAt(index + offset) & 0xc0) !== 0x80) return 1;
  return width;
}

/** The rune at `index`: RUNE_ERROR for an invalid byte. */
export function runeAt(bytes: string, index: number): number {
  const first = bytes.charCodeAt(index);
  if (first < 0x80) return first;
  const width = runeWidth(bytes, index);
  if (width === 1) return RUNE_ERROR;
  let rune = first & (0x7f >> width);
  for (let offset = 1; offset < width; offset++) rune = (rune << 6) | (bytes.charCodeAt(index + offset) & 0x3f);
  return rune;
}

/** Where the last rune before `end` starts. */
export function lastRuneStart(bytes: string, end: number): number {
  for (let width = 2; width <= 4 && width <= end; width++)
    if (runeWidth(bytes, end - width) === width) return end - width;
  return end - 1;
}

export function isValidRune(rune: number): boolean {
  return rune >= 0 && rune <= MAX_RUNE && (rune < 0xd800 || rune > 0xdfff);
}

/** Go's `string(rune)`. */
export function encodeRune(rune: number): string {
  if (!isValidRune(rune)) return '\xef\xbf\xbd';
  if (rune < 0x80) return String.fromCharCode(rune);
  const last = 0x80 | (rune & 0x3f);
  if (rune < 0x800) return String.fromCharCode(0xc0 | (rune >> 6), last);
  const middle = 0x80 | ((rune >> 6) & 0x3f);
  if (rune < 0x10000) return String.fromCharCode(0xe0 | (rune >> 12), middle, last);
  return String.fromCharCode(0xf0 | (rune >> 18), 0x80 | ((rune >> 12) & 0x3f), middle, last);
}

/** Go's `[]rune(bytes)`. */
export function toRunes(bytes: string): number[] {
  const runes = [];
  for (let index = 0; index < bytes.length; index += runeWidth(bytes, index)) runes.push(runeAt(bytes, index));
  return runes;
}

export function runeCount(bytes: string): number {
  if (isAscii(bytes)) return bytes.length;
  let count = 0;
  for (let index = 0; index < bytes.length; index += runeWidth(bytes, index)) count++;
  return count;
}

/** Go's strings.Map: a negative result drops the rune. */
export function mapRunes(bytes: string, change: (rune: number) => number): string {
  const result = new ByteBuilder();
  let copied = 0;
  for (let index = 0, width; index < bytes.length; index += width) {
    const rune = runeAt(bytes, index);
    width = rune < 0x80 ? 1 : runeWidth(bytes, index);
    const changed = change(rune);
    if (changed === rune && rune !== RUNE_ERROR) continue;
    result.add(bytes.slice(copied, index) + (changed < 0 ? '' : encodeRune(changed)));
    copied = index + width;
  }
  return result.toString() + bytes.slice(copied);
}

/** Makes V8 merge the pieces of a concatenated string, as it must before it can match one. */
export function flatten(string: string): string {
  /^/.test(string);
  return string;
}

/** A string that V8 has interned is found as a key without hashing its characters again. */
export function interned(string: string): string {
  return Object.keys({ [string]: true })[0] as string;
}

/** Joins many small pieces. Plain `+=` keeps 32 bytes for each piece until the result is read. */
export class ByteBuilder {
  #done = '';
  #recent = '';
  #pieces = 0;

  get length(): number {
    return this.#done.length + this.#recent.length;
  }

  add(piece: string): void {
    this.#recent += piece;
    if (++this.#pieces < 4096) return;
    this.#done += flatten(this.#recent);
    this.#recent = '';
    this.#pieces = 0;
  }

  toString(): string {
    return this.#done + this.#recent;
  }
}
