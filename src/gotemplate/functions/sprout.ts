import { once } from '../lazy.ts';
import type { FunctionTable, GoFunction } from './define.ts';
import { sprigFunctions } from './sprig.ts';
import { caseFunctions } from './sprout/cases.ts';
import { conversionFunctions } from './sprout/conversion.ts';
import { dateFunctions } from './sprout/dates.ts';
import { dictFunctions } from './sprout/dicts.ts';
import { encodingFunctions } from './sprout/encoding.ts';
import { identifierFunctions } from './sprout/identifiers.ts';
import { listFunctions } from './sprout/lists.ts';
import { networkFunctions } from './sprout/network.ts';
import { withNotice } from './sprout/notices.ts';
import { numberFunctions } from './sprout/numbers.ts';
import { reflectionFunctions } from './sprout/reflection.ts';
import { regexFunctions } from './sprout/regexes.ts';
import { fromSprig } from './sprout/sharing.ts';
import { stringFunctions } from './sprout/strings.ts';
import { versionFunctions } from './versions.ts';
import { sproutYamlFunctions } from './yaml.ts';

/** Sprout's name for a function that behaves exactly as one of Sprig's. */
const SPRIG_EQUIVALENTS = {
  toUpper: 'upper',
  toLower: 'lower',
  base64Encode: 'b64enc',
  base32Encode: 'b32enc',
  sha1Sum: 'sha1sum',
  sha256Sum: 'sha256sum',
  sha512Sum: 'sha512sum',
  adler32Sum: 'adler32sum',
  pathBase: 'base',
  pathDir: 'dir',
  pathExt: 'ext',
  pathClean: 'clean',
  pathIsAbs: 'isAbs',
  dateAgo: 'ago',
  dateModify: 'mustDateModify',
  toDate: 'mustToDate',
  toUnix: 'unixEpoch',
};

const currentFunctions = (): FunctionTable => ({
  ...sprigFunctions,
  ...Object.fromEntries(Object.entries(SPRIG_EQUIVALENTS).map(([name, sprigName]) => [name, fromSprig(sprigName)])),
  ...caseFunctions,
  ...conversionFunctions,
  ...dateFunctions,
  ...dictFunctions,
  ...encodingFunctions,
  ...identifierFunctions,
  ...listFunctions,
  ...networkFunctions,
  ...numberFunctions,
  ...reflectionFunctions,
  ...regexFunctions,
  ...stringFunctions,
  ...versionFunctions('3.4'),
  ...sproutYamlFunctions,
});

/** Each of these is also known as `must…`. */
const WITH_MUST_ALIAS = `append prepend chunk uniq compact slice has without rest initial first last reverse merge
  mergeOverwrite deepCopy toDate dateModify regexFind regexFindAll regexMatch regexSplit regexReplaceAll
  regexReplaceAllLiteral`.split(/\s+/);
const CODECS = ['fromJSON', 'toJSON', 'toPrettyJSON', 'toRawJSON', 'fromYAML', 'toYAML'];

const mustName = (name: string) => `must${name.charAt(0).toUpperCase()}${name.slice(1)}`;

/** Each name that Sprout has deprecated, with the function that it stands for. */
const deprecatedNames = (): Record<string, string> =>
  Object.fromEntries([
    ...Object.entries({ addf: 'add', add1f: 'add1', subf: 'sub' }),
    ...['sha1Sum', 'sha256Sum', 'adler32Sum', 'md5Sum'].map((name) => [name.toLowerCase(), name] as const),
    ...[...Object.keys(regexFunctions), 'regexQuoteMeta'].map((name) => [name, name] as const),
    ...WITH_MUST_ALIAS.map((name) => [mustName(name), name] as const),
    ...CODECS.flatMap((name) => {
      const oldName = name.slice(0, -3) + name.slice(-3).toLowerCase();
      return [[oldName, name] as const, [mustName(oldName), name] as const];
    }),
  ]);

/** Sprout 1.1.1 without its access to the environment. A Sprig name that Sprout leaves free keeps its meaning. */
export const sproutFunctions = once((): FunctionTable => {
  const current = currentFunctions();
  const deprecated = Object.entries(deprecatedNames()).map(
    ([old, name]) => [old, withNotice(current[name] as GoFunction)] as const,
  );
  return { ...current, ...Object.fromEntries(deprecated) };
});
