import { formatFloat, MAX_INT64 } from '../strconv/numbers.ts';
import { quote } from '../strconv/quote.ts';
import { toBytes, toText } from '../values/bytes.ts';
import type { YamlValue } from './construct.ts';

/** Go's `%#v` of a decoded value, for the error messages that quote one. */
export function goSyntax(value: YamlValue, nil = '<nil>'): string {
  const nested = (item: YamlValue) => goSyntax(item, 'interface {}(nil)');
  if (value === null) return nil;
  if (Array.isArray(value)) return `[]interface {}{${value.map(nested).join(', ')}}`;
  if (value instanceof Map) {
    const keys = [...value.keys()].sort((left, right) => (left! < right! ? -1 : 1));
    return `map[interface {}]interface {}{${keys.map((key) => `${nested(key)}:${nested(value.get(key)!)}`).join(', ')}}`;
  }
  if (typeof value === 'string') return toText(quote(toBytes(value)));
  if (typeof value === 'bigint' && value > MAX_INT64) return `0x${value.toString(16)}`;
  return typeof value === 'number' ? formatFloat(value, 'g', -1) : String(value);
}
