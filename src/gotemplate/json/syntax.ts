// JSON.parse says only that a text is bad. This finds the fault that Go's encoding/json would name.
import { FunctionError } from '../errors.ts';
import { quoteRune } from '../strconv/quote.ts';

const MAX_DEPTH = 10_000;
const LITERALS = ['true', 'false', 'null'];

class Scanner {
  /** The first number that a float64 cannot hold. */
  overflow: string | undefined;
  readonly #bytes: string;
  #position = 0;

  constructor(bytes: string) {
    this.#bytes = bytes;
  }

  scan(): void {
    const closers: string[] = [];
    for (;;) {
      if (this.#opens(closers)) continue;
      while (closers.length > 0 && this.#acceptToken(closers.at(-1) as string)) closers.pop();
      if (closers.length === 0) break;
      const inObject = closers.at(-1) === '}';
      if (!this.#acceptToken(',')) this.#fail(inObject ? 'after object key:value pair' : 'after array element');
      if (inObject) this.#key();
    }
    this.#skip(/[ \t\r\n]*/y);
    if (this.#position < this.#bytes.length) this.#fail('after top-level value');
  }

  /** Reads a whole value, or the start of an array or object up to its first value; says whether it was a start. */
  #opens(closers: string[]): boolean {
    const closer = this.#acceptToken('{') ? '}' : this.#acceptToken('[') ? ']' : undefined;
    if (closer === undefined) {
      this.#scalar();
      return false;
    }
    if (closers.length === MAX_DEPTH) this.#fail('exceeded max depth', this.#position - 1);
    if (this.#acceptToken(closer)) return false;
    closers.push(closer);
    if (closer === '}') this.#key();
    return true;
  }

  #key(): void {
    if (!this.#acceptToken('"')) this.#fail('looking for beginning of object key string');
    this.#restOfString();
    if (!this.#acceptToken(':')) this.#fail('after object key');
  }

  #scalar(): void {
    if (this.#acceptToken('"')) return this.#restOfString();
    const first = this.#bytes.charAt(this.#position);
    if (/[-\d]/.test(first)) return this.#number();
    const literal = LITERALS.find((word) => word[0] === first) ?? this.#fail('looking for beginning of value');
    for (const letter of literal) {
      if (this.#bytes[this.#position] !== letter) this.#failInWord(`in literal ${literal} (expecting '${letter}')`);
      this.#position++;
    }
  }

  #restOfString(): void {
    for (;;) {
      this.#skip(/[ !#-[\]-\xff]*/y);
      if (this.#skip(/"/y)) return;
      if (!this.#skip(/\\/y)) this.#fail('in string literal');
      if (this.#skip(/["\\/bfnrt]/y)) continue;
      if (!this.#skip(/u/y)) this.#failInWord('in string escape code');
      if (this.#skip(/[\da-fA-F]{0,4}/y) < 4) this.#failInWord('in \\u hexadecimal character escape');
    }
  }

  #number(): void {
    const start = this.#position;
    this.#skip(/-/y);
    if (!this.#skip(/0|\d+/y)) this.#failInWord('in numeric literal');
    if (this.#skip(/\./y) && !this.#skip(/\d+/y)) this.#failInWord('after decimal point in numeric literal');
    if (this.#skip(/[eE][+-]?/y) && !this.#skip(/\d+/y)) this.#failInWord('in exponent of numeric literal');
    const number = this.#bytes.slice(start, this.#position);
    if (!Number.isFinite(Number(number))) this.overflow ??= number;
  }

  /** Returns how many bytes it passed. */
  #skip(pattern: RegExp): number {
    const start = (pattern.lastIndex = this.#position);
    if (pattern.test(this.#bytes)) this.#position = pattern.lastIndex;
    return this.#position - start;
  }

  #acceptToken(character: string): boolean {
    this.#skip(/[ \t\r\n]*/y);
    const found = this.#bytes[this.#position] === character;
    if (found) this.#position++;
    return found;
  }

  /** At the end of its input Go feeds the scanner a space, which only a half-read word complains of. */
  #failInWord(context: string): never {
    if (this.#position < this.#bytes.length) this.#fail(context);
    throw new FunctionError(`invalid character ' ' ${context}`);
  }

  #fail(context: string, position = this.#position): never {
    if (position >= this.#bytes.length) throw new FunctionError('unexpected end of JSON input');
    throw new FunctionError(`invalid character ${quoteRune(this.#bytes.charCodeAt(position))} ${context}`);
  }
}

/** Throws Go's error for a text that is not JSON. Otherwise returns the first number that overflows, if one does. */
export function checkJson(bytes: string): string | undefined {
  const scanner = new Scanner(bytes);
  scanner.scan();
  return scanner.overflow;
}
