// Reads the YAML that manifests are usually written in, in one pass and straight to JSON values: block collections,
// one-line scalars and flow collections, literal blocks and comments. On anything else, errors included, it gives up
// and leaves the document to the full reader.
import type { DecodeBudget } from './decode-budget.ts';
import { jsonInteger, setOwn } from './json-values.ts';
import { resolvePlain } from './resolve.ts';

const UNUSUAL_CHARACTER = /[^\n\x20-\x7e\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe]/;
const PLAIN_START = /[^-?:,[\]{}#&*!|>'"%@`<.]|-[^-\s]|--[^-]|\.[^.]/y;
const FLOW_PLAIN = /[^\n ,?[\]{}:#]+(?:(?: +|:)[^\n ,?[\]{}:#]+){0,32}/y;
const JSON_ONLY_ESCAPE = /\\(?:\/|u[dD])/;
const MAX_KEY_LENGTH = 1000;
const MAX_DEPTH = 64;

const NEWLINE = 0x0a;
const SPACE = 0x20;
const DOUBLE_QUOTE = 0x22;
const HASH = 0x23;
const SINGLE_QUOTE = 0x27;
const COMMA = 0x2c;
const DASH = 0x2d;
const COLON = 0x3a;
const OPEN_BRACKET = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE_BRACKET = 0x5d;
const OPEN_BRACE = 0x7b;
const PIPE = 0x7c;
const CLOSE_BRACE = 0x7d;

/** Made once: capturing a stack for each document would cost more than reading it. */
const GIVE_UP = new Error('left to the full reader');

/** Undefined when the document needs the full reader. */
export function readQuickly(text: string, budget: DecodeBudget): unknown {
  budget.skim(text.length);
  if (UNUSUAL_CHARACTER.test(text)) return undefined;
  try {
    return new QuickReader(text.endsWith('\n') ? text : `${text}\n`, text.length, budget).document();
  } catch (error) {
    if (error === GIVE_UP) return undefined;
    throw error;
  }
}

function plainValue(text: string): unknown {
  const value = resolvePlain(text);
  if (typeof value === 'number' && !Number.isFinite(value)) throw GIVE_UP;
  return typeof value === 'bigint' ? jsonInteger(value) : value;
}

/** The text ends in a line break, so no scan within a line needs a bounds check. */
class QuickReader {
  readonly #text: string;
  readonly #givenLength: number;
  readonly #budget: DecodeBudget;
  #offset = 0;
  /** The column of the entry about to be read, or -1 at the end. */
  #column = 0;

  constructor(text: string, givenLength: number, budget: DecodeBudget) {
    this.#budget = budget;
    this.#text = text;
    this.#givenLength = givenLength;
  }

  document(): unknown {
    if (this.#text.startsWith('---\n')) this.#offset = 4;
    this.#startLine();
    const root = this.#column < 0 ? null : this.#entryValue(-1, 0);
    if (this.#column >= 0) throw GIVE_UP;
    return root;
  }

  /** Returns the character after the spaces. */
  #skipSpaces(): number {
    const text = this.#text;
    let offset = this.#offset;
    let char = text.charCodeAt(offset);
    while (char === SPACE) char = text.charCodeAt(++offset);
    this.#offset = offset;
    return char;
  }

  /** Goes from the start of a line to the next content. */
  #startLine(): void {
    while (this.#offset < this.#text.length) {
      const lineStart = this.#offset;
      const char = this.#skipSpaces();
      if (char !== NEWLINE && char !== HASH) {
        this.#column = this.#offset - lineStart;
        return;
      }
      this.#offset = this.#text.indexOf('\n', this.#offset) + 1;
    }
    this.#column = -1;
  }

  #finishLine(): void {
    const char = this.#skipSpaces();
    if (char === NEWLINE) this.#offset++;
    else if (char !== HASH) throw GIVE_UP;
    this.#startLine();
  }

  #atIndicator(indicator: number): boolean {
    if (this.#text.charCodeAt(this.#offset) !== indicator) return false;
    const next = this.#text.charCodeAt(this.#offset + 1);
    return next === SPACE || next === NEWLINE;
  }

  /** A value at the start of a line or after a dash, where a block collection may begin. */
  #entryValue(parentColumn: number, depth: number): unknown {
    if (depth > MAX_DEPTH) throw GIVE_UP;
    if (this.#atIndicator(DASH)) return this.#sequence(depth);
    const start = this.#offset;
    const first = this.#text.charCodeAt(start);
    if (first !== OPEN_BRACKET && first !== OPEN_BRACE && first !== PIPE) {
      const scalar = this.#scalar(first);
      if (this.#atIndicator(COLON)) return this.#mapping(this.#key(scalar, start), depth);
      this.#finishLine();
      return scalar;
    }
    return this.#inlineValue(first, parentColumn, depth);
  }

  #inlineValue(first: number, parentColumn: number, depth: number): unknown {
    if (first === PIPE) return this.#literal(parentColumn);
    const value = first === OPEN_BRACKET || first === OPEN_BRACE ? this.#flowValue(depth) : this.#scalar(first);
    this.#finishLine();
    return value;
  }

  #key(scalar: unknown, start: number): string {
    if (typeof scalar !== 'string' || !this.#atIndicator(COLON) || this.#offset - start > MAX_KEY_LENGTH) throw GIVE_UP;
    this.#offset++;
    return scalar;
  }

  #mapping(firstKey: string, depth: number): Record<string, unknown> {
    const column = this.#column;
    const mapping = {};
    for (let key = firstKey; ;) {
      const first = this.#skipSpaces();
      let value: unknown = null;
      if (first !== NEWLINE && first !== HASH) value = this.#inlineValue(first, column, depth);
      else {
        this.#finishLine();
        if (this.#column > column) value = this.#entryValue(column, depth + 1);
        else if (this.#column === column && this.#atIndicator(DASH)) value = this.#sequence(depth + 1);
      }
      this.#budget.value();
      setOwn(mapping, key, value);
      if (this.#column < column) return mapping;
      if (this.#column > column) throw GIVE_UP;
      const start = this.#offset;
      key = this.#key(this.#scalar(this.#text.charCodeAt(start)), start);
    }
  }

  #sequence(depth: number): unknown[] {
    const column = this.#column;
    const items: unknown[] = [];
    do {
      this.#budget.value();
      const dash = this.#offset++;
      const first = this.#skipSpaces();
      if (first === NEWLINE || first === HASH) this.#finishLine();
      else this.#column += this.#offset - dash;
      items.push(this.#column > column ? this.#entryValue(column, depth + 1) : null);
    } while (this.#column === column && this.#atIndicator(DASH));
    if (this.#column > column) throw GIVE_UP;
    return items;
  }

  #scalar(first: number): unknown {
    if (first === DOUBLE_QUOTE || first === SINGLE_QUOTE) return this.#quoted(first);
    this.#requirePlainStart(first);
    const text = this.#text;
    const start = this.#offset;
    let end = start + 1;
    let offset = end;
    for (; ; offset++) {
      const char = text.charCodeAt(offset);
      if (char > COLON) end = offset + 1;
      else if (char === NEWLINE || (char === HASH && end < offset)) break;
      else if (char === COLON && text.charCodeAt(offset + 1) <= SPACE) break;
      else if (char !== SPACE) end = offset + 1;
    }
    this.#offset = offset;
    return plainValue(text.slice(start, end));
  }

  #requirePlainStart(first: number): void {
    const lowerCase = first | 0x20;
    if (lowerCase >= 0x61 && lowerCase <= 0x7a) return;
    PLAIN_START.lastIndex = this.#offset;
    if (!PLAIN_START.test(this.#text)) throw GIVE_UP;
  }

  #quoted(quote: number): string {
    const text = this.#text;
    const start = this.#offset;
    const escape = quote === DOUBLE_QUOTE ? BACKSLASH : SINGLE_QUOTE;
    let escaped = false;
    let end = start + 1;
    for (; ; end++) {
      const char = text.charCodeAt(end);
      if (char === escape && (char === BACKSLASH ? text.charCodeAt(end + 1) !== NEWLINE : text[end + 1] === "'")) {
        escaped = true;
        end++;
      } else if (char === quote) break;
      else if (char === NEWLINE) throw GIVE_UP;
    }
    this.#offset = end + 1;
    if (!escaped) return text.slice(start + 1, end);
    return quote === SINGLE_QUOTE
      ? text.slice(start + 1, end).replaceAll("''", "'")
      : unescape(text.slice(start, end + 1));
  }

  #literal(parentColumn: number): string {
    const text = this.#text;
    const strip = text.startsWith('|-\n', this.#offset);
    if (!strip && !text.startsWith('|\n', this.#offset)) throw GIVE_UP;
    let lineStart = (this.#offset += strip ? 3 : 2);
    const first = this.#skipSpaces();
    const indent = this.#offset - lineStart;
    if (first === NEWLINE || indent <= Math.max(parentColumn, 0)) throw GIVE_UP;
    const lines: string[] = [];
    while (lineStart < text.length) {
      this.#offset = lineStart;
      if (this.#skipSpaces() !== NEWLINE && this.#offset - lineStart < indent) break;
      this.#budget.token(lines.length);
      const lineEnd = text.indexOf('\n', this.#offset);
      lines.push(text.slice(lineStart + indent, lineEnd));
      lineStart = lineEnd + 1;
    }
    if (lineStart > this.#givenLength) throw GIVE_UP;
    while (lines.at(-1) === '') lines.pop();
    if (!strip) lines.push('');
    this.#offset = lineStart;
    this.#startLine();
    return lines.join('\n');
  }

  #flowValue(depth: number): unknown {
    const first = this.#skipSpaces();
    if (first === DOUBLE_QUOTE || first === SINGLE_QUOTE) return this.#quoted(first);
    if (first === OPEN_BRACKET || first === OPEN_BRACE) return this.#flowCollection(first, depth + 1);
    this.#requirePlainStart(first);
    const start = (FLOW_PLAIN.lastIndex = this.#offset);
    if (!FLOW_PLAIN.test(this.#text)) throw GIVE_UP;
    this.#offset = FLOW_PLAIN.lastIndex;
    if (this.#text.charCodeAt(this.#offset) === COLON && !this.#atIndicator(COLON)) throw GIVE_UP;
    return plainValue(this.#text.slice(start, this.#offset));
  }

  #flowCollection(opener: number, depth: number): unknown {
    if (depth > MAX_DEPTH) throw GIVE_UP;
    const closer = opener === OPEN_BRACKET ? CLOSE_BRACKET : CLOSE_BRACE;
    const collection: unknown[] | Record<string, unknown> = opener === OPEN_BRACKET ? [] : {};
    this.#offset++;
    while (this.#skipSpaces() !== closer) {
      const start = this.#offset;
      this.#budget.value();
      const value = this.#flowValue(depth);
      if (Array.isArray(collection)) collection.push(value);
      else {
        if (typeof value !== 'string' || this.#text.charCodeAt(this.#offset) !== COLON) throw GIVE_UP;
        if (this.#offset++ - start > MAX_KEY_LENGTH) throw GIVE_UP;
        setOwn(collection, value, this.#flowValue(depth));
      }
      const next = this.#skipSpaces();
      if (next === COMMA) this.#offset++;
      else if (next !== closer) throw GIVE_UP;
    }
    this.#offset++;
    return collection;
  }
}

/** JSON's escapes are YAML's too, but for `\/` and surrogate pairs. */
function unescape(quoted: string): string {
  if (JSON_ONLY_ESCAPE.test(quoted)) throw GIVE_UP;
  try {
    return JSON.parse(quoted) as string;
  } catch {
    throw GIVE_UP;
  }
}
