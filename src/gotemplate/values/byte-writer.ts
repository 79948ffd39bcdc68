import { Buffer } from 'node:buffer';
import { ByteBuilder } from './bytes.ts';

const CHUNK_BYTES = 32 * 1024;
/** A longer string is linked to, not copied. */
const LONGEST_COPY = 2048;
/** Up to this length, a loop beats the call into Node. */
const LONGEST_LOOP = 20;
const LONGEST_PACKED = 160;
const WIDEST_INDENT = 256;
/** Where a string waits to be indented: past all that one write can add to a full chunk. */
const STAGE = CHUNK_BYTES + 2 * LONGEST_COPY + 2;

const [LINE_FEED, QUOTE, BACKSLASH] = [0x0a, 0x22, 0x5c];
const FOUR_SPACES = 0x20202020;
const [AS_IT_IS, REFUSED] = [0, 1];

/** For `addQuoted`: a `special` byte becomes a backslash and its letter, or is refused if it has none. */
export function escapeTable(special: RegExp, letters: Readonly<Record<string, string>>): Uint8Array {
  return new Uint8Array(256).map((_, byte) => {
    const character = String.fromCharCode(byte);
    return special.test(character) ? (letters[character]?.charCodeAt(0) ?? REFUSED) : AS_IT_IS;
  });
}

/** Text that is written many times, packed so that it is copied four bytes at once. */
export class FixedText {
  readonly bytes: string;
  readonly words: readonly number[] | undefined;

  constructor(bytes: string) {
    this.bytes = bytes;
    if (bytes.length > LONGEST_PACKED) return;
    const words = new Array<number>((bytes.length + 3) >> 2).fill(0);
    for (let index = 0; index < bytes.length; index++) words[index >> 2]! |= bytes.charCodeAt(index) << (index * 8);
    this.words = words;
  }
}

interface Chunk {
  readonly buffer: Buffer;
  readonly view: DataView;
}

/** Making a buffer costs more than a small render. */
const spareChunks: Chunk[] = [];

function newChunk(): Chunk {
  const buffer = Buffer.allocUnsafeSlow(STAGE + LONGEST_COPY + 4);
  return { buffer, view: new DataView(buffer.buffer, buffer.byteOffset, buffer.length) };
}

/** How many of these four bytes, lowest first, reach up to and including a line feed. 0 if there is none. */
function lineEndIn(word: number): number {
  const zeroAtLineFeeds = word ^ 0x0a0a0a0a;
  const marks = (zeroAtLineFeeds - 0x01010101) & ~zeroAtLineFeeds & 0x80808080;
  return (32 - Math.clz32(marks & (~marks + 1))) >> 3;
}

/** Returns where they end. */
function putSpaces(view: DataView, start: number, count: number): number {
  for (let offset = 0; offset < count; offset += 4) view.setInt32(start + offset, FOUR_SPACES);
  return start + count;
}

/** Builds a string in a buffer. Unlike joining strings, that leaves no pieces to collect or to flatten. */
export class ByteWriter {
  #chunk = spareChunks.pop() ?? newChunk();
  #end = 0;
  #spilled: ByteBuilder | undefined;
  #spilledLength = 0;

  get length(): number {
    return this.#spilledLength + this.#end;
  }

  add(bytes: string): void {
    const { length } = bytes;
    if (length > LONGEST_COPY) return this.#spill(bytes);
    const { buffer } = this.#chunk;
    const start = this.#end;
    if (length > LONGEST_LOOP) buffer.write(bytes, start, length, 'latin1');
    else for (let index = 0; index < length; index++) buffer[start + index] = bytes.charCodeAt(index);
    this.#advance(start + length);
  }

  addByte(byte: number): void {
    this.#chunk.buffer[this.#end] = byte;
    this.#advance(this.#end + 1);
  }

  addFixed({ bytes, words }: FixedText): void {
    if (words === undefined) return this.add(bytes);
    const { view } = this.#chunk;
    const start = this.#end;
    for (let index = 0; index < words.length; index++) view.setInt32(start + index * 4, words[index]!, true);
    this.#advance(start + bytes.length);
  }

  /** Adds nothing and returns false if the string is long, or has a byte that the `escapeTable` refuses. */
  addQuoted(bytes: string, escapes: Uint8Array): boolean {
    if (bytes.length > LONGEST_COPY) return false;
    const { buffer } = this.#chunk;
    let end = this.#end;
    buffer[end++] = QUOTE;
    for (let index = 0, { length } = bytes; index < length; index++) {
      let byte = bytes.charCodeAt(index);
      const escape = escapes[byte & 0xff]!;
      if (escape !== AS_IT_IS) {
        if (escape === REFUSED) return false;
        buffer[end++] = BACKSLASH;
        byte = escape;
      }
      buffer[end++] = byte;
    }
    buffer[end++] = QUOTE;
    this.#advance(end);
    return true;
  }

  /** Starts each line with spaces. Adds nothing and returns false if the string or the indentation is long. */
  addIndented(bytes: string, width: number, onNewLine: boolean): boolean {
    if (bytes.length > LONGEST_COPY || width < 0 || width > WIDEST_INDENT) return false;
    if (onNewLine) this.addByte(LINE_FEED);
    const { buffer, view } = this.#chunk;
    let end = putSpaces(view, this.#end, width);
    const stop = STAGE + buffer.write(bytes, STAGE, bytes.length, 'latin1');
    // Four bytes are copied at once, and the end then steps back to the first line feed among them.
    view.setInt32(stop, 0);
    let index = STAGE;
    while (index < stop) {
      const word = view.getInt32(index, true);
      view.setInt32(end, word, true);
      const lineEnd = lineEndIn(word);
      index += lineEnd || 4;
      end += lineEnd || 4;
      if (lineEnd === 0) continue;
      this.#advance(end);
      end = putSpaces(view, this.#end, width);
    }
    this.#advance(end - (index - stop));
    return true;
  }

  addSpaces(count: number): void {
    if (count > WIDEST_INDENT) this.add(' '.repeat(count));
    else this.#advance(putSpaces(this.#chunk.view, this.#end, count));
  }

  /** Gives up its buffer while `work` runs, so that writers within writers need only one. */
  whileIdle<Result>(work: () => Result): Result {
    if (this.#end > 0) this.#spill('');
    spareChunks.push(this.#chunk);
    const result = work();
    this.#chunk = spareChunks.pop() ?? newChunk();
    return result;
  }

  /** The last call: the buffer passes to the next writer. */
  finish(): string {
    spareChunks.push(this.#chunk);
    return (this.#spilled?.toString() ?? '') + this.#buffered();
  }

  #buffered(): string {
    return this.#chunk.buffer.toString('latin1', 0, this.#end);
  }

  #advance(end: number): void {
    if ((this.#end = end) > CHUNK_BYTES) this.#spill('');
  }

  #spill(following: string): void {
    (this.#spilled ??= new ByteBuilder()).add(this.#buffered() + following);
    this.#spilledLength += this.#end + following.length;
    this.#end = 0;
  }
}
