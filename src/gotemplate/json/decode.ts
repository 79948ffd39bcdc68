import { FunctionError } from '../errors.ts';
import { CONTAINER_BYTES, ITEM_BYTES, type Budget } from '../runtime/budget.ts';
import { fromPlain } from '../values/map.ts';
import { toTextWithin } from '../values/strings.ts';
import type { Value } from '../values/value.ts';
import { checkJson } from './syntax.ts';

/** Go reports such a number, but goes on to decode the rest with nil in its place. */
export class NumberOverflow extends FunctionError {
  readonly decoded: Value;

  constructor(number: string, decoded: Value) {
    super(`json: cannot unmarshal number ${number} into Go value of type float64`);
    this.decoded = decoded;
  }
}

/** Shorter texts cannot nest too deeply, nor decode to much. */
const SHORT_TEXT = 2000;
const MAY_OVERFLOW = /\d[eE]\+?\d{2}|\d{200}/;

function decodedSize(bytes: string): number {
  if (bytes.length < SHORT_TEXT) return bytes.length * 8;
  let size = bytes.length;
  for (let index = 0; index < bytes.length; index++) {
    const byte = bytes.charCodeAt(index);
    if (byte === 0x2c) size += ITEM_BYTES;
    else if (byte === 0x5b || byte === 0x7b) size += CONTAINER_BYTES;
  }
  return size;
}

function check(bytes: string, budget: Budget): string | undefined {
  budget.step(100 + bytes.length * 2);
  return checkJson(bytes);
}

/** Go's json.Unmarshal into an `interface {}`: every number is a float64. */
export function decodeJson(bytes: string, budget: Budget): Value {
  budget.step(8 + (bytes.length >> 2));
  const size = decodedSize(bytes);
  budget.allocate(size);
  const mayBeTooDeep = size > 10_000 * CONTAINER_BYTES;
  const overflow = mayBeTooDeep || MAY_OVERFLOW.test(bytes) ? check(bytes, budget) : undefined;

  const text = toTextWithin(bytes, budget);
  let json: unknown;
  try {
    json = JSON.parse(text, overflow === undefined ? undefined : withoutInfinities);
  } catch (error) {
    check(bytes, budget);
    throw error;
  }
  if (overflow !== undefined) throw new NumberOverflow(overflow, fromPlain(json, 'float64'));
  return fromPlain(json, 'float64');
}

function withoutInfinities(_key: string, value: unknown): unknown {
  return value === Infinity || value === -Infinity ? null : value;
}
