import { layOutInteger } from '../fmt/scalars.ts';
import { quote } from '../strconv/quote.ts';
import { runeAt, runeWidth } from '../values/bytes.ts';
import { isDigit, isLetter } from '../values/unicode.ts';

export type TokenKind =
  | 'text'
  | 'open'
  | 'close'
  | 'space'
  | 'keyword'
  | 'identifier'
  | 'bool'
  | 'field'
  | 'variable'
  | 'number'
  | 'complex'
  | 'character'
  | 'string'
  | 'punctuation'
  | 'error'
  | 'end of input';

export interface Token {
  readonly kind: TokenKind;
  /** For an error, its message. */
  readonly text: string;
  readonly position: number;
}

const KEYWORDS = new Set([
  'block',
  'break',
  'continue',
  'define',
  'else',
  'end',
  'if',
  'range',
  'nil',
  'template',
  'with',
]);
const SPACES = /[ \t\r\n]*/y;
const TRIMMING_OPEN = /\{\{-[ \t\r\n]/y;
const CLOSE = /(?:[ \t\r\n]-)?\}\}/y;
const TERMINATOR = /[ \t\r\n.,|:)(]|\}\}|$/y;
const NUMBER =
  /[+-]?(?:0[xX][\da-fA-F_]*(?:\.[\da-fA-F_]*)?(?:[pP][+-]?[\d_]*)?|0[oO][0-7_]*(?:\.[0-7_]*)?|0[bB][01_]*(?:\.[01_]*)?|[\d_]*(?:\.[\d_]*)?(?:[eE][+-]?[\d_]*)?)i?/y;

/** Splits a template into tokens. The last is the end of the input, or the first error. */
class Lexer {
  readonly tokens: Token[] = [];
  readonly #input: string;
  readonly #maxTokens: number;
  #start = 0;
  #position = 0;
  #parentheses = 0;

  constructor(input: string, maxTokens: number) {
    this.#input = input;
    this.#maxTokens = maxTokens;
  }

  run(): void {
    for (;;) {
      const open = this.#input.indexOf('{{', this.#position);
      this.#text(open < 0 ? this.#input.length : open);
      if (open < 0) return this.#emit('end of input');
      const error = this.#excess() ?? this.#action();
      if (error === undefined) continue;
      this.tokens.push({ kind: 'error', text: error, position: this.#start });
      return;
    }
  }

  #excess(): string | undefined {
    if (this.tokens.length < this.#maxTokens) return undefined;
    return `the template is longer than its limit of ${this.#maxTokens} tokens`;
  }

  #emit(kind: TokenKind): void {
    this.tokens.push({ kind, text: this.#input.slice(this.#start, this.#position), position: this.#start });
    this.#start = this.#position;
  }

  #sees(pattern: RegExp, position = this.#position): boolean {
    pattern.lastIndex = position;
    return pattern.test(this.#input);
  }

  #skip(pattern: RegExp): boolean {
    const found = this.#sees(pattern);
    if (found) this.#position = pattern.lastIndex;
    return found;
  }

  #text(end: number): void {
    this.#position = end;
    if (this.#sees(TRIMMING_OPEN)) {
      while (this.#position > this.#start && ' \t\r\n'.includes(this.#input.charAt(this.#position - 1)))
        this.#position--;
    }
    if (this.#position > this.#start) this.#emit('text');
    this.#start = this.#position = end;
  }

  /** Reads from `{{` through `}}`. Like every reader below, it returns an error message if it fails. */
  #action(): string | undefined {
    const opening: Token = { kind: 'open', text: '{{', position: this.#position };
    if (!this.#skip(TRIMMING_OPEN)) this.#position += 2;
    this.#start = this.#position;
    if (this.#input.startsWith('/*', this.#position)) return this.#comment();

    this.tokens.push(opening);
    this.#parentheses = 0;
    while (!this.#sees(CLOSE)) {
      const error = this.#excess() ?? this.#token();
      if (error !== undefined) return error;
    }
    if (this.#parentheses > 0) return 'unclosed left paren';
    this.tokens.push({ kind: 'close', text: '}}', position: CLOSE.lastIndex - 2 });
    this.#close();
    return undefined;
  }

  #close(): void {
    const trims = this.#input[this.#position] !== '}';
    this.#skip(CLOSE);
    if (trims) this.#skip(SPACES);
    this.#start = this.#position;
  }

  #comment(): string | undefined {
    const end = this.#input.indexOf('*/', this.#position + 2);
    if (end < 0) return 'unclosed comment';
    this.#position = end + 2;
    if (!this.#sees(CLOSE)) return 'comment ends before closing delimiter';
    this.#close();
    return undefined;
  }

  #token(): string | void {
    const character = this.#input[this.#position];
    if (character === undefined) return 'unclosed action';
    if (' \t\r\n'.includes(character)) {
      this.#skip(SPACES);
      if (this.#sees(CLOSE, this.#position - 1)) this.#position--;
      return this.#emit('space');
    }
    if (character === '"') return this.#quoted('string', 'unterminated quoted string');
    if (character === "'") return this.#quoted('character', 'unterminated character constant');
    if (character === '`') return this.#skip(/`[^`]*`/y) ? this.#emit('string') : 'unterminated raw quoted string';
    if (character === ':') return this.#skip(/:=/y) ? this.#emit('punctuation') : 'expected :=';
    if (this.#skip(/\$|\.(?=\D)/y)) return this.#word();
    if (this.#sees(/[-+.\d]/y)) return this.#number();
    if (this.#atAlphanumeric()) return this.#word();
    if (character === '(') this.#parentheses++;
    if (character === ')' && --this.#parentheses < 0) return 'unexpected right paren';
    return this.#skip(/[!-~]/y)
      ? this.#emit('punctuation')
      : `unrecognized character in action: ${this.#describeRune()}`;
  }

  #quoted(kind: TokenKind, unterminated: string): string | void {
    const mark = this.#input[this.#position++];
    for (let isEscaped = false; ;) {
      const character = this.#input[this.#position++];
      if (character === undefined || character === '\n') return unterminated;
      if (character === mark && !isEscaped) return this.#emit(kind);
      isEscaped = !isEscaped && character === '\\';
    }
  }

  #atAlphanumeric(): boolean {
    if (this.#sees(/\w/y)) return true;
    if (!this.#sees(/[\x80-\xff]/y)) return false;
    const rune = runeAt(this.#input, this.#position);
    return isLetter(rune) || isDigit(rune);
  }

  #describeRune(): string {
    return layOutInteger(BigInt(runeAt(this.#input, this.#position)), false, { verb: 'U', sharp: true }) as string;
  }

  /** Reads a name. A leading `$` or `.` is already consumed. */
  #word(): string | void {
    while (this.#skip(/\w*/y) && this.#atAlphanumeric()) this.#position += runeWidth(this.#input, this.#position);
    if (!this.#sees(TERMINATOR)) return `bad character ${this.#describeRune()}`;
    const word = this.#input.slice(this.#start, this.#position);
    if (word === '.' || KEYWORDS.has(word)) return this.#emit('keyword');
    if (word === 'true' || word === 'false') return this.#emit('bool');
    return this.#emit(word[0] === '$' ? 'variable' : word[0] === '.' ? 'field' : 'identifier');
  }

  #number(): string | void {
    if (this.#digits()) {
      if (!this.#sees(/[+-]/y)) return this.#emit('number');
      if (this.#digits() && this.#input[this.#position - 1] === 'i') return this.#emit('complex');
    }
    return `bad number syntax: ${quote(this.#input.slice(this.#start, this.#position))}`;
  }

  #digits(): boolean {
    this.#skip(NUMBER);
    if (!this.#atAlphanumeric()) return true;
    this.#position += runeWidth(this.#input, this.#position);
    return false;
  }
}

export function tokenize(input: string, maxTokens: number): Token[] {
  const lexer = new Lexer(input, maxTokens);
  lexer.run();
  return lexer.tokens;
}
