// How one fmt directive lays out a string or number. Each returns undefined for a verb that does not apply.
import { binaryParts, formatFloat } from '../strconv/numbers.ts';
import { quote, quoteRune } from '../strconv/quote.ts';
import { encodeRune, MAX_RUNE, RUNE_ERROR, runeCount, runeWidth, toBuffer, toBytes, toText } from '../values/bytes.ts';
import { isPrint } from '../values/unicode.ts';

export interface Directive {
  readonly verb: string;
  readonly plus?: boolean;
  readonly minus?: boolean;
  readonly sharp?: boolean;
  readonly space?: boolean;
  readonly zero?: boolean;
  /** `%+v` */
  readonly fieldNames?: boolean;
  /** `%#v` */
  readonly goSyntax?: boolean;
  readonly width?: number;
  readonly precision?: number;
}

export function pad(bytes: string, { width, minus, zero }: Directive, mayUseZeros = true): string {
  const missing = width ? width - runeCount(bytes) : 0;
  if (missing <= 0) return bytes;
  return minus ? bytes + ' '.repeat(missing) : (zero && mayUseZeros ? '0' : ' ').repeat(missing) + bytes;
}

export function firstRunes(bytes: string, count: number | undefined): string {
  if (count === undefined) return bytes;
  let end = 0;
  for (let taken = 0; taken < count && end < bytes.length; taken++) end += runeWidth(bytes, end);
  return bytes.slice(0, end);
}

function canBackquote(bytes: string): boolean {
  const text = toText(bytes);
  return !/[^\t -~\x80-\uffff]|[`\ufeff]/.test(text) && toBytes(text) === bytes;
}

function hexBytes(bytes: string, { verb, precision, sharp, space }: Directive): string {
  const digits = toBuffer(bytes.slice(0, precision)).toString('hex');
  const prefix = sharp && digits !== '' ? '0x' : '';
  const lower = space ? digits.replace(/../g, ` ${prefix}$&`).slice(1) : prefix + digits;
  return verb === 'X' ? lower.toUpperCase() : lower;
}

export function layOutString(bytes: string, directive: Directive): string | undefined {
  const { verb } = directive;
  if (verb === 'x' || verb === 'X') return pad(hexBytes(bytes, directive), directive);
  if (verb !== 'v' && verb !== 's' && verb !== 'q') return undefined;
  const shown = firstRunes(bytes, directive.precision);
  if (verb !== 'q' && !directive.goSyntax) return pad(shown, directive);
  return pad(directive.sharp && canBackquote(shown) ? `\`${shown}\`` : quote(shown, directive.plus), directive);
}

function layOutRune(value: bigint, directive: Directive): string {
  const unsigned = BigInt.asUintN(64, value);
  const rune = unsigned > MAX_RUNE ? RUNE_ERROR : Number(unsigned);
  if (directive.verb === 'c') return pad(encodeRune(rune), directive);
  if (directive.verb === 'q') return pad(quoteRune(rune, directive.plus), directive);
  const digits = unsigned
    .toString(16)
    .toUpperCase()
    .padStart(Math.max(directive.precision ?? 0, 4), '0');
  const shown = directive.sharp && unsigned <= MAX_RUNE && isPrint(rune) ? ` '${encodeRune(rune)}'` : '';
  return pad(`U+${digits}${shown}`, directive, false);
}

function signOf(isNegative: boolean, { plus, space }: Directive): string {
  return isNegative ? '-' : plus ? '+' : space ? ' ' : '';
}

const BASES: Readonly<Record<string, number>> = { v: 10, d: 10, b: 2, o: 8, O: 8, x: 16, X: 16 };

export function layOutInteger(value: bigint, isUnsigned: boolean, directive: Directive): string | undefined {
  const { verb, precision, sharp } = directive;
  if (verb === 'c' || verb === 'q' || verb === 'U') return layOutRune(value, directive);
  if (directive.goSyntax && isUnsigned) return layOutInteger(value, false, { ...directive, verb: 'x', sharp: true });
  const base = BASES[verb];
  if (base === undefined) return undefined;
  if (precision === 0 && value === 0n) return pad('', directive, false);

  const sign = signOf(value < 0n, directive);
  const zeroFilled = directive.zero && !directive.minus ? (directive.width ?? 0) - sign.length : 0;
  let digits = (value < 0n ? -value : value).toString(base).padStart(precision ?? zeroFilled, '0');
  if (sharp && base === 2) digits = `0b${digits}`;
  if (sharp && base === 8 && digits[0] !== '0') digits = `0${digits}`;
  if (sharp && base === 16) digits = `0x${digits}`;
  if (verb === 'O') digits = `0o${digits}`;
  return pad(sign + (verb === 'X' ? digits.toUpperCase() : digits), directive, false);
}

function signedExponent(exponent: number, digits: number): string {
  return `p${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(digits, '0')}`;
}

const HEX_PLACES = 13;

function hexFloat(magnitude: number, precision: number | undefined): string {
  let { mantissa, exponent } = binaryParts(magnitude);
  for (; mantissa !== 0n && mantissa < 1n << 52n; exponent--) mantissa <<= 1n;
  if (precision !== undefined && precision < HEX_PLACES) {
    const dropped = BigInt(4 * (HEX_PLACES - precision));
    const halfToEven = (1n << (dropped - 1n)) - 1n + ((mantissa >> dropped) & 1n);
    mantissa = ((mantissa + halfToEven) >> dropped) << dropped;
    if (mantissa === 1n << 53n) [mantissa, exponent] = [1n << 52n, exponent + 1];
  }
  const digits = mantissa.toString(16);
  const fraction = digits
    .slice(1)
    .replace(/0+$/, '')
    .padEnd(precision ?? 0, '0');
  return `0x${digits[0]}${fraction && `.${fraction}`}${signedExponent(mantissa === 0n ? 0 : exponent + 52, 2)}`;
}

function floatDigits(magnitude: number, { verb, precision }: Directive): string {
  const format = verb.toLowerCase();
  if (format === 'x') return hexFloat(magnitude, precision);
  if (format === 'e' || format === 'f') return formatFloat(magnitude, format, precision ?? 6);
  if (format !== 'b') return formatFloat(magnitude, 'g', precision ?? -1);
  const { mantissa, exponent } = binaryParts(magnitude);
  return mantissa + signedExponent(exponent, 1);
}

/** The `#` flag: always a decimal point, and for some verbs trailing zeros up to the precision. */
function withPoint(number: string, { verb, precision }: Directive): string {
  const exponentAt = number.search(number.startsWith('0x') ? /p/ : /e|$/);
  const mantissa = number.slice(0, exponentAt);
  const significant = mantissa === '0' ? 1 : mantissa.replace('.', '').replace(/^0+/, '').length;
  const zeros = 'vgGx'.includes(verb) ? Math.max((precision ?? 6) - significant, 0) : 0;
  return mantissa + (mantissa.includes('.') ? '' : '.') + '0'.repeat(zeros) + number.slice(exponentAt);
}

export function layOutFloat(value: number, directive: Directive): string | undefined {
  const { verb, width = 0 } = directive;
  if (!'vbgGxXfFeE'.includes(verb)) return undefined;
  const sign = signOf(value < 0 || Object.is(value, -0), directive);
  if (Number.isNaN(value)) return pad(`${sign}NaN`, directive, false);
  if (!Number.isFinite(value)) return pad(`${sign || '+'}Inf`, directive, false);

  let number = floatDigits(Math.abs(value), directive);
  if (directive.sharp && verb !== 'b') number = withPoint(number, directive);
  if ('GXE'.includes(verb)) number = number.toUpperCase();
  if (directive.zero && !directive.minus) return sign + number.padStart(width - sign.length, '0');
  return pad(sign + number, directive);
}
