// Every call draws from the context exactly once, so its result depends on the seed and its place in the order of
// calls alone: making one password longer changes no other.
import { formatUuid } from '../crypto/uuid.ts';
import { FunctionError } from '../errors.ts';
import type { Context } from '../runtime/context.ts';
import { ByteBuilder, encodeRune, fromBuffer, toRunes } from '../values/bytes.ts';
import { INT, STRING } from '../values/types.ts';
import { intOf } from '../values/value.ts';
import { define, type FunctionTable } from './define.ts';

const DIGITS = '0123456789';
const LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';
const PRINTABLE = String.fromCharCode(...Array.from({ length: 95 }, (_, index) => 32 + index));

/** With 48 bits to a choice, the bias of taking a remainder is negligible. */
const CHOICE_BYTES = 6;

function drawChoices(context: Context, count: number): (index: number, bound: number) => number {
  const bytes = context.randomBytes(count * CHOICE_BYTES);
  context.step(count);
  return (index, bound) => bytes.readUIntBE(index * CHOICE_BYTES, CHOICE_BYTES) % bound;
}

function randomString(alphabet: string) {
  return define([INT], function (wanted) {
    const length = Math.max(wanted, 0);
    const choose = drawChoices(this, length);
    return fromBuffer(new Uint8Array(length).map((_, index) => alphabet.charCodeAt(choose(index, alphabet.length))));
  });
}

export function randomBase64(context: Context, count: number): string {
  context.reserve(count * 3);
  return context.randomBytes(count).toString('base64');
}

export const randomFunctions = {
  randAlphaNum: randomString(LETTERS + DIGITS),
  randAlpha: randomString(LETTERS),
  randNumeric: randomString(DIGITS),
  randAscii: randomString(PRINTABLE),
  randBytes: define([INT], function (count) {
    if (count < 0) throw new FunctionError('runtime error: makeslice: len out of range');
    return randomBase64(this, count);
  }),
  randInt: define([INT, INT], function (least, bound) {
    const span = BigInt(bound) - BigInt(least);
    if (span <= 0n) throw new FunctionError('invalid argument to Intn');
    return intOf(BigInt(least) + (BigInt(`0x${this.randomBytes(16).toString('hex')}`) % span));
  }),
  uuidv4: define([], function () {
    return formatUuid(this.randomBytes(16), 4);
  }),
  shuffle: define([STRING], function (text) {
    this.reserve(text.length * 24);
    const runes = toRunes(text);
    const choose = drawChoices(this, runes.length);
    const result = new ByteBuilder();
    for (let left = runes.length; left > 0; left--) {
      const chosen = choose(left - 1, left);
      result.add(encodeRune(runes[chosen] as number));
      runes[chosen] = runes[left - 1] as number;
    }
    return result.toString();
  }),
} satisfies FunctionTable;
