import { expect, test } from 'vitest';
import { compile } from '../../src/gotemplate/index.ts';

const forever = (action) => `{{ range 1000000000 }}{{ $_ := ${action} }}{{ end }}`;
const render = (source, limits) => compile(source, { functions: 'sprout', limits }).render({});

test.each([
  'genPrivateKey "ecdsa"',
  'bcrypt "a"',
  'derivePassword 1 "long" "a" "b" "c"',
  'regexMatch "(a|b|ab)*c" (repeat 5000 "ab")',
  'regexMatch (print "(a{99}){10}" (randAlpha 9)) "a"',
  'uuidv7',
  'semverCompare (repeat 100 ">=1.2.3 ") "1.2.3"',
  'toLocalDate "MST" "Europe/London" "BST"',
])('%s in a loop runs out of steps', (action) => {
  expect(() => render(forever(action), { steps: 500_000 })).toThrow('limit of 500000 steps');
});

test.each(['genPrivateKey "rsa"', 'genPrivateKey "dsa"', 'genSelfSignedCert "a" nil nil 1'])(
  '%s in a loop is refused before a key is made',
  (action) => expect(() => render(forever(action))).toThrow('makes more keys than fit'),
);

test('looking ahead for keys leaves no trace in the render', () => {
  const source = '{{ $_ := set "n" (add1 .n) . }}{{ .n }} {{ (genCA "a" 1).Key | trunc 14 }} {{ randAlpha 9 }}';
  const run = (text) => compile(text, { functions: 'sprout' }).execute({ n: 1 }, { seed: 's' }).text;
  expect(run(source)).toBe(`2 -----BEGIN RSA ${run('{{ randAlpha 9 }}')}`);
});

test.each([
  'randAlphaNum 2000000000',
  'randBytes 2000000000',
  'cidrRangeList "::/0"',
  'cidrRangeList "10.0.0.0/8"',
  'wrapWith 1 (repeat 100000 "-") (repeat 100000 "a")',
  'regexReplaceAll "" (repeat 100000 "a") (repeat 100000 "b")',
  'regexFindAllGroups (repeat 500 "()") -1 (repeat 100000 "a")',
  'regexMatch (repeat 900 "a?") (repeat 4000000 "a")',
  'fromYamlArray (print "- |\\n" (repeat 3000000 "  a\\n"))',
  'fromYAML (repeat 5000 "a: 1\\n")',
  'fromYAML (repeat 3000000 "a b c")',
])('%s is refused for its memory', (action) => {
  expect(() => render(`{{ ${action} }}`)).toThrow('bytes of memory');
});

test.each([
  ['a count', '(print "(" (repeat 1000 "a") "){1000}")'],
  ['a count behind a flag', '(print "(" (repeat 1000 "a") ")(?i){1000}")'],
  ['a count behind a misleading class', '(print "[A-[:alpha:](" (repeat 1000 "a") "){1000}")'],
  ['many counts', '(repeat 2000 "a{0,1000}")'],
  ['many wide ranges without case', '(print "(?i)" (repeat 1000 `[B-\\x{1E942}]`))'],
  ['many Unicode classes', '(repeat 5000 `\\pL`)'],
])('a regex made huge by %s is refused before it is compiled', (_, pattern) => {
  expect(() => render(`{{ regexMatch ${pattern} "a" }}`)).toThrow('expression too large');
});

test('a regex that stalls a backtracking matcher is simply answered', () => {
  expect(render('{{ regexMatch "^(a+)+$" (print (repeat 20000 "a") "!") }}')).toBe('false');
  expect(render('{{ regexFindAll "a*b|a" (repeat 50000 "a") -1 | len }}')).toBe('50000');
});

test.each(['env', 'expandEnv', 'expandenv', 'getHostByName'])('%s says why it is withheld', (name) => {
  const failure = { message: expect.stringContaining('not defined'), hint: expect.stringContaining('is withheld: ') };
  expect(() => render(`{{ ${name} "a" }}`)).toThrow(expect.objectContaining(failure));
});
