// What an unquoted scalar means to go-yaml.
import { MAX_INT64, MAX_UINT64 } from '../strconv/numbers.ts';

/** Integers are bigints and floats are numbers, so that `1` and `1.0` stay apart. */
export type Scalar = string | boolean | bigint | number | null;

const spellings = (value: Scalar, words: string) => words.split(' ').map((word): [string, Scalar] => [word, value]);

const KEYWORDS = new Map([
  ...spellings(true, 'y Y yes Yes YES on On ON true True TRUE'),
  ...spellings(false, 'n N no No NO off Off OFF false False FALSE'),
  ...spellings(null, ' ~ null Null NULL'),
  ...spellings(NaN, '.nan .NaN .NAN'),
  ...spellings(Infinity, '.inf .Inf .INF +.inf +.Inf +.INF'),
  ...spellings(-Infinity, '-.inf -.Inf -.INF'),
]);
const LONGEST_KEYWORD = 5;

const NEVER_IN_NUMBER = /[^-+.\d_a-fox]/i;
const INTEGER = /^([-+]?)(0x[\da-f]+|0o[0-7]+|0b[01]+|0[0-7]*|[1-9]\d*)$/i;
const SIGN_AFTER_PREFIX = /^0b([-+])([01]+)$/;
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;
const FRACTION = /^\.\d+(_\d+)*(e[-+]?\d+(_\d+)*)?$/i;
const TIMESTAMP =
  /^(\d{4})-(\d\d?)-(\d\d?)(?:([Tt]| +)(\d\d?):(\d\d?):(\d\d?)(?:[.,](\d+))?(Z|([-+])(\d\d):(\d\d))?)?$/;

function toInteger(sign: string, digits: string): bigint | undefined {
  // Spares BigInt a long conversion that could only overflow.
  if (Number(digits) > 1e30) return undefined;
  const magnitude = BigInt(/^0\d/.test(digits) ? `0o${digits}` : digits);
  if (sign === '-') return magnitude <= MAX_INT64 + 1n ? -magnitude : undefined;
  return magnitude <= (sign ? MAX_INT64 : MAX_UINT64) ? magnitude : undefined;
}

function toFloat(text: string): number | undefined {
  const value = Number(text);
  return Number.isFinite(value) ? value : undefined;
}

function toNumber(written: string): bigint | number | undefined {
  if (NEVER_IN_NUMBER.test(written)) return undefined;
  const text = written.includes('_') ? written.replaceAll('_', '') : written;
  if (written.startsWith('.')) return FRACTION.test(written) ? toFloat(text) : undefined;
  const integer = INTEGER.exec(text);
  const value = integer ? toInteger(integer[1]!, integer[2]!) : undefined;
  if (value !== undefined) return value;
  if (FLOAT.test(text)) return toFloat(text);
  const binary = SIGN_AFTER_PREFIX.exec(text);
  return binary ? toInteger(binary[1]!, `0b${binary[2]}`) : undefined;
}

/** Timestamps stay text, as they do in Kubernetes. */
export function resolvePlain(text: string): Scalar {
  if (text.length <= LONGEST_KEYWORD) {
    const keyword = KEYWORDS.get(text);
    if (keyword !== undefined) return keyword;
  }
  const first = text.charCodeAt(0);
  const mayBeNumber = first <= 0x39 && (first >= 0x30 || first === 0x2b || first === 0x2d || first === 0x2e);
  return mayBeNumber ? (toNumber(text) ?? text) : text;
}

export interface Timestamp {
  unixSeconds: number;
  nanoseconds: number;
  /** Absent for UTC. */
  offsetSeconds?: number;
}

export function parseTimestamp(text: string): Timestamp | undefined {
  const match = TIMESTAMP.exec(text);
  if (!match) return undefined;
  const [, year, month, day, separator, hour = 0, minute = 0, second = 0, fraction = '', zone, sign] = match;
  const [zoneHours, zoneMinutes] = [Number(match[11] ?? 0), Number(match[12] ?? 0)];
  if (separator && separator.startsWith(' ') === Boolean(zone)) return undefined;
  if (+hour > 23 || +minute > 59 || +second > 59 || zoneHours > 24 || zoneMinutes > 60) return undefined;
  const date = new Date(0);
  date.setUTCFullYear(Number(year), Number(month) - 1, Number(day));
  if (date.getUTCMonth() !== Number(month) - 1) return undefined;
  const offsetSeconds = sign ? Number(`${sign}60`) * (zoneHours * 60 + zoneMinutes) : undefined;
  return {
    unixSeconds: date.setUTCHours(+hour, +minute, +second) / 1000 - (offsetSeconds ?? 0),
    nanoseconds: Number(fraction.padEnd(9, '0').slice(0, 9)),
    offsetSeconds,
  };
}
