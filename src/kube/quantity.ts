/** An exact amount, with the style of suffix that it is written in. */
export interface Quantity {
  /** Billionths, the finest that Kubernetes keeps. */
  readonly nanos: bigint;
  readonly format: 'BinarySI' | 'DecimalSI' | 'DecimalExponent';
}

const NANOS_PER_UNIT = 10n ** 9n;
const DECIMAL_SUFFIXES = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const BINARY_SUFFIXES = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];
const QUANTITY = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:([KMGTPE]i)|[eE]([+-]?\d+)|([numkMGTPE]?))$/;
const MAX_BINARY_NANOS = (2n ** 63n - 1n) * NANOS_PER_UNIT;
/** Bounds the digits and the exponent, so that no text asks for a huge number. */
const MAX_DIGITS = 1000;

export const ZERO_QUANTITY: Quantity = { nanos: 0n, format: 'DecimalSI' };

/** As in Kubernetes, anything finer than a billionth rounds away from zero, and binary amounts stop at 2^63-1. */
export function parseQuantity(input: string | number | bigint): Quantity {
  const text = String(input).trim();
  const match = text.length <= MAX_DIGITS ? QUANTITY.exec(text) : null;
  const [, sign, whole = '', fraction = '', binary, exponent, decimal = ''] = match ?? [];
  if (!match || Math.abs(Number(exponent)) > MAX_DIGITS) {
    throw new Error(`${JSON.stringify(text.slice(0, 40))} is not a quantity: write one such as 2, 500m or 1.5Gi`);
  }
  const digits = BigInt(whole + fraction) * 1024n ** BigInt(BINARY_SUFFIXES.indexOf(binary ?? ''));
  const power = (exponent ? Number(exponent) + 9 : DECIMAL_SUFFIXES.indexOf(decimal) * 3) - fraction.length;
  const scale = 10n ** BigInt(Math.abs(power));
  let nanos = power >= 0 ? digits * scale : (digits + scale - 1n) / scale;
  if (binary && nanos > MAX_BINARY_NANOS) nanos = MAX_BINARY_NANOS;
  return {
    nanos: sign === '-' ? -nanos : nanos,
    format: binary ? 'BinarySI' : exponent ? 'DecimalExponent' : 'DecimalSI',
  };
}

/** The sum takes the style of the first amount that is not zero. */
export function addQuantities(left: Quantity, right: Quantity): Quantity {
  return { nanos: left.nanos + right.nanos, format: left.nanos === 0n ? right.format : left.format };
}

/** The canonical form: a whole number, with the largest suffix that loses nothing. */
export function formatQuantity({ nanos, format }: Quantity): string {
  if (nanos === 0n) return '0';
  const units = nanos / NANOS_PER_UNIT;
  if (format === 'BinarySI' && nanos % NANOS_PER_UNIT === 0n && (units >= 1024n || units <= -1024n)) {
    const [mantissa, steps] = factorOut(units, 1024n, BINARY_SUFFIXES.length - 1);
    return `${mantissa}${BINARY_SUFFIXES[steps]}`;
  }
  if (format === 'DecimalExponent') {
    const [mantissa, steps] = factorOut(nanos, 1000n, Infinity);
    const exponent = steps * 3 - 9;
    return exponent === 0 ? `${mantissa}` : `${mantissa}e${exponent}`;
  }
  const [mantissa, steps] = factorOut(nanos, 1000n, DECIMAL_SUFFIXES.length - 1);
  return `${mantissa}${DECIMAL_SUFFIXES[steps]}`;
}

function factorOut(amount: bigint, base: bigint, maxSteps: number): [mantissa: bigint, steps: number] {
  let steps = 0;
  for (; steps < maxSteps && amount % base === 0n; steps++) amount /= base;
  return [amount, steps];
}
