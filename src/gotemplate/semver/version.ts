import { FunctionError } from '../errors.ts';

/** The release of Masterminds/semver: Sprig 3.3.0 asks for 3.3, and Sprout 1.1.1 for 3.4. */
export type Edition = '3.3' | '3.4';

/** Takes a problem as 3.3 spells it. 3.4 has the same words in lower case. */
export function semverError(edition: Edition, problem: string, detail = ''): FunctionError {
  return new FunctionError((edition === '3.3' ? problem : problem.toLowerCase()) + detail);
}

/** `v1.2` is accepted, and means 1.2.0. */
export interface Version {
  readonly edition: Edition;
  readonly major: bigint;
  readonly minor: bigint;
  readonly patch: bigint;
  readonly prerelease: string;
  readonly metadata: string;
  readonly original: string;
}

export const IDENTIFIERS = String.raw`[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*`;

const VERSION = new RegExp(String.raw`^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?(?:-(${IDENTIFIERS}))?(?:\+(${IDENTIFIERS}))?$`);
const IDENTIFIER = { '3.3': /^[0-9A-Za-z-]*$/, '3.4': /^[0-9A-Za-z-]+$/ };
const MAX_LENGTH = 1024;

/** The patterns here run on the backtracking engine, which is safe only on short text. */
export function checkLength(what: string, text: string): void {
  if (text.length > MAX_LENGTH) throw new FunctionError(`${what} is longer than ${MAX_LENGTH} characters`);
}

const asUint64 = (digits: string) => (/^\d+$/.test(digits) && BigInt(digits) < 1n << 64n ? BigInt(digits) : undefined);

function parseSegment(edition: Edition, digits = '0'): bigint {
  const value = asUint64(digits);
  if (value !== undefined) return value;
  throw semverError(
    edition,
    'Error parsing version segment',
    `: strconv.ParseUint: parsing "${digits}": value out of range`,
  );
}

export function checkPrerelease(prerelease: string, edition: Edition): string {
  for (const part of prerelease === '' ? [] : prerelease.split('.')) {
    if (!IDENTIFIER[edition].test(part)) throw semverError(edition, 'Invalid Prerelease string');
    if (/^0\d+$/.test(part)) throw semverError(edition, 'Version segment starts with 0');
  }
  return prerelease;
}

export function checkMetadata(metadata: string, edition: Edition): string {
  if (metadata === '' || metadata.split('.').every((part) => IDENTIFIER[edition].test(part))) return metadata;
  throw semverError(edition, 'Invalid Metadata string');
}

export function parseVersion(original: string, edition: Edition): Version {
  checkLength('the version', original);
  const match = VERSION.exec(original);
  if (!match) throw semverError(edition, 'Invalid Semantic Version');
  const [, major, minor, patch, prerelease = '', metadata = ''] = match;
  return {
    major: parseSegment(edition, major),
    minor: parseSegment(edition, minor),
    patch: parseSegment(edition, patch),
    prerelease: checkPrerelease(prerelease, edition),
    edition,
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
