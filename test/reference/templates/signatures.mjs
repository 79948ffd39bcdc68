// Which functions generated templates call, and with what kinds of argument.
import { findFunction, functionNames } from '../../../src/gotemplate/functions/dialect.ts';

/** Their results are random, slow or read the clock, which the date functions do when given no time. */
const UNREPEATABLE =
  /^(rand|gen|uuid|shuffle|now$|ago$|bcrypt|htpasswd|encryptAES|derivePassword|buildCustomCert|durationRound|keys$|values$)/;

/** Where the Go parameter types say too little. A `*` repeats the last kind. */
const BY_NAME = [
  [/^(must)?(append|push|prepend)$/i, 'list any'],
  [/^(must)?(first|last|rest|initial|reverse|compact|uniq)$|^(sortAlpha|toStrings|len)$/i, 'list'],
  [/^(must)?without$/i, 'list any*'],
  [/^(must)?has$/i, 'any list'],
  [/^(must)?slice$/i, 'list int*'],
  [/^(must)?chunk$/i, 'int list'],
  [/^concat$/, 'list*'],
  [/^join$/, 'string list'],
  [/^dict$/, 'string any string any'],
  [/^dig$/, 'string string any dict'],
  [/^(add1?|mul|max|min|biggest)f?$|^(subf|divf)$/, 'number number*'],
  [/^(sub|div|mod|lt|le|gt|ge)$/, 'number number'],
  [/^(ceil|floor|int|int64|float64|toDecimal)$/, 'number'],
  [/^round$/, 'number int'],
  [/^printf$/, 'format any*'],
  [/^(must)?regex(Match|Find)$/i, 'pattern string'],
  [/^(must)?regex(FindAll|Split)$/i, 'pattern string int'],
  [/^(must)?regexReplace/i, 'pattern string replacement'],
  [/^(must)?toDate$/i, 'layout date'],
  [/^date$/, 'layout time'],
  [/^date_?InZone$|^date_in_zone$/, 'layout time string'],
  [/^htmlDate$|^unixEpoch$/, 'time'],
  [/^htmlDateInZone$/, 'time string'],
  [/date_?modify$/i, 'duration time'],
  [/^semver$/, 'version'],
  [/^semverCompare$/, 'constraint version'],
  [/^urlParse$/, 'url'],
  [/^tpl$/, 'source any'],
  [/^include$/, 'template any'],
];

const BY_TYPE = { string: 'string', int: 'int', bool: 'bool', float64: 'number', map: 'dict', slice: 'list' };

function signatureOf(name) {
  const written = BY_NAME.find(([pattern]) => pattern.test(name))?.[1].split(' ');
  if (written) {
    const rest = written.at(-1).endsWith('*') ? written.pop().slice(0, -1) : undefined;
    return { name, kinds: written, rest };
  }
  const { parameters, rest } = findFunction('sprig', name);
  const kindOf = (type) => BY_TYPE[type.kind] ?? 'any';
  return { name, kinds: parameters.map(kindOf), rest: rest && kindOf(rest) };
}

export const SIGNATURES = functionNames('sprig')
  .filter((name) => !UNREPEATABLE.test(name))
  .map(signatureOf);

const named = (names) => names.split(' ').map(signatureOf);

/** Functions that usually give each kind of value. */
export const PRODUCERS = {
  string: named('upper title trim trunc replace printf print toString toJson quote join cat b64enc repeat toYaml'),
  number: named('add sub mul div len int int64 float64 addf divf max atoi round'),
  bool: named('eq ne lt not empty hasKey has contains deepEqual'),
  list: named('list splitList until append concat rest uniq slice chunk sortAlpha toStrings pluck without'),
  dict: named('dict merge mergeOverwrite pick omit set unset split fromYaml urlParse'),
  any: named('and or index default coalesce ternary get first fromJson deepCopy semver toDate dig'),
};
