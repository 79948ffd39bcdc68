// How go-yaml chooses a string's style and writes it. These functions work on text, not bytes.
import { parseTimestamp, resolvePlain } from './resolve.ts';
import { NAMED_ESCAPES } from './scan-scalars.ts';

export interface Placement {
  /** Where the string starts. */
  column: number;
  /** The indentation of its further lines. */
  indent: number;
  /** A line is folded at the first space past this column. */
  width: number;
  /** What a literal block that starts with white space states as its indentation. */
  indentHint: number;
  /** go-yaml 3 writes a tab in a literal block, where 2 quotes the string. */
  tabsInBlocks?: boolean;
}

export const LINE_BREAK = /[\n\r\x85\u2028\u2029]/;
const NEEDS_ESCAPES = /[^\n\x20-\x7e\xa0-\ud7ff\ue000-\ufefe\uff00-\ufffd]| [\n\u2028\u2029]/;
const TO_ESCAPE = /["\\]|[^\x20-\x7e\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd]/gu;
const NOT_PLAIN = /^(?:[ #,[\]{}&*!|>'"%@`]|---|\.\.\.|[-?](?: |$))|:(?: |$)| #| $|[\u2028\u2029]/;
const SEXAGESIMAL = /^[-+]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?$/;
const LINE = /[^\n\u2028\u2029]+/g;
const ESCAPE_LETTERS = new Map(Object.entries(NAMED_ESCAPES).map(([letter, char]) => [char, letter]));

/** Whether some YAML reader would take this, unquoted, for anything but a string. */
export function readsAsOtherType(text: string): boolean {
  if (typeof resolvePlain(text) !== 'string') return true;
  return text.charCodeAt(0) <= 0x39 && (SEXAGESIMAL.test(text) || parseTimestamp(text) !== undefined);
}

const UNFOLDED: Placement = { column: 0, indent: 0, width: Infinity, indentHint: 0 };
const SURELY_PLAIN = /^\w[!-~]*\w$/;

/** For text with no line break, where it is not folded. */
export function formatWord(text: string): string {
  return SURELY_PLAIN.test(text) && !readsAsOtherType(text) ? text : formatString(text, UNFOLDED);
}

/** A literal block ends in its own line break, unless the string has none at its end. */
export function formatString(text: string, place: Placement): string {
  const isBlock = text.includes('\n');
  const checked = isBlock && place.tabsInBlocks ? text.replaceAll('\t', '_') : text;
  if (NEEDS_ESCAPES.test(checked)) return doubleQuoted(text, place);
  if (isBlock) return text.endsWith(' ') ? doubleQuoted(text, place) : literal(text, place);
  if (readsAsOtherType(text) || /[\u2028\u2029] /.test(text)) return doubleQuoted(text, place);
  if (!NOT_PLAIN.test(text)) return foldLine(text, place.column, place, false);
  return `'${text
    .replaceAll("'", "''")
    .replace(LINE, (line, offset: number) =>
      offset === 0
        ? foldLine(line, place.column + 1, place, false)
        : ' '.repeat(place.indent) + foldLine(line, place.indent, place, false),
    )}'`;
}

function escape(char: string): string {
  const code = char.codePointAt(0)!;
  const [letter, digits] = code <= 0xff ? ['x', 2] : code <= 0xffff ? ['u', 4] : ['U', 8];
  return `\\${ESCAPE_LETTERS.get(char) ?? letter + code.toString(16).toUpperCase().padStart(digits, '0')}`;
}

function doubleQuoted(text: string, place: Placement): string {
  // go-yaml escapes all of a string that starts with a byte order mark.
  const escaped = text.replace(text.startsWith('\ufeff') ? /[^]/gu : TO_ESCAPE, escape);
  return `"${foldLine(escaped, place.column + 1, place, true)}"`;
}

/** A fold reads as one space, so a run of spaces can be folded only where the next can be escaped. */
function foldLine(line: string, column: number, { indent, width }: Placement, canEscape: boolean): string {
  let folded = '';
  let start = 0;
  let at = Math.max(width + 1 - column, 1);
  while (at < line.length && (at = line.indexOf(' ', at)) >= 0 && at < line.length - 1) {
    const inRun = line[at + 1] === ' ';
    if (line[at - 1] !== ' ' && (canEscape || !inRun)) {
      folded += `${line.slice(start, at)}\n${' '.repeat(indent)}${inRun ? '\\' : ''}`;
      start = at + 1;
      at += Math.max(width + 1 - indent - Number(inRun), 0);
    }
    at++;
  }
  return folded + line.slice(start);
}

function literal(text: string, { indent, indentHint }: Placement): string {
  const hint = /^[ \n\u2028\u2029]/.test(text) ? indentHint : '';
  const endsInBreak = LINE_BREAK.test(text.at(-1)!);
  const chomping = !endsInBreak ? '-' : LINE_BREAK.test(text.at(-2) ?? '\n') ? '+' : '';
  return `|${hint}${chomping}\n${text.replace(LINE, `${' '.repeat(indent)}$&`)}`;
}
