import { syntaxError } from './error.ts';

/** The major version of go-yaml. Kubernetes and Helm use 2, and Sprout 3. */
export type Version = 2 | 3;

const BLANKS = /[ \t]*/y;
const REST_OF_LINE = /[^\n\r\x85\u2028\u2029]*/y;

export function isBreak(char: string): boolean {
  return char === '\n' || char === '\r' || char === '\x85' || char === '\u2028' || char === '\u2029';
}

export function isBlank(char: string): boolean {
  return char === ' ' || char === '\t';
}

/** Version 3 names the line on which the faulty construct opens, unless that is the first. */
export function blamedLine(version: Version, faultLine: number, openingLine: number): number {
  return version === 3 && openingLine > 0 ? openingLine : faultLine;
}

/** A place in YAML text, by offset and by line. */
export class Cursor {
  readonly text: string;
  offset: number;
  /** Counted from 0. */
  line = 0;
  /** Where the token being scanned starts. */
  tokenLine = 0;
  readonly version: Version;
  #lineStart: number;

  constructor(text: string, version: Version) {
    this.text = text;
    this.version = version;
    this.offset = this.#lineStart = text.startsWith('\ufeff') ? 1 : 0;
  }

  get column(): number {
    return this.offset - this.#lineStart;
  }

  /** Empty at the end of the text. */
  peek(ahead = 0): string {
    return this.text.charAt(this.offset + ahead);
  }

  /** Whether white space or the end of the text comes next. */
  atGap(ahead = 0): boolean {
    const char = this.peek(ahead);
    return char === '' || isBlank(char) || isBreak(char);
  }

  atDocumentMarker(): boolean {
    const { text, offset } = this;
    return this.column === 0 && (text.startsWith('---', offset) || text.startsWith('...', offset)) && this.atGap(3);
  }

  /** Consumes what a sticky pattern matches here. The pattern must not match a line break. */
  take(pattern: RegExp): string {
    const start = (pattern.lastIndex = this.offset);
    if (pattern.test(this.text)) this.offset = pattern.lastIndex;
    return this.text.slice(start, this.offset);
  }

  takeBlanks(): string {
    return this.take(BLANKS);
  }

  takeRestOfLine(): string {
    return this.take(REST_OF_LINE);
  }

  /** Consumes one line break, if one is here, and returns it as a scalar would hold it. */
  takeBreak(): string {
    const char = this.peek();
    if (!isBreak(char)) return '';
    this.offset += char === '\r' && this.peek(1) === '\n' ? 2 : 1;
    this.#lineStart = this.offset;
    this.line++;
    return char < '\u2028' ? '\n' : char;
  }

  /** Consumes the end of a header line, where only a comment may stand. */
  finishLine(): void {
    this.takeBlanks();
    if (this.peek() === '#') this.takeRestOfLine();
    if (this.peek() !== '' && !this.takeBreak()) this.fail('did not find expected comment or line break');
  }

  /** Counts a last line that has no break as ended. */
  closeLastLine(): void {
    if (this.column > 0) this.line++;
    this.#lineStart = this.offset;
  }

  fail(problem: string, openingLine = this.tokenLine): never {
    throw syntaxError(problem, blamedLine(this.version, this.line, openingLine), 'token');
  }
}
