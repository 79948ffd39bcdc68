// sigs.k8s.io/yaml writes a value as JSON, reads that as YAML, and writes it again. Most values come through unchanged,
// so the trip is made only for those that may not.
import { encodeJson } from '../json/encode.ts';
import type { Budget } from '../runtime/budget.ts';
import { isAscii, toBytes, toText } from '../values/bytes.ts';
import { GoMap } from '../values/map.ts';
import { Float, Slice, type Value } from '../values/value.ts';
import { construct, type YamlValue } from './construct.ts';
import { DecodeBudget } from './decode-budget.ts';
import { type Dialect, emitYaml, Verbatim } from './emit.ts';
import { yamlFloat } from './json-values.ts';

const CHANGED_BY_TRIP = /[\x7f-\x9f\ufffd-\uffff]/;
const LONGEST_SAFE_KEY = 170;
const NEEDS_TRIP = new Error('the value needs the trip through JSON');

/** A whole float comes back from JSON as an integer, if one can hold it. */
function describeFloat({ value }: Float): Verbatim {
  const isInteger = Number.isInteger(value) && value > -(2 ** 63) && value < 2 ** 64;
  return new Verbatim(isInteger ? String(value) : yamlFloat(value));
}

/** For values that hold only what JSON does. */
export const KUBERNETES_STYLE: Dialect = {
  version: 2,
  indent: 2,
  describe: (value) => (value instanceof Float ? describeFloat(value) : (value as Value)),
};

const WITHOUT_TRIP: Dialect = {
  ...KUBERNETES_STYLE,
  describe(value) {
    if (value instanceof Float && Number.isFinite(value.value)) return describeFloat(value);
    const isCollection = value instanceof GoMap || (value instanceof Slice && value.type.elem?.kind !== 'uint8');
    if (!isCollection || value.type.toJson) throw NEEDS_TRIP;
    return value.isNil ? null : value;
  },
  prepareString(bytes, isKey) {
    if (isKey && bytes.length > LONGEST_SAFE_KEY) throw NEEDS_TRIP;
    if (isAscii(bytes) ? bytes.includes('\x7f') : CHANGED_BY_TRIP.test(toText(bytes))) throw NEEDS_TRIP;
    return undefined;
  },
};

function toValue(decoded: YamlValue): Value {
  if (typeof decoded === 'string') return toBytes(decoded);
  if (typeof decoded === 'number') return new Float(decoded);
  if (Array.isArray(decoded)) return new Slice(decoded.map(toValue));
  if (!(decoded instanceof Map)) return decoded;
  return new GoMap(new Map(Array.from(decoded, ([key, item]) => [toBytes(key as string), toValue(item)])));
}

/** Throws a FunctionError for what JSON cannot hold, and a YamlError for JSON that is not YAML. */
export function encodeAsHelm(value: Value, budget: Budget): string {
  try {
    return emitYaml(value, WITHOUT_TRIP, budget);
  } catch (error) {
    if (error !== NEEDS_TRIP) throw error;
  }
  const decoded = construct(toText(encodeJson(value, budget)), new DecodeBudget(budget));
  return emitYaml(toValue(decoded.value), KUBERNETES_STYLE, budget);
}
