import { TemplateError } from '../errors.ts';
import { firstRunes } from '../fmt/scalars.ts';
import { quote } from '../strconv/quote.ts';
import { toText } from '../values/bytes.ts';
import { tokenize, type Token, type TokenKind } from './lexer.ts';
import type { Source } from './source.ts';

/** Deeper nesting would overflow the JavaScript stack. */
const MAX_NESTING = 500;

function describe({ kind, text }: Token): string {
  if (kind === 'end of input') return 'EOF';
  if (kind === 'keyword') return `<${text}>`;
  return text.length > 10 ? `${quote(firstRunes(text, 10))}...` : quote(text);
}

/** A cursor over a source's tokens, which reports errors where Go does: at the furthest token looked at. */
export class TokenStream {
  /** Set it to an earlier value to read tokens again. */
  index = 0;
  /** The `{{` of the action being read. */
  actionStart: Token | undefined;
  readonly #source: Source;
  readonly #tokens: readonly Token[];
  #furthest = 0;
  #nesting = 0;

  constructor(source: Source, maxTokens: number) {
    this.#source = source;
    this.#tokens = tokenize(source.bytes, maxTokens);
  }

  get length(): number {
    return this.#tokens.length;
  }

  peek(): Token {
    const index = Math.min(this.index, this.#tokens.length - 1);
    this.#furthest = Math.max(this.#furthest, index);
    return this.#tokens[index] as Token;
  }

  next(): Token {
    const token = this.peek();
    this.index++;
    return token;
  }

  peekNonSpace(): Token {
    while (this.peek().kind === 'space') this.index++;
    return this.peek();
  }

  nextNonSpace(): Token {
    this.peekNonSpace();
    return this.next();
  }

  /** Consumes the next token after any space, if it is this keyword or punctuation. */
  accept(text: string): boolean {
    const token = this.peekNonSpace();
    const found = token.text === text && (token.kind === 'keyword' || token.kind === 'punctuation');
    if (found) this.index++;
    return found;
  }

  expect(kind: TokenKind, context: string): Token {
    const token = this.nextNonSpace();
    return token.kind === kind ? token : this.unexpected(token, context);
  }

  nested<Result>(read: () => Result): Result {
    if (++this.#nesting > MAX_NESTING) this.fail('max expression depth exceeded');
    const result = read();
    this.#nesting--;
    return result;
  }

  unexpected(token: Token, context: string): never {
    if (token.kind !== 'error') return this.fail(`unexpected ${describe(token)} in ${context}`);
    const startLine = this.#line(this.actionStart ?? token);
    if (startLine === this.#line(token)) return this.fail(token.text);
    const where = `${token.text.endsWith(' action') ? '' : ' in action'} started at ${this.#source.name}:${startLine}`;
    return this.fail(token.text + where);
  }

  fail(problem: string, details?: { functionName: string; hint: string | undefined }): never {
    const line = this.#line(this.#tokens[this.#furthest] as Token);
    const message = toText(`template: ${this.#source.name}:${line}: ${problem}`);
    throw new TemplateError(message, { phase: 'parse', line, redacted: message, ...details });
  }

  #line(token: Token): number {
    return this.#source.locate(token.position).line;
  }
}
