// The text of plain, quoted and block scalars. Each function starts on the scalar's first character.
import { type Cursor, isBlank, isBreak } from './cursor.ts';

const BLOCK_WORD = /[^ \t\n\r\x85\u2028\u2029:]*/y;
const FLOW_WORD = /[^ \t\n\r\x85\u2028\u2029:,?[\]{}]*/y;
const QUOTED_WORD = /[^ \t\n\r\x85\u2028\u2029'"\\]*/y;
const BLOCK_HEADER = /[+-]\d?|\d[+-]?/y;
const HEX_ESCAPES: Record<string, RegExp> = { x: /[\da-f]{2}/iy, u: /[\da-f]{4}/iy, U: /[\da-f]{8}/iy };

/** The letter after a backslash, and the character it stands for. */
export const NAMED_ESCAPES: Record<string, string> = {
  0: '\0',
  a: '\x07',
  b: '\b',
  t: '\t',
  n: '\n',
  v: '\v',
  f: '\f',
  r: '\r',
  e: '\x1b',
  '"': '"',
  '\\': '\\',
  N: '\x85',
  _: '\xa0',
  L: '\u2028',
  P: '\u2029',
};

/** One line break reads as a space; of several, the first is dropped. */
function fold(firstBreak: string, laterBreaks: string): string {
  return firstBreak === '\n' ? laterBreaks || ' ' : firstBreak + laterBreaks;
}

/** Consumes indentation and empty lines, and returns the breaks among them. */
function takeEmptyLines(cursor: Cursor, tabsFromColumn: number): string {
  let breaks = '';
  for (let char = cursor.peek(); isBlank(char) || isBreak(char); char = cursor.peek()) {
    if (char === '\t' && cursor.column < tabsFromColumn) cursor.fail('found a tab character that violates indentation');
    if (isBlank(char)) cursor.offset++;
    else breaks += cursor.takeBreak();
  }
  return breaks;
}

/** Consumes the white space between two words, and returns what it reads as. */
function takeGap(cursor: Cursor, tabsFromColumn: number): string {
  const blanks = cursor.takeBlanks();
  const firstBreak = cursor.takeBreak();
  return firstBreak ? fold(firstBreak, takeEmptyLines(cursor, tabsFromColumn)) : blanks;
}

function takePlainWord(cursor: Cursor, inFlow: boolean): string {
  const start = cursor.offset;
  for (;;) {
    cursor.take(inFlow ? FLOW_WORD : BLOCK_WORD);
    if (cursor.peek() !== ':' || cursor.atGap(1)) return cursor.text.slice(start, cursor.offset);
    cursor.offset++;
  }
}

/** Only the next word shows that a plain scalar has ended, so the cursor is left past `end`. */
export function scanPlain(cursor: Cursor, parentIndent: number, inFlow: boolean) {
  let text = '';
  let gap = '';
  let end = cursor.offset;
  let endLine = cursor.line;
  while (cursor.peek() !== '#' && !cursor.atDocumentMarker()) {
    const word = takePlainWord(cursor, inFlow);
    if (!word) break;
    text += gap + word;
    end = cursor.offset;
    endLine = cursor.line;
    gap = takeGap(cursor, parentIndent + 1);
    if (!gap || (!inFlow && cursor.column <= parentIndent)) break;
  }
  return { text, end, leftLine: cursor.line > endLine };
}

function takeEscape(cursor: Cursor): string {
  cursor.offset++;
  if (cursor.takeBreak()) return takeEmptyLines(cursor, 0);
  const letter = cursor.peek();
  cursor.offset++;
  const hexDigits = HEX_ESCAPES[letter];
  if (!hexDigits) {
    if (isBlank(letter) || letter === "'") return letter;
    return NAMED_ESCAPES[letter] ?? cursor.fail('found unknown escape character');
  }
  const code = parseInt(cursor.take(hexDigits) || cursor.fail('did not find expected hexdecimal number'), 16);
  if ((code >= 0xd800 && code <= 0xdfff) || code > 0x10ffff) cursor.fail('found invalid Unicode character escape code');
  return String.fromCodePoint(code);
}

export function scanQuoted(cursor: Cursor): string {
  const quote = cursor.peek();
  cursor.offset++;
  let text = '';
  for (;;) {
    if (cursor.atDocumentMarker()) cursor.fail('found unexpected document indicator');
    text += cursor.take(QUOTED_WORD);
    const char = cursor.peek();
    if (char === '') cursor.fail('found unexpected end of stream');
    if (cursor.atGap()) text += takeGap(cursor, 0);
    else if (char === '\\' && quote === '"') text += takeEscape(cursor);
    else {
      cursor.offset++;
      if (char === quote) {
        if (quote === '"' || cursor.peek() !== "'") return text;
        cursor.offset++;
      }
      text += char;
    }
  }
}

/** Consumes empty lines and then up to `indent` spaces. */
function takeBlockIndent(cursor: Cursor, indent: number) {
  let breaks = '';
  let widest = 0;
  for (;;) {
    while (cursor.column < indent && cursor.peek() === ' ') cursor.offset++;
    widest = Math.max(widest, cursor.column);
    if (cursor.column < indent && cursor.peek() === '\t') {
      cursor.fail('found a tab character where an indentation space is expected');
    }
    const lineBreak = cursor.takeBreak();
    if (!lineBreak) return { breaks, widest };
    breaks += lineBreak;
  }
}

export function scanBlock(cursor: Cursor, parentIndent: number): string {
  const folded = cursor.peek() === '>';
  cursor.offset++;
  const header = cursor.take(BLOCK_HEADER);
  if (header.includes('0')) cursor.fail('found an indentation indicator equal to 0');
  cursor.finishLine();

  const step = Number(header.replace(/[+-]/, ''));
  const statedIndent = step ? Math.max(parentIndent, 0) + step : undefined;
  const opening = takeBlockIndent(cursor, statedIndent ?? Infinity);
  const indent = statedIndent ?? Math.max(opening.widest, parentIndent + 1, 1);

  let text = '';
  let lineEnd = '';
  let emptyLines = opening.breaks;
  let wasIndented = false;
  while (cursor.column === indent && cursor.peek() !== '') {
    const isIndented = isBlank(cursor.peek());
    text += folded && !wasIndented && !isIndented ? fold(lineEnd, emptyLines) : lineEnd + emptyLines;
    text += cursor.takeRestOfLine();
    wasIndented = isIndented;
    lineEnd = cursor.takeBreak();
    emptyLines = takeBlockIndent(cursor, indent).breaks;
  }
  if (header.includes('-')) return text;
  return text + lineEnd + (header.includes('+') ? emptyLines : '');
}
