import { FunctionError } from '../errors.ts';

/** A version as Masterminds/semver 3.4 reads it: `v1.2` is accepted, and means 1.2.0. */
export interface Version {
  readonly major: bigint;
  readonly minor: bigint;
  readonly patch: bigint;
  readonly prerelease: string;
  readonly metadata: string;
  readonly original: string;
}

export const IDENTIFIERS = String.raw`[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*`;

const VERSION = new RegExp(String.raw`^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?(?:-(${IDENTIFIERS}))?(?:\+(${IDENTIFIERS}))?$`);
const IDENTIFIER = /^[0-9A-Za-z-]+$/;
const MAX_LENGTH = 1024;

/** The patterns here run on the backtracking engine, which is safe only on short text. */
export function checkLength(what: string, text: string): void {
  if (text.length > MAX_LENGTH) throw new FunctionError(`${what} is longer than ${MAX_LENGTH} characters`);
}

const asUint64 = (digits: string) => (/^\d+$/.test(digits) && BigInt(digits) < 1n << 64n ? BigInt(digits) : undefined);

function parseSegment(digits = '0'): bigint {
  const value = asUint64(digits);
  if (value !== undefined) return value;
  throw new FunctionError(`error parsing version segment: strconv.ParseUint: parsing "${digits}": value out of range`);
}

export function checkPrerelease(prerelease: string): string {
  for (const part of prerelease === '' ? [] : prerelease.split('.')) {
    if (!IDENTIFIER.test(part)) throw new FunctionError('invalid prerelease string');
    if (/^0\d+$/.test(part)) throw new FunctionError('version segment starts with 0');
  }
  return prerelease;
}

export function checkMetadata(metadata: string): string {
  if (metadata === '' || metadata.split('.').every((part) => IDENTIFIER.test(part))) return metadata;
  throw new FunctionError('invalid metadata string');
}

export function parseVersion(original: string): Version {
  checkLength('the version', original);
  const match = VERSION.exec(original);
  if (!match) throw new FunctionError('invalid semantic version');
  const [, major, minor, patch, prerelease = '', metadata = ''] = match;
  return {
    major: parseSegment(major),
    minor: parseSegment(minor),
    patch: parseSegment(patch),
    prerelease: checkPrerelease(prerelease),
    metadata,
    original,
  };
}

export function formatVersion({ major, minor, patch, prerelease, metadata }: Version): string {
  return `${major}.${minor}.${patch}${prerelease && `-${prerelease}`}${metadata && `+${metadata}`}`;
}

export function changeVersion(version: Version, changes: Partial<Version>): Version {
  const changed = { ...version, ...changes };
  return { ...changed, original: (version.original.startsWith('v') ? 'v' : '') + formatVersion(changed) };
}

const order = <Key extends bigint | string>(left: Key, right: Key) => (left < right ? -1 : left > right ? 1 : 0);

function compareIdentifiers(left = '', right = ''): number {
  if (left === '' || right === '') return order(left, right);
  const [leftNumber, rightNumber] = [asUint64(left), asUint64(right)];
  if (leftNumber === undefined) return rightNumber === undefined ? order(left, right) : 1;
  return rightNumber === undefined ? -1 : order(leftNumber, rightNumber);
}

function comparePrereleases(left: string, right: string): number {
  // A release comes after its prereleases.
  if (left === '' || right === '') return order(right, left);
  const [leftParts, rightParts] = [left.split('.'), right.split('.')];
  for (let index = 0; index < Math.max(leftParts.length, rightParts.length); index++) {
    const result = compareIdentifiers(leftParts[index], rightParts[index]);
    if (result !== 0) return result;
  }
  return 0;
}

export function compareVersions(left: Version, right: Version): number {
  return (
    order(left.major, right.major) ||
    order(left.minor, right.minor) ||
    order(left.patch, right.patch) ||
    comparePrereleases(left.prerelease, right.prerelease)
  );
}
