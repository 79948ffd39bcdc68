import { isInt64, MAX_UINT64, parseFloat, parseInteger } from '../strconv/numbers.ts';
import { quote, unquoteCharacter } from '../strconv/quote.ts';
import type { Token } from './lexer.ts';
import type { NumberNode } from './nodes.ts';

type Readings = Pick<NumberNode, 'int' | 'uint' | 'float' | 'complex'>;

function fromInteger(whole: bigint): Readings {
  return {
    int: isInt64(whole) ? whole : undefined,
    uint: whole >= 0n && whole <= MAX_UINT64 ? whole : undefined,
    float: Number(whole),
  };
}

function fromFloat(float: number): Readings {
  return Number.isInteger(float) ? { ...fromInteger(BigInt(float)), float } : { float };
}

function fromComplex(real: number, imaginary: number): Readings {
  return { ...(imaginary === 0 ? fromFloat(real) : {}), complex: [real, imaginary] };
}

function readCharacter(text: string): Readings | string {
  const character = unquoteCharacter(text, 1, "'");
  if (character === undefined) return 'invalid syntax';
  return character.end === text.length - 1
    ? fromInteger(BigInt(character.value))
    : `malformed character constant: ${text}`;
}

function readComplex(text: string): Readings | string {
  const split = text.slice(1).search(text.includes('x') || text.includes('X') ? /(?<![pP])[+-]/ : /(?<![eE])[+-]/) + 1;
  const parts = [text.slice(0, split), text.slice(split, -1)];
  const bad = parts.find((part) => parseFloat(part) === undefined);
  if (bad !== undefined)
    return /i|[ob]/i.test(bad)
      ? 'syntax error scanning complex number'
      : `strconv.ParseFloat: parsing ${quote(bad)}: invalid syntax`;
  return fromComplex(...(parts.map(parseFloat) as [number, number]));
}

function readReal(text: string): Readings | string {
  const imaginary = text.endsWith('i') ? parseFloat(text.slice(0, -1)) : undefined;
  if (imaginary !== undefined) return fromComplex(0, imaginary);
  const whole = parseInteger(text, 0);
  if (whole !== undefined && (isInt64(whole) || (/^\d/.test(text) && whole <= MAX_UINT64))) {
    // Go reads an unsigned constant only without a sign.
    return { ...fromInteger(whole), ...(text[0] === '+' && whole !== 0n ? { uint: undefined } : {}) };
  }
  const float = parseFloat(text);
  if (float === undefined) return `illegal number syntax: ${quote(text)}`;
  return /[.eEpP]/.test(text) ? fromFloat(float) : `integer overflow: ${quote(text)}`;
}

/** Reads a numeric constant, or returns Go's complaint about it. */
export function readNumber({ kind, text, position }: Token): NumberNode | string {
  const readings = kind === 'character' ? readCharacter(text) : kind === 'complex' ? readComplex(text) : readReal(text);
  return typeof readings === 'string' ? readings : { kind: 'number', position, text, ...readings };
}
