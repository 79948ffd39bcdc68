import { FunctionError } from '../errors.ts';
import { memoize } from '../memoize.ts';
import { Budget } from '../runtime/budget.ts';
import { ByteBuilder, runeAt, runeWidth, toBytes, toText } from '../values/bytes.ts';
import { isDigit, isLetter } from '../values/unicode.ts';
import { compileProgram, type Program } from './program.ts';
import { Search } from './search.ts';

const LARGEST_CACHED_PROGRAM = 1000;

/** The program of a pattern, which like every string here is bytes. */
export const programFor = memoize(compileProgram, (program) => program.ops.length <= LARGEST_CACHED_PROGRAM);

export interface Regex {
  /** Whether the pattern matches anywhere in the text. */
  test(text: string): boolean;
}

/** Compiles a pattern in Go's syntax for use outside templates. Throws a SyntaxError with Go's message. */
export function compileRegex(pattern: string): Regex {
  try {
    const program = programFor(toBytes(pattern), new Budget());
    return { test: (text) => new Search(program, toBytes(text), new Budget()).advance() };
  } catch (error) {
    throw error instanceof FunctionError ? new SyntaxError(toText(error.message)) : error;
  }
}

/** A piece of a replacement: literal text, or a group by number or name. One that does not exist is empty. */
type Piece = string | number | { readonly name: string };

const UNDERSCORE = 0x5f;

const GROUP_NUMBER = /^(?:0|[1-9]\d{0,8})$/;

function nameAt(replacement: string, start: number): string {
  let end = start;
  for (; end < replacement.length; end += runeWidth(replacement, end)) {
    const rune = runeAt(replacement, end);
    if (rune !== UNDERSCORE && !isDigit(rune) && !isLetter(rune)) break;
  }
  return replacement.slice(start, end);
}

/** Go takes the longest name after `$`, so `$1x` is the group `1x`. */
export const parseReplacement = memoize((replacement: string, budget: Budget): Piece[] => {
  budget.step(replacement.length * 2);
  budget.reserve(replacement.length * 16);
  const pieces: Piece[] = [];
  let copied = 0;
  for (let dollar = replacement.indexOf('$'); dollar >= 0; dollar = replacement.indexOf('$', copied)) {
    pieces.push(replacement.slice(copied, dollar));
    const braces = replacement[dollar + 1] === '{' ? 1 : 0;
    const name = nameAt(replacement, dollar + 1 + braces);
    const end = dollar + 1 + braces + name.length;
    if (name === '' || (braces === 1 && replacement[end] !== '}')) {
      pieces.push('$');
      copied = dollar + (replacement[dollar + 1] === '$' ? 2 : 1);
    } else {
      pieces.push(GROUP_NUMBER.test(name) ? Number(name) : { name });
      copied = end + braces;
    }
  }
  return [...pieces, replacement.slice(copied)].filter((piece) => piece !== '');
});

export function replaceMatches(program: Program, text: string, pieces: readonly Piece[], budget: Budget): string {
  const search = new Search(program, text, budget);
  const result = new ByteBuilder();
  /** Of the groups that share a name, the first that took part in the match. */
  const groupNamed = (name: string) => {
    budget.step(program.groupNames.length >> 2);
    return program.groupNames.findIndex((each, group) => each === name && search.tookPart(group));
  };
  let copied = 0;
  while (search.advance()) {
    budget.step(pieces.length);
    result.add(text.slice(copied, search.start));
    for (const piece of pieces) {
      const expansion =
        typeof piece === 'string' ? piece : search.group(typeof piece === 'number' ? piece : groupNamed(piece.name));
      budget.reserve(result.length + expansion.length);
      result.add(expansion);
    }
    copied = search.end;
  }
  return result.toString() + text.slice(copied);
}

/** Go's `Regexp.Split`, but for its answer to an empty text. A negative limit means no limit. */
export function splitAtMatches(program: Program, text: string, limit: number, budget: Budget): string[] {
  const search = new Search(program, text, budget);
  const parts: string[] = [];
  let copied = 0;
  let lastStart = 0;
  for (let found = 0; found !== limit && parts.length !== limit - 1 && search.advance(); found++) {
    budget.reserve(parts.length * 32);
    if (search.end > 0) parts.push(text.slice(copied, search.start));
    lastStart = search.start;
    copied = search.end;
  }
  if (lastStart !== text.length) parts.push(text.slice(copied));
  return parts;
}
