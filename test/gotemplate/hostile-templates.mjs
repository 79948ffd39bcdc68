// Templates that try to exhaust time, memory or the stack. Each must end in an error that names a limit.

const forever = (body) => `{{ range 1000000000000 }}${body}{{ end }}`;
const CYCLE = '{{ $d := dict }}{{ $_ := set $d "self" $d }}{{ $e := dict }}{{ $_ := set $e "self" $e }}';
/** Small in memory, with 2^40 leaves. */
const TREE = '{{ $l := list 1 }}{{ $m := list 1 }}{{ range 40 }}{{ $l = list $l $l }}{{ $m = list $m $m }}{{ end }}';
const BIG = '{{ $s := repeat 2000000 "a bé" }}';
const ALIASES = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]\\n`).join('');

const LARGE_DATA = {
  text: 'é'.repeat(500_000),
  bytes: new Uint8Array(1_000_000),
  wide: Object.fromEntries(Array.from({ length: 50_000 }, (_, index) => [`key-${index}`, index])),
  lists: Array.from({ length: 50_000 }, () => [1]),
};

const each = (label, bodies, wrap) => bodies.map((body) => [`${label}: ${body}`, wrap(body)]);

/** Each is a name, a source and perhaps data. */
export const HOSTILE = [
  ['an endless loop', forever('')],
  ['nested loops', '{{ $l := until 10000 }}{{ range $l }}{{ range $l }}{{ range $l }}{{ end }}{{ end }}{{ end }}'],
  ['endless output', forever('some text')],
  ['endless captured output', `{{ define "t" }}${forever('{{ . }}')}{{ end }}{{ include "t" . | len }}`],
  ['endless template recursion', '{{ define "t" }}{{ template "t" . }}{{ end }}{{ template "t" . }}'],
  ['endless include recursion', '{{ define "t" }}{{ include "t" . }}{{ end }}{{ include "t" . }}'],
  ['endless tpl recursion', '{{ $t := "{{ tpl . . }}" }}{{ tpl $t $t }}'],
  [
    'recursion that branches',
    '{{ define "t" }}{{ if . }}{{ template "t" sub . 1 }}{{ template "t" sub . 1 }}{{ end }}{{ end }}{{ template "t" 60 }}',
  ],
  ['a growing list', `{{ $l := list }}${forever('{{ $l = append $l . }}')}`],
  ['a growing dict', `{{ $d := dict }}${forever('{{ $_ := set $d (toString .) dict }}')}`],
  ['a chain of dicts', `{{ $d := dict }}${forever('{{ $d = dict "next" $d }}')}`],
  [
    'a chain of dicts with long keys',
    `{{ $d := dict }}${forever('{{ $d = dict (printf "next-in-the-chain-%d" .) $d }}')}`,
  ],
  ['output and memory together', `{{ $d := dict }}${forever('{{ $d = dict "next" $d }}{{ repeat 170 "a" }}')}`],
  ['a chain of lists', `{{ $l := list }}${forever('{{ $l = list $l list }}')}`],
  ['long keys that collide', `{{ $d := dict }}${forever('{{ $_ := set $d (printf "%020000d" .) 1 }}')}`],
  ['short views of long strings', `{{ $l := list }}${forever('{{ $l = repeat 999999 "ab" | trunc 20 | append $l }}')}`],
  ['a doubling list', `{{ $l := list 1 }}${forever('{{ $l = concat $l $l }}')}`],
  ...each(
    'a growing string',
    [
      'print $s $s',
      'cat $s $s',
      'printf "%s%s" $s $s',
      'replace "" $s $s',
      'quote $s',
      'toJson $s',
      'b64enc $s',
      'list $s $s | join ""',
      'regexReplaceAll "" $s $s',
      'print $s "x"',
    ],
    (call) => `{{ $s := "a" }}${forever(`{{ $s = ${call} }}`)}`,
  ),
  ...each(
    'a huge count',
    [
      'repeat 9000000000000000000 "ab"',
      'repeat 500000000 "a"',
      'until 2000000000',
      'untilStep 0 9000000000000000000 1',
      'seq 2000000000',
      'indent 2000000000 "a"',
      'randAlpha 2000000000',
      'randBytes 2000000000',
      'printf (repeat 1000 "%1000000[1]d") 1',
      'repeat 20000000 "," | splitList ","',
      'repeat 20000000 "a" | split ""',
      'until 5000000 | toStrings',
      'until 5000000 | chunk 1',
      'print "[" (repeat 5000000 "{},") "1]" | fromJson',
      'repeat 30000000 "\\xff"',
      'repeat 30000000 "é"',
      'repeat 20000000 "\\xff" | fromJson',
      'repeat 20000000 "\\xff" | fromYaml',
      'tpl (repeat 1000000 "{{1}}") .',
    ],
    (call) => `{{ ${call} }}`,
  ),
  ...each(
    'a dict that holds itself',
    ['$d', 'toJson $d', 'toYaml $d', 'deepCopy $d', 'deepEqual $d $e', 'merge $d $e', 'printf "%#v" $d'],
    (call) => `${CYCLE}{{ ${call} }}`,
  ),
  ...each(
    'a tree that shares its branches',
    ['$l', 'toPrettyJson $l', 'toYaml $l', 'deepCopy $l', 'deepEqual $l $m', 'list $l $m | uniq'],
    (call) => `${TREE}{{ ${call} }}`,
  ),
  ...each(
    'a long string in a loop',
    [
      'upper $s',
      'title $s',
      'sha512sum $s',
      'urlquery $s',
      'toYaml $s',
      'wrap 1 $s',
      'contains "ba" $s',
      'float64 $s',
      'toDecimal $s',
      'clean $s',
      'printf "%9s" $s',
      'get $ $s',
    ],
    (call) => BIG + forever(`{{ $_ := ${call} }}`),
  ),
  ...each(
    'a long list in a loop',
    ['sortAlpha $l', 'uniq $l', 'has -1 $l', 'prepend $l 1', 'join "" $l', 'without $l 1'],
    (call) => `{{ $l := until 300000 }}${forever(`{{ $_ := ${call} }}`)}`,
  ),
  ...each(
    'large data in a loop',
    ['$.text', '$.bytes', 'not $.wide', 'keys $.wide', 'toJson $', 'empty $.lists', 'merge dict $.wide', 'deepCopy $'],
    (call) => forever(`{{ $_ := ${call} }}`),
  ).map((entry) => [...entry, LARGE_DATA]),
  ['large data in a list', `{{ $l := list }}${forever('{{ $l = append $l $.text }}')}`, LARGE_DATA],
  ...each(
    'a worst case in a loop',
    [
      'printf (repeat 500000 "%[")',
      'printf (repeat 40 "%#.1000000[1]f") 1.5',
      'print "A" (repeat 200000 "\\xff") | snakecase',
      'sortAlpha $l',
    ],
    (call) =>
      `{{ $l := list }}{{ range 12 }}{{ $l = print (repeat 900000 "a") . | prepend $l }}{{ end }}${forever(`{{ $_ := ${call} }}`)}`,
  ),
  ['an alias bomb', `{{ (fromYaml "a0: &a0 [x]\\n${ALIASES}").Error | fail }}`],
  ['a regex that backtracks', `{{ $s := repeat 100000 "a" }}${forever('{{ regexMatch "(a+)+b" $s }}')}`],
  ['a regex with many states', '{{ regexMatch "(a?){1000}a{1000}b" (repeat 10000000 "a") }}'],
  ['a regex that expands', '{{ mustRegexMatch (repeat 100 "(a{1000})") "a" }}'],
  ['new regexes in a loop', forever('{{ regexMatch (printf "\\\\pL{900}%d" .) "a" }}')],
  ...each(
    'keys in a loop',
    [
      'genPrivateKey "rsa"',
      'genPrivateKey "dsa"',
      'genPrivateKey "ecdsa"',
      'genCA "a" 1',
      'genSelfSignedCert "a" nil nil 1',
      'bcrypt "a"',
      'derivePassword 1 "long" "a" "b" "c"',
    ],
    (call) => forever(`{{ $_ := ${call} }}`),
  ),
  ['deep parentheses', `{{ ${'('.repeat(100_000)}1${')'.repeat(100_000)} }}`],
  ['deep branches', '{{ if 1 }}'.repeat(100_000)],
  ['a source of many megabytes', '{{ 1 }}'.repeat(3_000_000)],
  [
    'a source of many definitions',
    `{{ define "t" }}${' '.repeat(900_000)}x{{ end }}${'{{define "t"}}{{end}}'.repeat(20_000)}${forever('')}`,
  ],
  ['a source of many comments', `${'{{/**/}}'.repeat(500_000)}${forever('')}`],
  ['a source that the main thread compiles', '{{1}}'.repeat(6400) + forever('')],
  ['a source of many variables', `{{ $a := 1 }}${'{{$b:=$a}}'.repeat(35_000)}${forever('')}`],
];

export const NAMES_A_LIMIT = /its limit of|nested more than|too deeply|depth|excessive aliasing|expression too large/;
