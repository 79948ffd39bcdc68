import { FunctionError } from '../errors.ts';
import { nodeCrypto } from '../lazy.ts';
import { fromBuffer, toBuffer } from '../values/bytes.ts';
import { STRING } from '../values/types.ts';
import { define, type FunctionTable, type GoFunction } from './define.ts';

/** The offset at which Go rejects this as padded base64. Line breaks are allowed anywhere. */
function base64Fault(text: string): number | undefined {
  const after = (start: number, pattern: RegExp) => start + text.slice(start).search(pattern);
  const end = after(0, /[^A-Za-z\d+/\r\n]|$/);
  const inGroup = text.slice(0, end).replace(/[\r\n]+/g, '').length % 4;
  if (end === text.length) return inGroup === 0 ? undefined : end - inGroup;
  if (text[end] !== '=' || inGroup < 2) return end;

  let next = after(end + 1, /[^\r\n]|$/);
  if (inGroup === 2) {
    if (text[next] !== '=') return next === text.length ? next : next - 1;
    next = after(next + 1, /[^\r\n]|$/);
  }
  return next < text.length ? next : undefined;
}

export function decodeBase64(text: string): string {
  const fault = base64Fault(text);
  if (fault !== undefined) throw new FunctionError(`illegal base64 data at input byte ${fault}`);
  return Buffer.from(text, 'base64').toString('latin1');
}

const BASE32 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';

/** Regroups a stream of `from`-bit numbers into `to`-bit ones, filling a last partial one with zeros. */
function regroup(numbers: Uint8Array, from: number, to: number): Uint8Array {
  const result = new Uint8Array(Math.ceil((numbers.length * from) / to));
  let [pending, bits, written] = [0, 0, 0];
  for (const number of numbers) {
    pending = (pending << from) | number;
    for (bits += from; bits >= to; bits -= to) result[written++] = (pending >> (bits - to)) & ((1 << to) - 1);
  }
  if (bits > 0) result[written] = (pending << (to - bits)) & ((1 << to) - 1);
  return result;
}

function encodeBase32(bytes: string): string {
  const text = fromBuffer(regroup(toBuffer(bytes), 8, 5).map((digit) => BASE32.charCodeAt(digit)));
  return text.padEnd(Math.ceil(text.length / 8) * 8, '=');
}

function base32Fault(text: string, end: number): number | undefined {
  const inGroup = end % 8;
  if (end === text.length) return inGroup === 0 ? undefined : end - inGroup;
  if (text[end] !== '=' || inGroup < 2 || text.length - end > 8) return end;
  const padding = text.slice(end, end + 8 - inGroup);
  if (padding.length < 8 - inGroup) return text.length;
  const stray = padding.search(/[^=]/);
  if (stray >= 0) return end + stray - 1;
  return inGroup === 3 || inGroup === 6 ? end : undefined;
}

export function decodeBase32(wrapped: string): string {
  const text = wrapped.replace(/[\r\n]+/g, '');
  const end = text.search(/[^A-Z2-7]|$/);
  const fault = base32Fault(text, end);
  if (fault !== undefined) throw new FunctionError(`illegal base32 data at input byte ${fault}`);
  const digits = toBuffer(text.slice(0, end)).map((letter) => BASE32.indexOf(String.fromCharCode(letter)));
  return fromBuffer(regroup(digits, 5, 8).subarray(0, Math.floor((end * 5) / 8)));
}

/** `stepsPerByte` is beyond what every string argument is charged. */
export function transcoder(convert: (bytes: string) => string, stepsPerByte: number): GoFunction {
  return define([STRING], function (bytes) {
    this.reserve(bytes.length * 2);
    this.step(4 + Math.floor(bytes.length * stepsPerByte));
    return convert(bytes);
  });
}

/** Sprig returns a decoding error as the result. */
function orErrorText(decode: (text: string) => string): (text: string) => string {
  return (text) => {
    try {
      return decode(text);
    } catch (error) {
      if (error instanceof FunctionError) return error.message;
      throw error;
    }
  };
}

export function checksum(algorithm: string): GoFunction {
  return define([STRING], function (bytes) {
    this.step(30);
    return nodeCrypto().createHash(algorithm).update(bytes, 'latin1').digest('hex');
  });
}

const ADLER_MODULUS = 65521;

function adler32(bytes: string): string {
  let [low, high] = [1, 0];
  for (let index = 0; index < bytes.length; index++) {
    low = (low + bytes.charCodeAt(index)) % ADLER_MODULUS;
    high = (high + low) % ADLER_MODULUS;
  }
  return String(high * 0x10000 + low);
}

export const encodingFunctions: FunctionTable = {
  b64enc: transcoder(btoa, 0),
  b64dec: transcoder(orErrorText(decodeBase64), 0.1),
  b32enc: transcoder(encodeBase32, 1),
  b32dec: transcoder(orErrorText(decodeBase32), 1),
  sha1sum: checksum('sha1'),
  sha256sum: checksum('sha256'),
  sha512sum: checksum('sha512'),
  adler32sum: transcoder(adler32, 0.1),
};
