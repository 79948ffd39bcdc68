// Go's strconv for numbers and booleans.

export const MIN_INT64 = -(2n ** 63n);
export const MAX_INT64 = 2n ** 63n - 1n;
export const MAX_UINT64 = 2n ** 64n - 1n;

export function isInt64(value: bigint): boolean {
  return value >= MIN_INT64 && value <= MAX_INT64;
}

const TRUE_WORDS = ['1', 't', 'T', 'true', 'TRUE', 'True'];
const FALSE_WORDS = ['0', 'f', 'F', 'false', 'FALSE', 'False'];

export function parseBool(text: string): boolean | undefined {
  return TRUE_WORDS.includes(text) ? true : FALSE_WORDS.includes(text) ? false : undefined;
}

const PREFIXES = { 2: '0b', 8: '0o', 10: '', 16: '0x' } as const;
const DIGITS = { 2: /^[01]+$/, 8: /^[0-7]+$/, 10: /^\d+$/, 16: /^[\da-f]+$/i } as const;
type Base = keyof typeof PREFIXES;
/** More digits than this overflow in any base, and converting them all could take long. */
const MAX_DIGITS = 80;

/** An underscore may stand only between digits, or after a base prefix. */
function withoutUnderscores(unsigned: string): string | undefined {
  if (!unsigned.includes('_')) return unsigned;
  const misplaced = /^0x/i.test(unsigned) ? /(?<![\da-fx])_|_(?![\da-f])/i : /(?<!\d|^0[bo])_|_(?!\d)/i;
  return misplaced.test(unsigned) ? undefined : unsigned.replaceAll('_', '');
}

function splitBase(unsigned: string): [Base, string] {
  if (unsigned.length < 2 || unsigned[0] !== '0') return [10, unsigned];
  const base = ({ b: 2, o: 8, x: 16 } as const)[unsigned.charAt(1).toLowerCase()];
  return base === undefined ? [8, unsigned] : [base, unsigned.slice(2)];
}

/** An integer with an optional sign; base 0 reads a prefix and underscores. The caller checks the range. */
export function parseInteger(text: string, base: Base | 0): bigint | undefined {
  const signed = text[0] === '-' || text[0] === '+';
  const unsigned = signed ? text.slice(1) : text;
  const [radix, digits] = base === 0 ? splitBase(withoutUnderscores(unsigned) ?? '') : [base, unsigned];
  if (!DIGITS[radix].test(digits)) return undefined;
  const significant = digits.length > MAX_DIGITS ? `0${digits.replace(/^0+/, '').slice(0, MAX_DIGITS)}` : digits;
  const magnitude = BigInt(PREFIXES[radix] + significant);
  return text[0] === '-' ? -magnitude : magnitude;
}

const DECIMAL_FLOAT = /^(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const HEX_FLOAT = /^0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)$/i;

function parseHexFloat(text: string): number | undefined {
  const [, whole, fraction = '', power] = HEX_FLOAT.exec(text) ?? [];
  if (whole === undefined) return undefined;
  const digits = (whole + fraction).replace(/^0+/, '');
  if (digits === '') return 0;
  const kept = digits.slice(0, MAX_DIGITS);
  const exponent = Number(power) + 4 * (digits.length - kept.length - fraction.length);
  const half = Math.trunc(exponent / 2);
  return Number(BigInt(`0x${kept}`)) * 2 ** half * 2 ** (exponent - half);
}

/** Go's ParseFloat: undefined for bad syntax, and for a number too large for a float64. */
export function parseFloat(text: string): number | undefined {
  if (/^nan$/i.test(text)) return NaN;
  const sign = text[0] === '-' ? -1 : 1;
  const unsigned = withoutUnderscores(text.replace(/^[+-]/, '')) ?? '';
  if (/^inf(inity)?$/i.test(unsigned)) return sign * Infinity;
  const magnitude = DECIMAL_FLOAT.test(unsigned) ? Number(unsigned) : parseHexFloat(unsigned);
  return magnitude === undefined || !Number.isFinite(magnitude) ? undefined : sign * magnitude;
}

/** The number 0.DIGITS × 10^point. Zero has no digits. */
export interface Decimal {
  readonly digits: string;
  readonly point: number;
}

/** The fewest digits that read back as this magnitude. */
export function shortestDecimal(magnitude: number): Decimal {
  if (magnitude === 0) return { digits: '', point: 0 };
  const [mantissa = '', exponent] = magnitude.toExponential().split('e');
  return { digits: mantissa.replace('.', ''), point: Number(exponent) + 1 };
}

/** A finite magnitude as mantissa × 2^exponent. */
export function binaryParts(magnitude: number): { mantissa: bigint; exponent: number } {
  const bits = new BigUint64Array(Float64Array.of(magnitude).buffer)[0] as bigint;
  const biased = Number(bits >> 52n);
  const fraction = BigInt.asUintN(52, bits);
  return { mantissa: biased === 0 ? fraction : fraction | (1n << 52n), exponent: Math.max(biased, 1) - 1075 };
}

function exactDecimal(magnitude: number): Decimal {
  if (magnitude === 0) return { digits: '', point: 0 };
  const { mantissa, exponent } = binaryParts(magnitude);
  const digits = String(exponent >= 0 ? mantissa << BigInt(exponent) : mantissa * 5n ** BigInt(-exponent));
  return { digits: digits.replace(/0+$/, ''), point: digits.length + Math.min(exponent, 0) };
}

/** Rounds a tie to even, where JavaScript's toFixed rounds it up. */
function roundTo({ digits, point }: Decimal, count: number): Decimal {
  if (count >= digits.length) return { digits, point };
  if (count < 0) return { digits: '', point: 0 };
  const kept = digits.slice(0, count);
  const isTie = digits.slice(count) === '5';
  const roundsUp = isTie ? Number(kept.at(-1) ?? 0) % 2 === 1 : digits.charAt(count) >= '5';
  const rounded = roundsUp ? String(BigInt(kept) + 1n) : kept;
  return { digits: rounded.replace(/0+$/, ''), point: point + rounded.length - count };
}

function scientific({ digits, point }: Decimal, places: number): string {
  const exponent = digits === '' ? 0 : point - 1;
  const fraction = places > 0 ? `.${digits.slice(1).padEnd(places, '0')}` : '';
  return `${digits[0] ?? '0'}${fraction}e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
}

function positional({ digits, point }: Decimal, places: number): string {
  const whole = point > 0 ? digits.slice(0, point).padEnd(point, '0') : '0';
  const fraction = point >= 0 ? digits.slice(point) : '0'.repeat(-point) + digits;
  return places > 0 ? `${whole}.${fraction.padEnd(places, '0').slice(0, places)}` : whole;
}

/** With the fewest digits, `%g` writes a million as 1e+06. */
const SHORTEST_EXPONENT_FROM = 6;

function formatMagnitude(magnitude: number, format: 'e' | 'f' | 'g', precision: number): string {
  const exact = precision < 0 ? shortestDecimal(magnitude) : exactDecimal(magnitude);
  const count = format === 'e' ? precision + 1 : format === 'f' ? exact.point + precision : Math.max(precision, 1);
  const decimal = precision < 0 ? exact : roundTo(exact, count);
  const { digits, point } = decimal;
  if (format === 'e') return scientific(decimal, precision < 0 ? digits.length - 1 : precision);
  if (format === 'f') return positional(decimal, precision < 0 ? digits.length - point : precision);
  const usesExponent = digits !== '' && (point < -3 || point > (precision < 0 ? SHORTEST_EXPONENT_FROM : count));
  return usesExponent ? scientific(decimal, digits.length - 1) : positional(decimal, digits.length - point);
}

/** Go's FormatFloat. A precision of -1 gives the fewest digits that read back exactly. */
export function formatFloat(value: number, format: 'e' | 'f' | 'g', precision: number): string {
  if (Number.isNaN(value)) return 'NaN';
  if (!Number.isFinite(value)) return value > 0 ? '+Inf' : '-Inf';
  const sign = value < 0 || Object.is(value, -0) ? '-' : '';
  return sign + formatMagnitude(Math.abs(value), format, precision);
}
