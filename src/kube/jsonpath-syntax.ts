// kubectl's JSONPath has no grammar but what client-go accepts, oddities included.
import { isInt64, parseInteger } from '../gotemplate/strconv/numbers.ts';
import { unquoteCharacter } from '../gotemplate/strconv/quote.ts';
import { encodeRune, toBytes, toText } from '../gotemplate/values/bytes.ts';
import { isDigit, isLetter, isPrint } from '../gotemplate/values/unicode.ts';

export type Literal = string | boolean | bigint | number;

export type Step =
  | { kind: 'field'; name: string }
  | { kind: 'wildcard' }
  | { kind: 'descend' }
  | { kind: 'slice'; from?: number; to?: number; stride?: number; isIndex: boolean }
  | { kind: 'union'; branches: Step[][] }
  | { kind: 'filter'; left: Step[]; comparison?: { operator: string; right: Step[] } }
  /** Integers are bigints and floats are numbers: a filter cannot compare the two. */
  | { kind: 'literal'; value: Literal }
  | { kind: 'word'; name: string };

/** The message is kubectl's, and never quotes the data. */
export class JsonPathError extends Error {
  override readonly name = 'JsonPathError';
}

const IGNORED = /[ @$]*/y;
const FIELD = /(?:\\[^]?|[^ \t\r\n.,[\]$@{}])*/y;
const WORD = /[^ \t\r\n.,[\]$@{}]*/y;
const BRACKETS = /\[[^\]\n]*\]/y;
const QUOTED = /(["'])[^\n]*?(?<!\\)\1/y;
const FILTER = /\[\?\([^"')\n]*(?:(["'])(?:(?!(?<!\\)\1)[^\n])*(?<!\\)\1[^)\n]*)?\)/y;
const COMPARISON = /^([^!<>=]+)([!<>=]+)([^\n]+)$/;
const SLICE = /^(-?\d*)(?::(-?\d*))?(?::(-?\d*))?$/;

/** The text between actions is a literal step. */
export function parseJsonPath(template: string): Step[][] {
  return new Parser(template).segments();
}

function parseQuery(query: string): Step[] {
  return parseJsonPath(`{${query}}`)[0]!;
}

function fail(message: string): never {
  throw new JsonPathError(message);
}

function toInt64(text: string): bigint | undefined {
  const value = parseInteger(text, 10);
  return value !== undefined && isInt64(value) ? value : undefined;
}

function parseNumber(text: string): Literal {
  return toInt64(text) ?? (Number.isFinite(Number(text)) ? Number(text) : fail(`cannot parse number ${text}`));
}

function parseBrackets(inside: string): Step[] {
  if (inside.includes(',')) {
    const branches = inside.split(',').map((branch) => parseQuery(`[${branch.replace(/^ +| +$/g, '')}]`));
    return [{ kind: 'union', branches }];
  }
  if (/^'[^']*'$/.test(inside)) return parseQuery(`.${inside.slice(1, -1)}`);
  const bounds = SLICE.exec(inside === '*' ? ':' : inside) ?? fail(`invalid array index ${inside}`);
  const [from, to, stride] = bounds
    .slice(1)
    .map((bound) => (bound ? Number(toInt64(bound) ?? fail(`array index ${bound} is not a number`)) : undefined));
  const isIndex = bounds[2] === undefined;
  return [{ kind: 'slice', from, to: isIndex ? (from ?? 0) + 1 : to, stride, isIndex }];
}

function parseFilter(condition: string): Step {
  const parts = COMPARISON.exec(condition);
  if (!parts) return { kind: 'filter', left: parseQuery(condition) };
  const left = parseQuery(parts[1]!);
  return { kind: 'filter', left, comparison: { operator: parts[2]!, right: parseQuery(parts[3]!) } };
}

function unquote(quoted: string): string {
  const inside = toBytes(quoted.slice(1, -1));
  let bytes = '';
  for (let index = 0; index < inside.length;) {
    const character =
      unquoteCharacter(inside, index, quoted[0]!) ?? fail(`unquote string ${quoted} error invalid syntax`);
    bytes += character.isByte ? String.fromCharCode(character.value) : encodeRune(character.value);
    index = character.end;
  }
  return toText(bytes);
}

class Parser {
  readonly #text: string;
  #offset = 0;

  constructor(text: string) {
    this.#text = text;
  }

  segments(): Step[][] {
    const segments: Step[][] = [];
    for (;;) {
      const value = this.#take(/[^{]*/y);
      if (value) segments.push([{ kind: 'literal', value }]);
      if (!this.#take(/\{/y)) return segments;
      const steps: Step[] = [];
      for (this.#take(IGNORED); !this.#take(/\}/y); this.#take(IGNORED)) steps.push(...this.#steps(steps.at(-1)));
      segments.push(steps);
    }
  }

  #sees(pattern: RegExp): boolean {
    pattern.lastIndex = this.#offset;
    return pattern.test(this.#text);
  }

  #seesWord(): boolean {
    const rune = this.#text.codePointAt(this.#offset) ?? 0;
    return this.#sees(/_/y) || isLetter(rune) || isDigit(rune);
  }

  #take(pattern: RegExp): string {
    return this.#sees(pattern) ? this.#text.slice(this.#offset, (this.#offset = pattern.lastIndex)) : '';
  }

  #steps(previous: Step | undefined): Step[] {
    if (this.#sees(/[\r\n]|$/y)) fail('unclosed action');
    if (this.#sees(/\[\?\(/y)) {
      const filter = this.#take(FILTER) || fail('unterminated filter');
      if (!this.#take(/\]/y)) fail('unclosed array expect ]');
      return [parseFilter(filter.slice('[?('.length, -1))];
    }
    if (this.#take(/\.\./y)) {
      if (previous?.kind === 'descend') fail('invalid multiple recursive descent');
      return this.#seesWord() ? [{ kind: 'descend' }, this.#field()] : [{ kind: 'descend' }];
    }
    if (this.#take(/\./y)) return [this.#field()];
    if (this.#sees(/\[/y)) return parseBrackets((this.#take(BRACKETS) || fail('unterminated array')).slice(1, -1));
    if (this.#sees(/["']/y)) {
      return [{ kind: 'literal', value: unquote(this.#take(QUOTED) || fail('unterminated quoted string')) }];
    }
    const number = this.#take(/(?:[-+]|(?=\p{Nd}))[.\p{Nd}]*/uy);
    if (number) return [{ kind: 'literal', value: parseNumber(number) }];
    if (!this.#seesWord()) this.#refuseCharacter();
    const name = this.#take(WORD);
    return [name === 'true' || name === 'false' ? { kind: 'literal', value: name === 'true' } : { kind: 'word', name }];
  }

  #field(): Step {
    const name = this.#take(FIELD);
    return name === '*' ? { kind: 'wildcard' } : { kind: 'field', name: name.replaceAll('\\', '') };
  }

  #refuseCharacter(): never {
    const rune = this.#text.codePointAt(this.#offset)!;
    const shown = isPrint(rune) ? ` '${String.fromCodePoint(rune)}'` : '';
    fail(`unrecognized character in action: U+${rune.toString(16).toUpperCase().padStart(4, '0')}${shown}`);
  }
}
