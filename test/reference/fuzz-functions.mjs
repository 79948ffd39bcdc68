// Compares Tenon with Go on generated arguments for the functions that have a small language of their own, and for
// Sprout. npm run fuzz:functions -- [cases per family] [seed] [family]
import { findFunction } from '../../src/gotemplate/functions/dialect.ts';
import { compile, functionNames } from '../../src/gotemplate/index.ts';
import { askGo } from './client.mjs';

const [count = 5000, seed = 1] = process.argv.slice(2, 4).map(Number);
let state = seed;
const below = (bound) => Math.floor(((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32) * bound);
const pick = (choices) => choices[below(choices.length)];
const some = (most, make) => Array.from({ length: below(most + 1) }, () => make());
/** Choices are written as one string, separated by `¦`. */
const oneOf = (choices) => pick(choices.split('¦'));
const soup = (choices, most) => some(most, () => oneOf(choices)).join('');
const quoted = JSON.stringify;
const typo = (text, choices) => {
  const characters = [...text];
  if (below(3) === 0) characters.splice(below(characters.length + 1), below(2), soup(choices, 1));
  return quoted(characters.join(''));
};

function pattern(depth = 3) {
  const atom = () =>
    depth > 0 && below(3) === 0
      ? `${oneOf('(¦(¦(?:¦(?i:¦(?s:¦(?m:')}${pattern(depth - 1)})`
      : oneOf('a¦a¦b¦c¦A¦é¦.¦[ab]¦[^a]¦\\w¦\\W¦\\s¦\\d¦\\pL¦^¦$¦\\b¦\\B¦\\n¦|a¦b|()');
  return some(4, () => atom() + oneOf('¦¦¦¦¦¦*¦+¦?¦*?¦+?¦??¦{2}¦{0,2}¦{1,}')).join('');
}
const REGEX_SYNTAX =
  '(¦)¦[¦]¦{¦}¦\\¦?¦*¦+¦|¦^¦-¦a¦1¦,¦:¦(?P<¦(?¦>¦<¦i¦p¦x¦Q¦E¦z¦[:alpha:]¦é¦=¦\\p{Greek}¦\\P{^lowercase letter}¦\\p{ASCII}';
const subject = () => quoted(soup('a¦a¦b¦c¦A¦é¦😀¦ ¦\n¦1', 8));

const LAYOUT_PIECES =
  '2006¦06¦01¦1¦Jan¦January¦02¦2¦_2¦002¦__2¦Mon¦Monday¦15¦3¦03¦04¦4¦05¦5¦PM¦pm¦MST¦Z07:00¦-0700¦-07¦Z070000¦-07:00:00¦.000¦.999¦,9¦ ¦ ¦-¦:¦T¦x¦0¦_';
const zone = () => quoted(oneOf('UTC¦Local¦Europe/Dublin¦America/St_Johns¦Asia/Tehran¦Africa/Cairo¦US/Pacific'));
const epoch = () => below(4_200_000_000) - 2_100_000_000;
const duration = () => quoted(soup('1¦0¦59¦.5¦.¦-¦1h¦m¦s¦3s¦ms¦µs¦ns¦d¦2562047¦123456789', 5));

const segment = () => oneOf('0¦0¦1¦1¦2¦10');
const version = (part) => [part(), ...some(2, part)].join('.') + oneOf('¦¦¦¦-0¦-a¦-a.1¦+b');
const bound = () => oneOf('¦=¦!=¦>¦<¦>=¦<=¦~¦~>¦^¦>= ¦v') + version(() => (below(5) ? segment() : oneOf('x¦*')));
const constraint = () => bound() + some(2, () => oneOf(' ¦, ¦,¦ || ¦ - ') + bound()).join('');

const address = () =>
  below(2)
    ? Array.from({ length: 4 }, () => oneOf('0¦1¦10¦127¦172¦16¦224¦255')).join('.')
    : oneOf('::¦fe80::¦fc00:0:0:1::¦1:0:0:2:0:0:¦::ffff:¦ff02::¦1:2:3:4:5:6:') + oneOf('¦1¦0:0¦a:B¦10.0.0.1');
const ip = () => typo(address(), '0¦.¦:¦%¦g');
const cidr = () => typo(`${address()}/${oneOf('0¦7¦24¦31¦32¦96¦104¦127')}`, '0¦/¦:');

const text = () => quoted(soup("a¦b¦Z¦Y¦go¦HTTP¦1¦2¦ ¦ ¦-¦_¦.¦'¦é¦É¦中¦\n¦\\", 9));
const small = () => below(14) - 3;
const scalar = () =>
  oneOf(
    '0¦1¦-3¦7¦2.5¦-0.1¦1e15¦1e19¦.big¦.whole¦nil¦true¦""¦"a"¦"12"¦"1.5"¦"0x1F"¦"-2"¦"1h"¦(toUint 3)¦(toDuration 9)',
  );
const key = () => quoted(oneOf('a¦b¦c¦a.b¦a\\.b¦'));
const list = (depth = 2) => `(list ${some(4, () => value(depth - 1)).join(' ')})`;
const dict = (depth = 2) => `(dict ${some(3, () => `${key()} ${value(depth - 1)}`).join(' ')})`;
const value = (depth = 2) => (depth > 0 ? pick([scalar, scalar, list, dict]) : scalar)(depth);
const usually = (make) => () => (below(6) ? make() : value());
const call = (names, ...parameters) => `${oneOf(names)} ${parameters.map((make) => make()).join(' ')}`;
const several = (make) => () => some(3, make).join(' ');
const showing = (pipeline) => `{{ $result := ${pipeline} }}{{ printf "%T %v" $result $result }}`;
/** A family that makes one of these calls and shows the result with its type. */
const calls =
  (...signatures) =>
  () =>
    showing(call(...pick(signatures)));

const word = () =>
  quoted(
    oneOf(
      'dns¦6ba7b810-9dad-11d1-80b4-00c04fd430c8¦{017f22e2-79b0-7cc3-98c4-dc0c0c07398f}¦YQ==¦YQ=¦ME======¦{"a":[1,2.5]}¦a: [1]¦1.2.3-a¦10.0.0.0/30¦::1¦2006-01-02¦2024-02-29¦90m¦Asia/Tokyo¦(?P<n>a)|b¦a/b.c¦ǆß',
    ),
  );
const time = () => `(toLocalDate "2006-01-02 15" ${zone()} "${1900 + below(300)}-0${1 + below(9)}-11 02")`;
const exotic = () =>
  oneOf(
    '.missing¦(toDuration "90m")¦(semver "1.2.3")¦(parseIP "::1")¦(parseMAC "00:1a:2b:3c:4d:5e")¦(splitList "," "b,a")¦(split "," "a,b")¦(until 3)¦(toUint64 7)¦(ipVersion "::1")¦(regexFindAll "x" "" -1)¦"\\xff"',
  );
const anything = () => pick([value, value, list, text, word, exotic, time])();
const BY_TYPE = {
  string: () => pick([text, word, key])(),
  int: small,
  bool: () => oneOf('true¦false'),
  float64: () => oneOf('0.5¦2¦-1.5'),
  'map[string]interface {}': dict,
  'time.Time': time,
  'net.IP': () => `(parseIP ${quoted(address())})`,
};
/** Their results depend on chance, the clock or the order of a Go map, or they are too slow. Vectors cover them. */
const UNREPEATABLE =
  /^(?:rand|gen|uuidv[47]|shuffle|now|ago|dateAgo|date$|date_?[iI]n_?[zZ]one|htmlDate|durationRound|keys|values|bcrypt|htpasswd|derivePassword|encryptAES)/;
const LANGUAGE = /^(?:and|or|not|eq|ne|[lg][te]|len|index|call|print|printf|println|html|js|urlquery|include|tpl)$/;
/** Beside Sprout, Go links these to a newer spf13/cast than Sprig's own. Tenon keeps Sprig's meaning. */
const RELINKED = /^(?:int|int64|float64|biggest)$/;
const repeatable = functionNames('sprout').filter((name) =>
  [UNREPEATABLE, LANGUAGE, RELINKED].every((excluded) => !excluded.test(name)),
);

/** Any function, mostly with the types that it asks for. */
function anyCall() {
  const name = pick(repeatable);
  const { parameters, rest } = findFunction('sprout', name);
  const types = [...parameters, ...(rest ? some(3, () => rest) : [])];
  const args = types.map((type) => ((below(10) && BY_TYPE[type.name]) || anything)());
  // Go has no budget, and would try to count that far.
  const bounded = args.map((arg, index) => (types[index].name === 'int' && arg === '1e15' ? 9 : arg));
  return showing(`${name} ${bounded.join(' ')}`);
}

const FAMILIES = {
  everyFunction: anyCall,
  regex: () => {
    const literal = quoted(pattern());
    const replacement = quoted(soup('$1¦$2¦${1}¦$0¦$¦{¦}¦x¦-', 4));
    return `{{ mustRegexReplaceAll ${literal} ${subject()} ${replacement} }} {{ regexSplit ${literal} ${subject()} ${small()} | toJson }} {{ regexFindAllGroups ${literal} -1 ${subject()} | toJson }}`;
  },
  regexSyntax: () => `{{ regexFind ${quoted(soup(REGEX_SYNTAX, 6))} "a1-:é" }}`,
  layout: () => {
    const layout = quoted(soup(LAYOUT_PIECES, 7));
    const written = `(dateInZone ${layout} ${epoch()} ${zone()})`;
    const damaged = `(replace ${quoted(oneOf('0¦1¦2¦ ¦T¦+¦~¦~'))} ${quoted(oneOf('¦9¦3¦ ¦-'))} ${written})`;
    return `{{ ${written} }} {{ toLocalDate ${layout} ${zone()} ${damaged} }}`;
  },
  duration: () =>
    `{{ $length := toDuration ${duration()} }}{{ $length }} {{ $length.Hours }} {{ durationRound $length }}`,
  semver: () => `{{ semverCompare ${typo(constraint(), ' ¦,¦|¦x¦.¦-¦=¦0')} ${typo(version(segment), '0¦v¦.')} }}`,
  url: () => {
    const url = quoted(oneOf('¦http://¦db://¦//¦a:') + soup('a¦b.c¦:¦80¦/¦/¦@¦?¦#¦%20¦%c3%a9¦%¦%25¦[::1]¦ ¦é¦*¦!', 6));
    return `{{ urlParse ${url} }} {{ urlParse ${url} | urlJoin }}`;
  },
  path: calls(['base¦dir¦ext¦clean', () => quoted(soup('a¦/¦/¦.¦..', 7))]),
  network: calls(
    ['parseIP¦ipVersion¦ipIsLoopback¦ipIsGlobalUnicast¦ipIsMulticast¦ipIsPrivate', ip],
    ['ipIncrement¦ipDecrement', () => `(parseIP ${ip()})`],
    ['parseCIDR¦cidrSize¦cidrFirst¦cidrLast', cidr],
    ['cidrContains', cidr, ip],
    ['cidrOverlap', cidr, cidr],
    ['parseMAC', () => typo(oneOf('00:1a:2B:3c:4d:5e¦001a.2b3c.4d5e¦001a2b3c4d5e'), '0¦:¦-¦.¦g')],
  ),
  strings: calls(
    ['toCamelCase¦toPascalCase¦toKebabCase¦toDotCase¦toConstantCase¦toTitleCase', text],
    ['untitle¦swapCase¦capitalize¦uncapitalize¦initials¦nospace', text],
    ['ellipsis¦wrap¦trunc', small, text],
    ['ellipsisBoth¦substr', small, small, text],
    ['wrapWith', small, text, text],
    ['escape¦unescape', text, text],
    ['quote¦squote¦cat', several(value)],
  ),
  numbers: calls(
    ['add¦addf¦sub¦mul¦mulf¦div¦divf¦min¦max¦minf¦maxf', several(usually(scalar))],
    ['add1¦floor¦ceil¦toBool¦toInt¦toInt64¦toUint¦toFloat64¦toOctal¦toDuration¦duration', usually(scalar)],
    ['mod', scalar, scalar],
    ['round', scalar, small],
  ),
  collections: calls(
    ['uniq¦mustUniq¦compact¦flatten¦rest¦initial¦first¦last¦reverse¦sortAlpha¦strSlice¦kindOf¦deepCopy', usually(list)],
    ['append¦prepend¦has¦without', value, usually(list)],
    ['chunk¦flattenDepth', small, usually(list)],
    ['slice', several(small), usually(list)],
    ['concat', several(usually(list))],
    ['get¦unset¦hasKey¦pluck', key, usually(dict)],
    ['pick¦omit¦dig', several(usually(key)), usually(dict)],
    ['merge¦mergeOverwrite¦mustMerge', usually(dict), several(dict)],
  ),
};

/** The differences that docs/functions.md lists. */
function isKept({ template, go }) {
  const readsPastEnd = /\0\.\.\.$/.test(go.output) || /out of range .* with capacity/.test(go.error);
  return (
    (template.includes('ellipsisBoth') && readsPastEnd) ||
    /eepCopy \(semver/.test(template) ||
    template.includes('fromUnix 1e19')
  );
}

/** The first of each kind, where the kind is the two answers without what they quote. */
function examples(differences) {
  const gist = ({ output = '', error = '' }) => output.split(' ')[0] + error.replace(/<.*>: |`.*`/g, '');
  const kinds = differences.map(({ go, tenon }) => gist(go) + gist(tenon));
  return differences.filter((_, index) => kinds.indexOf(kinds[index]) === index).slice(0, 20);
}

function askTenon({ template, data }) {
  try {
    return { output: compile(template, { name: 'template', functions: 'sprout', missingKey: 'default' }).render(data) };
  } catch (error) {
    return { error: error.message };
  }
}

for (const [family, generate] of Object.entries(FAMILIES)) {
  if (process.argv[4] && process.argv[4] !== family) continue;
  const data = { whole: 5, big: 2 ** 53 - 1 };
  const requests = Array.from({ length: count }, () => ({
    op: 'template',
    functions: 'sprout',
    template: generate(),
    data,
  }));
  const answers = askGo(requests);
  const differences = requests
    .map((request, index) => ({ template: request.template, go: answers[index], tenon: askTenon(request) }))
    .filter(({ go, tenon }) => go.output !== tenon.output || go.error !== tenon.error)
    .filter((difference) => !isKept(difference))
    .sort((left, right) => left.template.length - right.template.length);
  const failures = answers.filter((answer) => 'error' in answer).length;
  console.log(`${family}: ${differences.length} of ${count} differ (${failures} are errors in Go)`);
  for (const { template, go, tenon } of examples(differences)) {
    console.log(`  ${template}\n    go:    ${quoted(go)}\n    tenon: ${quoted(tenon)}`);
  }
  if (differences.length > 0) process.exitCode = 1;
}
