import { FunctionError } from '../errors.ts';

export const MICROSECOND = 1000n;
export const MILLISECOND = 1000n * MICROSECOND;
export const SECOND = 1000n * MILLISECOND;
export const MINUTE = 60n * SECOND;
export const HOUR = 60n * MINUTE;

const LIMIT = 1n << 63n;

const MICRO_SIGN_S = '\xc2\xb5s';

const UNITS = new Map([
  ['ns', 1n],
  ['us', MICROSECOND],
  [MICRO_SIGN_S, MICROSECOND],
  ['\xce\xbcs', MICROSECOND],
  ['ms', MILLISECOND],
  ['s', SECOND],
  ['m', MINUTE],
  ['h', HOUR],
]);

/** Package `time` quotes in its own way: every byte that is not printable ASCII is shown in hex. */
export function quoteBytes(text: string): string {
  const escaped = text
    .replace(/["\\]/g, '\\$&')
    .replace(/[^ -\x7f]+/g, (run) => Buffer.from(run, 'latin1').toString('hex').replace(/../g, '\\x$&'));
  return `"${escaped}"`;
}

/** Durations saturate at the ends of int64. */
export const clampDuration = (nanos: bigint): bigint => (nanos >= LIMIT ? LIMIT - 1n : nanos < -LIMIT ? -LIMIT : nanos);

export const magnitude = (nanos: bigint): bigint => (nanos < 0n ? -nanos : nanos);

/** Go's `time.ParseDuration`. */
export function parseDuration(text: string): bigint {
  const refuse = (problem = 'invalid duration') => new FunctionError(`time: ${problem} ${quoteBytes(text)}`);
  const unsigned = text.replace(/^[-+]/, '');
  if (unsigned === '0') return 0n;
  const term = /(\d*)(?:\.(\d*))?([^\d.]*)/y;
  let total = 0n;
  do {
    const [, digits = '', fraction = '', unitName = ''] = term.exec(unsigned) ?? [];
    const whole = digits.replace(/^0+/, '');
    if (digits + fraction === '' || whole.length > 19 || BigInt(whole) > LIMIT) throw refuse();
    if (unitName === '') throw refuse('missing unit in duration');
    const unit = UNITS.get(unitName);
    if (unit === undefined) throw refuse(`unknown unit ${quoteBytes(unitName)} in duration`);
    total += BigInt(whole) * unit + fractionOf(unit, fraction);
    if (total > LIMIT) throw refuse();
  } while (term.lastIndex < unsigned.length);
  if (text.startsWith('-')) return -total;
  if (total === LIMIT) throw refuse();
  return total;
}

/** Go keeps as many digits as fit 63 bits and scales them in floating point, which shows in the last nanosecond. */
function fractionOf(unit: bigint, digits: string): bigint {
  let numerator = 0n;
  let scale = 1;
  for (const digit of digits.slice(0, 400)) {
    const longer = numerator * 10n + BigInt(digit);
    if (longer > LIMIT) break;
    numerator = longer;
    scale *= 10;
  }
  return BigInt(Math.trunc(Number(numerator) * (Number(unit) / scale)));
}

function decimal(nanos: bigint, unit: bigint): string {
  const fraction = String((nanos % unit) + unit).slice(1);
  return `${nanos / unit}.${fraction}`.replace(/\.?0*$/, '');
}

export function formatDuration(nanos: bigint): string {
  if (nanos < 0n) return `-${formatDuration(-nanos)}`;
  if (nanos === 0n) return '0s';
  if (nanos < MICROSECOND) return `${nanos}ns`;
  if (nanos < MILLISECOND) return `${decimal(nanos, MICROSECOND)}${MICRO_SIGN_S}`;
  if (nanos < SECOND) return `${decimal(nanos, MILLISECOND)}ms`;
  const hours = nanos >= HOUR ? `${nanos / HOUR}h` : '';
  const minutes = nanos >= MINUTE ? `${(nanos % HOUR) / MINUTE}m` : '';
  return `${hours}${minutes}${decimal(nanos % MINUTE, SECOND)}s`;
}

/** To the nearest multiple of `step`; halves go away from zero. */
export function roundDuration(nanos: bigint, step: bigint): bigint {
  if (step <= 0n) return nanos;
  const excess = nanos % step;
  const away = magnitude(excess) * 2n >= step;
  return clampDuration(nanos - excess + (away ? (nanos < 0n ? -step : step) : 0n));
}

const COARSE_UNITS = [
  ['y', HOUR * 24n * 365n],
  ['mo', HOUR * 24n * 30n],
  ['d', HOUR * 24n],
  ['h', HOUR],
  ['m', MINUTE],
  ['s', SECOND],
] as const;

/** The size of a duration in the largest unit that it exceeds, such as `3mo`. Nothing up to one second. */
export function coarseDuration(nanos: bigint): string | undefined {
  const size = magnitude(nanos);
  const unit = COARSE_UNITS.find(([, length]) => size > length);
  return unit && `${size / unit[1]}${unit[0]}`;
}
