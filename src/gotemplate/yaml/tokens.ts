import { Cursor, type Version } from './cursor.ts';
import type { DecodeBudget } from './decode-budget.ts';
import { depthError, MAX_DEPTH } from './error.ts';
import { scanAnchorName, scanDirective, scanTag } from './scan-properties.ts';
import { scanBlock, scanPlain, scanQuoted } from './scan-scalars.ts';

export type ScalarStyle = 'plain' | 'quoted' | 'block';
type Indicator = '[' | ']' | '{' | '}' | ',' | '-' | '?' | ':' | '&' | '*' | '!' | '%' | '---' | '...';
/** Indentation becomes tokens too: `mapping` and `sequence` open a block, and `dedent` closes one. */
export type TokenKind = Indicator | ScalarStyle | 'mapping' | 'sequence' | 'dedent' | 'end';

export interface Token {
  kind: TokenKind;
  text: string;
  handle: string;
  start: number;
  end: number;
  line: number;
}

/** A token that turns out to start a key if a `:` follows on its line. */
interface KeyCandidate {
  token: Token;
  column: number;
  /** At the indentation of its block, nothing but a key may stand. */
  required: boolean;
  /** Whether the parser has to wait for the answer. */
  awaited: boolean;
}

const MAX_KEY_LENGTH = 1024;

/** Tokens on demand. Looks ahead exactly as far as go-yaml does, so that both meet the same fault first. */
export class TokenStream {
  readonly #cursor: Cursor;
  readonly #queue: Token[] = [];
  readonly #indents: number[] = [];
  /** One for the block context, then one for each open flow collection. */
  readonly #candidates: (KeyCandidate | undefined)[] = [undefined];
  /** At the same levels: the bracket that opened the collection, until a candidate appears directly inside. */
  readonly #bareBrackets: (Token | undefined)[] = [];
  readonly #budget: DecodeBudget;
  readonly #lookahead: number;
  /** go-yaml goes on waiting at the level of a candidate that expired, for whichever is there now. */
  readonly #expiredLevels = new WeakMap<Token, number>();
  #scanned = 0;
  #indent = -1;
  #keyAllowed = true;

  constructor(text: string, budget: DecodeBudget, version: Version) {
    this.#budget = budget;
    this.#cursor = new Cursor(text, version);
    this.#lookahead = version === 3 ? 2 : 0;
  }

  peek(): Token {
    while (this.#queue.length <= this.#lookahead || this.#isUndecided(this.#queue[0]!)) this.#scan();
    return this.#queue[0]!;
  }

  next(): Token {
    this.peek();
    return this.#queue.shift()!;
  }

  get #inFlow(): boolean {
    return this.#candidates.length > 1;
  }

  #isUndecided(token: Token): boolean {
    const level =
      this.#expiredLevels.get(token) ??
      this.#candidates.findIndex((candidate) => candidate?.token === token && candidate.awaited);
    return level >= 0 && this.#liveCandidate(level) !== undefined;
  }

  #liveCandidate(level: number): KeyCandidate | undefined {
    const candidate = this.#candidates[level];
    if (!candidate) return undefined;
    const { line, offset, text } = this.#cursor;
    const { start } = candidate.token;
    const tooLong =
      offset - start > MAX_KEY_LENGTH &&
      (offset - start > 2 * MAX_KEY_LENGTH || [...text.slice(start, offset)].length > MAX_KEY_LENGTH);
    if (candidate.token.line === line && !tooLong) return candidate;
    if (candidate.awaited) this.#expiredLevels.set(candidate.token, level);
    this.#dropCandidate(level);
    return undefined;
  }

  #dropCandidate(level = this.#candidates.length - 1): void {
    const candidate = this.#candidates[level];
    if (candidate?.required) this.#cursor.fail("could not find expected ':'", candidate.token.line);
    this.#candidates[level] = undefined;
  }

  #tokenHere(kind: TokenKind): Token {
    const { offset, line } = this.#cursor;
    return { kind, text: '', handle: '', start: offset, end: offset, line };
  }

  #emit(kind: TokenKind): Token {
    const token = this.#tokenHere(kind);
    this.#queue.push(token);
    return token;
  }

  #emitIndicator(kind: Indicator, keyAllowedAfter: boolean): void {
    this.#dropCandidate();
    this.#emit(kind);
    this.#cursor.offset += kind.length;
    this.#keyAllowed = keyAllowedAfter;
  }

  #emitCandidate(kind: TokenKind): Token {
    const token = this.#emit(kind);
    if (this.#keyAllowed) {
      const { column } = this.#cursor;
      const required = !this.#inFlow && column === this.#indent;
      this.#dropCandidate();
      this.#candidates[this.#candidates.length - 1] = { token, column, required, awaited: true };
      this.#bareBrackets[this.#candidates.length - 1] = undefined;
    }
    this.#keyAllowed = false;
    return token;
  }

  #opensBlock(column: number): boolean {
    if (this.#inFlow || column <= this.#indent) return false;
    this.#indents.push(this.#indent);
    this.#indent = column;
    return true;
  }

  #closeBlocks(column: number): void {
    while (!this.#inFlow && this.#indent > column) {
      this.#emit('dedent');
      this.#indent = this.#indents.pop()!;
    }
  }

  #skipToToken(): void {
    const cursor = this.#cursor;
    for (;;) {
      if (this.#inFlow || !this.#keyAllowed) cursor.takeBlanks();
      else while (cursor.peek() === ' ') cursor.offset++;
      if (cursor.peek() === '#') cursor.takeRestOfLine();
      if (!cursor.takeBreak()) return;
      if (!this.#inFlow) this.#keyAllowed = true;
    }
  }

  #scan(): void {
    const cursor = this.#cursor;
    this.#budget.token(++this.#scanned);
    this.#skipToToken();
    cursor.tokenLine = cursor.line;
    this.#closeBlocks(cursor.column);
    const char = cursor.peek();
    if (char === '' || (char === '%' && cursor.column === 0) || cursor.atDocumentMarker()) return this.#scanBoundary();
    switch (char) {
      case '[':
      case '{':
        return this.#openFlow(char);
      case ']':
      case '}':
        return this.#closeFlow(char);
      case ',':
        return this.#emitIndicator(char, true);
      case '-':
        if (cursor.atGap(1)) return this.#scanEntry(char, 'sequence', 'block sequence entries');
        break;
      case '?':
        if (this.#inFlow || cursor.atGap(1)) return this.#scanEntry(char, 'mapping', 'mapping keys');
        break;
      case ':':
        if (this.#inFlow || cursor.atGap(1)) return this.#scanColon();
        break;
      case '&':
      case '*':
        this.#emitCandidate(char).text = scanAnchorName(cursor);
        return;
      case '!':
        Object.assign(this.#emitCandidate(char), scanTag(cursor));
        return;
    }
    this.#scanScalar(char);
  }

  #scanScalar(first: string): void {
    const cursor = this.#cursor;
    if (first === '"' || first === "'") {
      const token = this.#emitCandidate('quoted');
      token.text = scanQuoted(cursor);
      token.end = cursor.offset;
    } else if ((first === '|' || first === '>') && !this.#inFlow) {
      this.#dropCandidate();
      const token = this.#emit('block');
      token.text = scanBlock(cursor, this.#indent);
      token.end = cursor.offset;
      this.#keyAllowed = true;
    } else {
      if ('|>%@`\t'.includes(first)) cursor.fail('found character that cannot start any token');
      const token = this.#emitCandidate('plain');
      const plain = scanPlain(cursor, this.#indent, this.#inFlow);
      token.text = plain.text;
      token.end = plain.end;
      this.#keyAllowed = plain.leftLine;
    }
  }

  #scanBoundary(): void {
    const cursor = this.#cursor;
    const char = cursor.peek();
    if (char === '') cursor.closeLastLine();
    this.#closeBlocks(-1);
    if (char === '-' || char === '.') return this.#emitIndicator(char === '-' ? '---' : '...', false);
    this.#dropCandidate();
    this.#keyAllowed = false;
    if (char === '%') Object.assign(this.#emit(char), scanDirective(cursor));
    else this.#emit('end');
  }

  #openFlow(bracket: '[' | '{'): void {
    this.#bareBrackets[this.#candidates.length] = this.#emitCandidate(bracket);
    if (this.#candidates.push(undefined) > MAX_DEPTH) throw depthError(this.#cursor.line + 1);
    this.#cursor.offset++;
    this.#keyAllowed = true;
  }

  #closeFlow(bracket: ']' | '}'): void {
    this.#emitIndicator(bracket, false);
    if (!this.#inFlow) return;
    this.#candidates.pop();
    // go-yaml does not wait to see whether a collection without candidates, such as `{}`, is a key.
    const outer = this.#candidates.at(-1);
    if (outer && outer.token === this.#bareBrackets[this.#candidates.length]) outer.awaited = false;
  }

  #scanEntry(indicator: '-' | '?' | ':', block: 'sequence' | 'mapping', description: string): void {
    if (!this.#inFlow && !this.#keyAllowed) this.#cursor.fail(`${description} are not allowed in this context`);
    if (this.#opensBlock(this.#cursor.column)) this.#emit(block);
    this.#emitIndicator(indicator, indicator === '-' || !this.#inFlow);
  }

  #scanColon(): void {
    const level = this.#candidates.length - 1;
    const key = this.#liveCandidate(level);
    if (!key) return this.#scanEntry(':', 'mapping', 'mapping values');
    this.#candidates[level] = undefined;
    const position = this.#queue.lastIndexOf(key.token);
    const insert = (kind: TokenKind) =>
      this.#queue.splice(position < 0 ? this.#queue.length : position, 0, { ...key.token, kind });
    insert('?');
    if (this.#opensBlock(key.column)) insert('mapping');
    this.#emitIndicator(':', false);
  }
}
