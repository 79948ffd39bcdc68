import type { YamlValue } from './construct.ts';
import { MAX_INT64 } from './resolve.ts';

/** Go's `%v` of a float, whose digits are the shortest that keep it the same at this width. */
export function shortestFloat(value: number, bits: 32 | 64 = 64): string {
  if (bits === 32) value = Math.fround(value);
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'NaN' : value > 0 ? '+Inf' : '-Inf';
  if (value === 0) return Object.is(value, -0) ? '-0' : '0';
  let shortest = value;
  for (let digits = 9; bits === 32 && digits > 0; digits--) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) shortest = rounded;
  }
  const scientific = shortest.toExponential();
  const exponent = Number(scientific.split('e')[1]);
  return exponent < -4 || exponent >= 6 ? scientific.replace(/(?<=e[+-])\d$/, '0$&') : String(shortest);
}

/** Go's `%#v` of a decoded value, for the error messages that quote one. */
export function goSyntax(value: YamlValue, nil = '<nil>'): string {
  const nested = (item: YamlValue) => goSyntax(item, 'interface {}(nil)');
  if (value === null) return nil;
  if (Array.isArray(value)) return `[]interface {}{${value.map(nested).join(', ')}}`;
  if (value instanceof Map) {
    const keys = [...value.keys()].sort((left, right) => (left! < right! ? -1 : 1));
    return `map[interface {}]interface {}{${keys.map((key) => `${nested(key)}:${nested(value.get(key)!)}`).join(', ')}}`;
  }
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'bigint' && value > MAX_INT64) return `0x${value.toString(16)}`;
  return typeof value === 'number' ? shortestFloat(value) : String(value);
}
