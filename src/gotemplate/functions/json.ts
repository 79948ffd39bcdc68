import { FunctionError } from '../errors.ts';
import { decodeJson, NumberOverflow } from '../json/decode.ts';
import { encodeJson, type JsonOptions } from '../json/encode.ts';
import type { Budget } from '../runtime/budget.ts';
import { ANY, STRING } from '../values/types.ts';
import { kindOf, Slice, type Value } from '../values/value.ts';
import { BORROWS, define, ignoringErrors, type FunctionTable, type GoFunction } from './define.ts';

function encoder(options?: JsonOptions): GoFunction {
  return define(
    [ANY],
    function (value) {
      return encodeJson(value, this, options);
    },
    { structure: 'emits' },
  );
}

const mustToJson = encoder();
const mustToPrettyJson = encoder({ indent: 2 });
const mustToRawJson = encoder({ escapeHtml: false });

/** The decoder charges for what it builds. */
function decoder(decode: (text: string, budget: Budget) => Value): GoFunction {
  return define(
    [STRING],
    function (text) {
      return decode(text, this);
    },
    BORROWS,
  );
}

function decodeLeniently(text: string, budget: Budget): Value {
  try {
    return decodeJson(text, budget);
  } catch (error) {
    if (!(error instanceof FunctionError)) throw error;
    return error instanceof NumberOverflow ? error.decoded : null;
  }
}

const JSON_KINDS: Readonly<Record<string, string>> = {
  map: 'object',
  float64: 'number',
  string: 'string',
  bool: 'bool',
};

/** Helm's way to fail: a list that holds only the error. */
function decodeArray(text: string, budget: Budget): Value {
  let value: Value;
  try {
    value = decodeJson(text, budget);
  } catch (error) {
    if (!(error instanceof FunctionError)) throw error;
    if (!(error instanceof NumberOverflow) || error.decoded instanceof Slice) return new Slice([error.message]);
    value = error.decoded ?? 0;
  }
  if (value instanceof Slice) return value;
  if (value === null) return new Slice(null);
  return new Slice([
    `json: cannot unmarshal ${JSON_KINDS[kindOf(value)] ?? 'number'} into Go value of type []interface {}`,
  ]);
}

export const jsonFunctions: FunctionTable = {
  toJson: ignoringErrors(mustToJson, () => ''),
  toPrettyJson: ignoringErrors(mustToPrettyJson, () => ''),
  toRawJson: mustToRawJson,
  mustToJson,
  mustToPrettyJson,
  mustToRawJson,
  fromJson: decoder(decodeLeniently),
  mustFromJson: decoder(decodeJson),
  fromJsonArray: decoder(decodeArray),
};
