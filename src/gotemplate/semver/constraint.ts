import { FunctionError } from '../errors.ts';
import { memoize } from '../memoize.ts';
import {
  checkLength,
  compareVersions,
  IDENTIFIERS,
  parseVersion,
  semverError,
  type Edition,
  type Version,
} from './version.ts';

interface Bound {
  readonly operator: string;
  readonly version: Version;
  /** The first segment that is missing or a wildcard. */
  readonly open: 'major' | 'minor' | 'patch' | undefined;
}

const SPACE = String.raw`[\t\n\f\r ]`;
const SEGMENT = '[0-9|xX*]+';
const OPERATOR = String.raw`!=|>=|=>|<=|=<|~>|[=><~^]`;
const PATTERN = String.raw`v?${SEGMENT}(?:\.${SEGMENT}){0,2}(?:-${IDENTIFIERS})?(?:\+${IDENTIFIERS})?`;
const HYPHEN_RANGE = new RegExp(`${SPACE}*(${PATTERN})${SPACE}+-${SPACE}+(${PATTERN})${SPACE}*`, 'g');
const BOUND = new RegExp(`(?:(${OPERATOR})${SPACE}*)?(${PATTERN})`, 'g');
// What is left of an alternative once each bound is replaced by "=".
const BOUND_LIST = new RegExp(`^${SPACE}*=(?:(?:${SPACE}+|${SPACE}*,${SPACE}*)=)*${SPACE}*$`);
const SEGMENTS = ['major', 'minor', 'patch'] as const;

function parseBound(operator: string, text: string, edition: Edition): Bound {
  const [, numbers = '', prerelease = ''] = /^v?([^-+]*)([^+]*)/.exec(text) ?? [];
  const segments = numbers.split('.');
  const given = SEGMENTS.findIndex((_, index) => /^[xX*]?$/.test(segments[index] ?? ''));
  const exact = given < 0 ? text : (segments.slice(0, given).join('.') || '0') + prerelease;
  try {
    return { operator, version: parseVersion(exact, edition), open: SEGMENTS[given] };
  } catch {
    throw semverError(edition, 'constraint Parser Error');
  }
}

function parseAlternative(text: string, edition: Edition): Bound[] {
  const bounds: [string, string][] = [];
  const outline = text.replace(/\0/g, '?').replace(BOUND, (_, operator: string | undefined, version: string) => {
    bounds.push([operator ?? '', version]);
    return '\0';
  });
  if (outline.includes('=') || !BOUND_LIST.test(outline.replaceAll('\0', '='))) {
    throw new FunctionError(`improper constraint: ${text}`);
  }
  return bounds.map(([operator, version]) => parseBound(operator, version, edition));
}

const parserFor = (edition: Edition) =>
  memoize((text: string): Bound[][] => {
    checkLength('the constraint', text);
    return text
      .replace(HYPHEN_RANGE, '>= $1, <= $2 ')
      .split('||')
      .map((each) => parseAlternative(each, edition));
  });
const PARSERS = { '3.3': parserFor('3.3'), '3.4': parserFor('3.4') };

/** In 3.4 one bound with a prerelease admits prereleases. In 3.3 each needs one, apart from an exact `!=`. */
function admitsPrereleases(bounds: readonly Bound[], edition: Edition): boolean {
  if (edition === '3.4') return bounds.some(({ version }) => version.prerelease !== '');
  return bounds.every(({ version, operator, open }) => version.prerelease !== '' || (operator === '!=' && !open));
}

function withinTilde(candidate: Version, { version, open }: Bound): boolean {
  const isZero = version.major + version.minor + version.patch === 0n;
  if (isZero && open !== 'minor' && open !== 'patch') return true;
  return candidate.major === version.major && (open === 'minor' || candidate.minor === version.minor);
}

function withinCaret(candidate: Version, { version, open }: Bound): boolean {
  if (candidate.major !== version.major) return false;
  if (version.major > 0n || open === 'minor') return true;
  if (candidate.minor !== version.minor) return false;
  return version.minor > 0n || open === 'patch' || candidate.patch === version.patch;
}

function satisfies(candidate: Version, bound: Bound): boolean {
  const { operator, version, open } = bound;
  const order = compareVersions(candidate, version);
  // How the candidate compares in the leading segments, which are all that `1.x` and `1.2.x` fix.
  const leading = candidate.major - version.major || (open === 'minor' ? 0n : candidate.minor - version.minor);
  switch (operator) {
    case '!=':
      if (open === 'minor') return leading !== 0n;
      return open === 'patch' ? leading !== 0n || candidate.prerelease !== version.prerelease : order !== 0;
    case '>':
      return open === 'minor' || open === 'patch' ? leading > 0n : order > 0;
    case '<':
      return order < 0;
    case '>=':
    case '=>':
      return order >= 0;
    case '<=':
    case '=<':
      return open ? leading <= 0n : order <= 0;
    case '^':
      return order >= 0 && withinCaret(candidate, bound);
    default:
      return open || operator.startsWith('~') ? order >= 0 && withinTilde(candidate, bound) : order === 0;
  }
}

/** Whether a version meets a Masterminds constraint such as `>=1.2, <2 || ^3`. */
export function meetsConstraint(constraint: string, versionText: string, edition: Edition): boolean {
  const alternatives = PARSERS[edition](constraint);
  const candidate = parseVersion(versionText, edition);
  return alternatives.some(
    (bounds) =>
      (candidate.prerelease === '' || admitsPrereleases(bounds, edition)) &&
      bounds.every((bound) => satisfies(candidate, bound)),
  );
}
