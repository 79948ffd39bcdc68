import { FunctionError } from '../errors.ts';
import type { Budget } from '../runtime/budget.ts';
import { isAscii, toBytes } from '../values/bytes.ts';
import { fromPlain, GoMap } from '../values/map.ts';
import { toTextWithin } from '../values/strings.ts';
import { ANY, DICT, INT, LIST, STRING, type GoType } from '../values/types.ts';
import { Slice, typeName, type Value } from '../values/value.ts';
import { DecodeBudget } from '../yaml/decode-budget.ts';
import { decodeAsV3 } from '../yaml/decode-v3.ts';
import { decodeYaml } from '../yaml/decode.ts';
import { encodeAsHelm } from '../yaml/encode-helm.ts';
import { encodeAsV3 } from '../yaml/encode-v3.ts';
import { YamlError } from '../yaml/error.ts';
import { define, type FunctionTable } from './define.ts';

const JSON_KINDS: Record<string, string> = { float64: 'number', [LIST.name]: 'array', [DICT.name]: 'object' };

function withoutLastBreak(document: string): string {
  return document.endsWith('\n') ? document.slice(0, -1) : document;
}

/** A copy of the argument lives on in the strings that are decoded from it. */
function textToDecode(bytes: string, budget: Budget): string {
  budget.allocate(bytes.length);
  const text = toTextWithin(bytes, budget);
  if (isAscii(text) || toBytes(text) === bytes) return text;
  throw new YamlError('invalid leading UTF-8 octet', 1);
}

/** The value, null for an empty document, or Go's error as a string. */
function decodeAsHelm(bytes: string, type: GoType, budget: Budget): Value {
  try {
    const value = fromPlain(decodeYaml(textToDecode(bytes, budget), new DecodeBudget(budget)), 'float64');
    const found = typeName(value);
    if (value === null || found === type.name) return value;
    const mismatch = `cannot unmarshal ${JSON_KINDS[found] ?? found} into Go value of type ${type.name}`;
    return `error unmarshaling JSON: while decoding JSON: json: ${mismatch}`;
  } catch (error) {
    if (error instanceof YamlError) return toBytes(`error converting YAML to JSON: ${error.message}`);
    throw error;
  }
}

/** Helm's functions never fail: `toYaml` gives nothing, and the others give the error as data. */
export const helmYamlFunctions = {
  toYaml: define(
    [ANY],
    function (value) {
      try {
        return withoutLastBreak(encodeAsHelm(value, this));
      } catch (error) {
        if (error instanceof FunctionError || error instanceof YamlError) return '';
        throw error;
      }
    },
    { structure: 'emits' },
  ),
  fromYaml: define([STRING], function (bytes) {
    const result = decodeAsHelm(bytes, DICT, this);
    return typeof result === 'string' ? new GoMap(new Map([['Error', result]])) : (result ?? new GoMap());
  }),
  fromYamlArray: define([STRING], function (bytes) {
    const result = decodeAsHelm(bytes, LIST, this);
    return typeof result === 'string' ? new Slice([result]) : (result ?? new Slice([]));
  }),
} satisfies FunctionTable;

function toIndentYaml(value: Value, indent: number, budget: Budget): string {
  try {
    return withoutLastBreak(encodeAsV3(value, indent, budget));
  } catch (error) {
    throw error instanceof FunctionError ? new FunctionError(`yaml encode error: ${error.message}`) : error;
  }
}

export const sproutYamlFunctions = {
  toYAML: define(
    [ANY],
    function (value) {
      return toIndentYaml(value, 4, this);
    },
    { structure: 'emits' },
  ),
  toIndentYAML: define(
    [INT, ANY],
    function (indent, value) {
      return toIndentYaml(value, indent, this);
    },
    { structure: 'emits' },
  ),
  fromYAML: define([STRING], function (bytes) {
    try {
      return decodeAsV3(textToDecode(bytes, this), this);
    } catch (error) {
      throw error instanceof YamlError ? new FunctionError(toBytes(`yaml decode error: ${error.message}`)) : error;
    }
  }),
} satisfies FunctionTable;
