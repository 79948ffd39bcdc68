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

/** What Go's fmt.Sscan takes for a float, which is not quite what the lexer took. */
const SCANNED_FLOAT = String.raw`(?:0x[\da-f_]*(?:\.[\da-f_]*)?(?:p[+-]?[\d_]*)?|[\d_]*(?:\.[\d_]*)?(?:e[+-]?[\d_]*)?)`;
const SCANNED_COMPLEX = new RegExp(`^([+-]?${SCANNED_FLOAT})([+-](?!i)${SCANNED_FLOAT})i`, 'i');

function readComplex(text: string): Readings | string {
  const parts = SCANNED_COMPLEX.exec(text)?.slice(1);
  if (!parts) return 'syntax error scanning complex number';
  const bad = parts.find((part) => parseFloat(part) === undefined);
  if (bad === undefined) return fromComplex(...(parts.map(parseFloat) as [number, number]));
  const problem = Math.abs(Number(bad)) === Infinity ? 'value out of range' : 'invalid syntax';
  return `strconv.ParseFloat: parsing ${quote(bad)}: ${problem}`;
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
