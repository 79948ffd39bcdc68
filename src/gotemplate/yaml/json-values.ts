// Kubernetes reads YAML by way of JSON. These are the effects of that trip.
import type { YamlValue } from './construct.ts';
import { YamlError } from './error.ts';
import { goSyntax, shortestFloat } from './go-syntax.ts';
import { MAX_INT64, type Scalar } from './resolve.ts';

const MAX_EXACT = 2n ** 53n;
const FLOAT_WORDS: Record<string, string> = { '+Inf': '.inf', '-Inf': '-.inf', NaN: '.nan' };

/** A bigint only where a number would lose digits that an int64 keeps. */
export function jsonInteger(value: bigint): number | bigint {
  const needsBigint = (value > MAX_EXACT || value < -MAX_EXACT) && value <= MAX_INT64 && value >= -MAX_INT64 - 1n;
  return needsBigint ? value : Number(value);
}

export function yamlFloat(value: number, bits: 32 | 64): string {
  const text = shortestFloat(value, bits);
  return FLOAT_WORDS[text] ?? text;
}

/** Undefined for a key that Kubernetes refuses. */
export function jsonKey(key: Scalar): string | undefined {
  if (key === null || (typeof key === 'bigint' && key > MAX_INT64)) return undefined;
  return typeof key === 'number' ? yamlFloat(key, 32) : String(key);
}

export function setOwn(object: Record<string, unknown>, key: string, value: unknown): void {
  if (key !== '__proto__') object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

export function toJsonValue(root: YamlValue, suspectLine: number): unknown {
  let infinite: number | undefined;

  function convert(value: YamlValue): unknown {
    if (typeof value === 'bigint') return jsonInteger(value);
    if (typeof value === 'number' && !Number.isFinite(value)) infinite ??= value;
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
  if (infinite === undefined) return converted;
  const message = `json: unsupported value: ${shortestFloat(infinite)}`;
  throw new YamlError('JSON has no infinity or NaN; quote the value', suspectLine, message);
}
