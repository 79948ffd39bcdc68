// Cuts a YAML or JSON stream into documents where kubectl cuts it.
import { MAX_DEPTH } from '../gotemplate/yaml/error.ts';

/** A fault in a manifest. The message never quotes the input, which may hold a secret. */
export class ManifestError extends Error {
  override readonly name = 'ManifestError';
  readonly problem: string;
  /** Counted from 1, leaving out empty documents. */
  readonly document: number;
  /** Counted from 1, from the start of the stream. */
  readonly line: number;

  constructor(problem: string, document: number, line: number) {
    super(`document ${document}, line ${line}: ${problem}`);
    this.problem = problem;
    this.document = document;
    this.line = line;
  }
}

export interface DocumentText {
  text: string;
  /** Its offset in the stream. */
  start: number;
  number: number;
  format: 'yaml' | 'json';
}

const OPENS_JSON = /^\s*\{/;
const SEPARATOR = /---[^\S\n]*(?:#|\n|$)/y;
const SEPARATOR_AFTER_CR = /\r---\s/;
const CONTENT = /(?<=^|[\n\r\x85\u2028\u2029])(?!---\s)[ \t]*[^ \t\r\n#]/;
const OTHER_JSON = /^(["[]|-?\d|true|false)/;
const JSON_SPACE = /[ \t\r\n]*/y;

export function countLineBreaks(text: string, start: number, end: number): number {
  let count = 0;
  for (let at = text.indexOf('\n', start); at >= 0 && at < end; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

export function lineAt(stream: string, offset: number): number {
  return countLineBreaks(stream, 0, offset) + 1;
}

/** Where the document's first line that is not blank, a comment or a separator starts. */
export function contentStart({ text, start }: DocumentText): number {
  return start + Math.max(text.search(CONTENT), 0);
}

export function opensJson(stream: string): boolean {
  return OPENS_JSON.test(stream);
}

export function hasContent(text: string): boolean {
  return CONTENT.test(text);
}

export function* splitDocuments(stream: string): Generator<DocumentText> {
  let start = stream.startsWith('\ufeff') ? 1 : 0;
  let number = 1;
  const mayBeJson = opensJson(stream);
  while (mayBeJson) {
    JSON_SPACE.lastIndex = start;
    JSON_SPACE.test(stream);
    const valueStart = JSON_SPACE.lastIndex;
    if (valueStart === stream.length) return;
    const text = jsonValueAt(stream, valueStart);
    if (text === undefined) {
      // One JSON object is YAML too, so what follows may be; two in a row are not.
      if (number > 2 || (number === 2 && OTHER_JSON.test(stream.slice(valueStart))))
        throw new ManifestError('not a valid JSON object', number, lineAt(stream, valueStart));
      start = afterFirstLineOfSpace(stream, start);
      break;
    }
    yield { text, start: valueStart, number: number++, format: 'json' };
    start = valueStart + text.length;
  }

  while (start < stream.length) {
    if (stream.startsWith('---', start)) requireSeparator(stream, start, number);
    const separator = stream.indexOf('\n---', start) + 1;
    const text = stream.slice(start, separator || stream.length);
    // kubectl does not cut here, and silently drops all but the first document.
    const hidden = text.includes('\r') ? text.search(SEPARATOR_AFTER_CR) : -1;
    if (hidden >= 0 && hasContent(text.slice(0, hidden))) {
      throw new ManifestError('lines end in a lone CR; save with LF or CRLF', number, lineAt(stream, start + hidden));
    }
    yield { text, start, number, format: 'yaml' };
    if (!separator) return;
    if (hasContent(text)) number++;
    requireSeparator(stream, separator, number);
    start = stream.indexOf('\n', separator) + 1 || stream.length;
  }
}

function requireSeparator(stream: string, offset: number, document: number): void {
  SEPARATOR.lastIndex = offset;
  if (SEPARATOR.test(stream)) return;
  throw new ManifestError('only a comment may follow --- on its line', document, lineAt(stream, offset));
}

function afterFirstLineOfSpace(stream: string, start: number): number {
  const space = /[^\S\n]*\n?/y;
  space.lastIndex = start;
  space.test(stream);
  return space.lastIndex;
}

function jsonValueAt(stream: string, start: number): string | undefined {
  if (stream.startsWith('null', start)) return 'null';
  if (stream[start] !== '{') return undefined;
  let end = start;
  let depth = 0;
  let inString = false;
  do {
    const char = stream[end++];
    if (char === '"') inString = !inString;
    else if (inString) end += char === '\\' ? 1 : 0;
    else if (char === '{' || char === '[') depth++;
    else if (char === '}' || char === ']') depth--;
  } while (depth > 0 && depth <= MAX_DEPTH && end < stream.length);
  const text = stream.slice(start, end);
  try {
    JSON.parse(text);
    return text;
  } catch {
    return undefined;
  }
}
