import { FunctionError } from '../errors.ts';
import { quote } from '../strconv/quote.ts';

const CANONICAL = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const URN_PREFIX = 'urn:uuid:';
/** From the start of the Gregorian calendar to 1970, in the 100 ns ticks of a UUID's clock. */
const TICKS_BEFORE_1970 = 122_192_928_000_000_000n;

/** The first 16 bytes as a UUID of this version. */
export function formatUuid(source: Buffer, version: number): string {
  const bytes = Buffer.from(source.subarray(0, 16));
  bytes[6] = (bytes.readUInt8(6) & 0x0f) | (version << 4);
  bytes[8] = (bytes.readUInt8(8) & 0x3f) | 0x80;
  return bytes.toString('hex').replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

/** Reads the forms that google/uuid reads: plain, without hyphens, as a URN, or between any two characters. */
export function parseUuid(text: string): Buffer {
  if (![32, 36, 38, 45].includes(text.length)) throw new FunctionError(`invalid UUID length: ${text.length}`);
  const prefix = text.slice(0, URN_PREFIX.length);
  if (text.length === 45 && prefix.toLowerCase() !== URN_PREFIX) {
    throw new FunctionError(`invalid urn prefix: ${quote(prefix)}`);
  }
  const bare = text.length === 38 ? text.slice(1, -1) : text.slice(-36);
  if (!CANONICAL.test(bare) && !/^[\da-f]{32}$/i.test(bare)) throw new FunctionError('invalid UUID format');
  return Buffer.from(bare.replaceAll('-', ''), 'hex');
}

export const uuidVersion = (uuid: Buffer): number => uuid.readUInt8(6) >> 4;

/** The time in a UUID, in nanoseconds since 1970. */
export function uuidNanos(uuid: Buffer): bigint {
  const version = uuidVersion(uuid);
  if (version === 7) return BigInt(uuid.readUIntBE(0, 6)) * 1_000_000n;
  // google/uuid 1.6 counts the version bits of version 6 as part of the time.
  if (version === 6) return BigInt.asIntN(64, uuid.readBigInt64BE(0) - TICKS_BEFORE_1970) * 100n;
  if (version !== 1 && version !== 2) throw new FunctionError(`uuid version ${version} does not embed a time`);
  const high = BigInt((uuid.readUInt16BE(6) & 0xfff) * 0x10000 + uuid.readUInt16BE(4));
  return ((high << 32n) + BigInt(uuid.readUInt32BE(0)) - TICKS_BEFORE_1970) * 100n;
}
