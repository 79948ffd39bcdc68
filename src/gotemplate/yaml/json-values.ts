// Kubernetes reads YAML by way of JSON. These are the effects of that trip.
import { formatFloat, isInt64, MAX_INT64 } from '../strconv/numbers.ts';
import { toBytes } from '../values/bytes.ts';
import type { YamlValue } from './construct.ts';
import { YamlError } from './error.ts';
import { goSyntax } from './go-syntax.ts';
import type { Scalar } from './resolve.ts';

const MAX_EXACT = 2n ** 53n;
const FLOAT_WORDS: Record<string, string> = { '+Inf': '.inf', '-Inf': '-.inf', NaN: '.nan' };

/** A bigint only where a number would lose digits that an int64 keeps. */
export function jsonInteger(value: bigint): number | bigint {
  const needsBigint = (value > MAX_EXACT || value < -MAX_EXACT) && isInt64(value);
  return needsBigint ? value : Number(value);
}

export function yamlFloat(value: number): string {
  const text = formatFloat(value, 'g', -1);
  return FLOAT_WORDS[text] ?? text;
}

/** The number with the fewest digits that is the same float32. */
function shortestFloat32(value: number): number {
  const narrow = Math.fround(value);
  for (let digits = 1; digits <= 9 && narrow !== 0; digits++) {
    const rounded = Number(narrow.toPrecision(digits));
    if (Math.fround(rounded) === narrow) return rounded;
  }
  return narrow;
}

/** Go meets values in the order of their keys. */
function firstInfinite(value: unknown): number | undefined {
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : value;
  if (typeof value !== 'object' || value === null) return undefined;
  const entries = Object.entries(value);
  if (!Array.isArray(value)) entries.sort(([left], [right]) => (toBytes(left) < toBytes(right) ? -1 : 1));
  return entries.map(([, item]) => firstInfinite(item)).find((found) => found !== undefined);
}

/** Undefined for a key that Kubernetes refuses. */
export function jsonKey(key: Scalar): string | undefined {
  if (key === null || (typeof key === 'bigint' && key > MAX_INT64)) return undefined;
  return typeof key === 'number' ? yamlFloat(shortestFloat32(key)) : String(key);
}

export function setOwn(object: Record<string, unknown>, key: string, value: unknown): void {
  if (key !== '__proto__') object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

export function toJsonValue(root: YamlValue, suspectLine: number): unknown {
  function convert(value: YamlValue): unknown {
    if (typeof value === 'bigint') return jsonInteger(value);
    if (Array.isArray(value)) return value.map(convert);
    if (!(value instanceof Map)) return value;
    const object = {};
    for (const [key, item] of value) setOwn(object, jsonKey(key) ?? refuseKey(key, item), convert(item));
    return object;
  }

  function refuseKey(key: Scalar, value: YamlValue): never {
    const type = key === null ? '%!s(<nil>)' : 'uint64';
    const message = `unsupported map key of type: ${type}, key: ${goSyntax(key)}, value: ${goSyntax(value)}`;
    throw new YamlError('a key is null or too large a number; quote it', suspectLine, message);
  }

  const converted = convert(root);
  const infinite = suspectLine ? firstInfinite(converted) : undefined;
  if (infinite === undefined) return converted;
  const message = `json: unsupported value: ${formatFloat(infinite, 'g', -1)}`;
  throw new YamlError('JSON has no infinity or NaN; quote the value', suspectLine, message);
}
