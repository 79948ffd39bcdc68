// Generates YAML documents and streams, and values to write as YAML.

const WORDS = ['a', 'b', 'c', 'name', 'web-1', 'x y', 'é', '日本', 'a.b/c', 'http://h:80/p#f', 'a:b', '__proto__'];
const TYPED =
  String.raw`y N yes No on OFF true False TRUE tRUE null ~ Null 0 -0 7 -12 +3 010 08 0o17 0x1F -0Xf 0x_1 0b11
  0b-1 1_000 1_ _1 1.5 1. .5 ._5 .5_0 -.5 1e3 1E+3 1e-7 1e21 1e400 1.20 -0.0 123456789.125 .inf -.Inf .NaN 12:30 1:30.5
  9007199254740993 9223372036854775807 9223372036854775808 -9223372036854775809 18446744073709551616 2001-01-02
  2001-2-30 2001-01-02T03:04:05Z 2001-01-02t3:4:5.5+01:00 500m 1,000 << = - -- --flag -x .x ... --- ?x :x a? a,b`.split(
    /\s+/,
  );
const ESCAPES = String.raw`\n \t \" \\ \/ \x41 \u00e9 \U0001F600 \ud83d \0 \e \_ \N \L \' \q \x4`.split(' ');
const TAGS = '!!str !!int !!float !!bool !!null !!binary !!timestamp !!map !!merge ! !x !e!x !<x> !a%20b'.split(' ');
const PIECES = [
  ...' \n\t:-?,[]{}#&*!|>\'"%@`\\.0a\r\x85\u2028\xa0😀\x01',
  ...[': ', '- ', '? ', ' #', '\n ', '\n  ', '\n\n', '\r\n', '\n---\n', '\n...\n', '|2', '>+', '<<: ', '*p', '&p '],
];
const HEADS = ['---\n', '--- # c\n', '# c\n', '\n', '\ufeff', '%YAML 1.1\n---\n', '%TAG !e! tag:yaml.org,2002:\n---\n'];
const SEPARATORS = [
  '---\n',
  '---\n',
  '--- # c\n',
  '---  \n',
  '---\n---\n',
  '...\n---\n',
  '---\r\n',
  '--- a\n',
  '----\n',
];

export function documentGenerator({ below, pick, chance, several, mutate }) {
  /** How often this document leaves the well-trodden path. */
  let oddness = 0;
  const odd = () => chance(oddness);
  const pad = (indent) => ' '.repeat(indent);
  const word = () => pick(chance(0.6) ? WORDS : TYPED);
  const lineEnd = () => (chance(0.9) ? '\n' : pick([' \n', ' # c\n', '\n\n', '\n# c\n', '\n    # c\n']));
  const properties = () => (odd() ? pick([`${pick(TAGS)} `, '&p ', '&q ', '&p ', `&q ${pick(TAGS)} `]) : '');
  const gap = (indent) =>
    odd() ? pick([`\n${pad(indent + 1)}`, `\n\n${pad(indent + 2)}`, '\t']) : pick([' ', '', '  ']);

  function scalar(indent) {
    if (odd()) return pick(['*p', '*q', `${word()}${gap(indent)}${word()}`]);
    const words = (extra) => several(3, () => (chance(0.2) ? pick(extra) : word())).join(gap(indent));
    if (chance(0.7)) return properties() + word();
    return (
      properties() +
      (chance(0.5) ? `"${words(odd() ? [...ESCAPES, '\\\n'] : ESCAPES.slice(0, 4))}"` : `'${words(["''", '"'])}'`)
    );
  }

  const key = (indent) => (odd() ? pick(['<<', scalar(indent), 'k'.repeat(1020 + below(8))]) : pick(WORDS));

  function flow(indent, depth) {
    if (depth <= 0 || chance(0.5)) return scalar(indent);
    const pair = () => `${odd() ? '? ' : ''}${key(indent)}${odd() ? pick(['', ':']) : `: ${flow(indent, depth - 1)}`}`;
    const list = (make) => several(3, make).join(`,${gap(indent)}`) + (odd() ? ',' : '');
    return (
      properties() + (chance(0.5) ? `{${list(pair)}}` : `[${list(() => (odd() ? pair() : flow(indent, depth - 1)))}]`)
    );
  }

  function blockScalar(indent) {
    const header = odd() ? pick(['>', '>-', '>+', '|+', '|2', '>1-', '| # c']) : pick(['|', '|-']);
    const line = () =>
      chance(0.2) ? pad(below(indent + 5)) : pad(indent + pick([2, 2, 2, 4])) + pick([word(), '# t', 'k: v']);
    return `${header}\n${several(4, () => `${line()}\n`).join('')}`;
  }

  /** What follows a `:` or a dash, to the end of its last line. */
  function value(indent, depth, afterDash) {
    if (chance(0.1)) return ` ${blockScalar(indent)}`;
    if (chance(0.05)) return lineEnd();
    if (depth <= 0 || chance(0.5)) return ` ${flow(indent, chance(0.3) ? 2 : 0)}${lineEnd()}`;
    if (afterDash && chance(0.7)) return block(indent + 2, depth - 1).slice(indent + 1);
    if (!afterDash && chance(0.2)) return lineEnd() + block(indent, depth - 1, true);
    return (odd() ? ` ${properties()}` : '') + lineEnd() + block(indent + pick([1, 2, 2, 4]), depth - 1);
  }

  function block(indent, depth, isSequence = chance(0.3)) {
    const lead = () => (isSequence ? '-' : odd() ? `? ${key(indent)}\n${pad(indent)}:` : `${key(indent)}:`);
    return Array.from({ length: 1 + below(3) }, () => pad(indent) + lead() + value(indent, depth, isSequence)).join('');
  }

  function damaged(text) {
    for (let edits = chance(0.5) ? 0 : 1 + below(2); edits > 0; edits--) text = mutate(text, PIECES);
    return chance(0.1) ? text.trimEnd() : text;
  }

  function body(isSequence) {
    oddness = pick([0, 0, 0.03, 0.15]);
    const anchors = oddness && !isSequence && chance(0.7) ? 'p: &p {a: 1, d: 2}\nq: &q [x]\n' : '';
    const merges = anchors && chance(0.3) ? `m:\n  a: 0\n  <<: ${pick(['*p', '[*p, {d: 3, e: 4}]'])}\n  e: 5\n` : '';
    return anchors + merges + (odd() ? `${flow(0, 3)}\n` : block(odd() ? 2 : 0, 3, isSequence));
  }

  const sentence = () =>
    several(pick([2, 4, 40]), () => (chance(0.15) ? pick(PIECES) : word())).join(pick([' ', ' ', '']));
  const NUMBERS = [0, -3, 1234567, 2 ** 53, 1.5, 1e-7, 1234567.5, 1e19, 1e20, 1e21, -1e19];
  const KEYS = ['a1', 'a2', 'a10', 'a01', 'A', '_', 'a-b', 'a_b', 'ab', '10', '9', '100', '101'];

  /** Plain JSON. Keys in one mapping come from one family, since go-yaml's order is not transitive across all keys. */
  function data(depth = 3) {
    if (depth <= 0 || chance(0.3)) return pick([word, word, sentence, () => pick(NUMBERS), () => pick([true, null])])();
    if (chance(0.4)) return several(3, () => data(depth - 1));
    const keys = chance(0.3) ? several(2, pick([sentence, word])) : several(4, () => pick(pick([KEYS, WORDS])));
    return Object.fromEntries(keys.map((name) => [name, data(depth - 1)]));
  }

  function stream() {
    const json = () => JSON.stringify({ k: data(1) }, null, pick([0, 2])) + pick(['', '\n', ' \n']);
    if (chance(0.2)) return damaged(several(3, json).join(chance(0.2) ? '\n---\n' : ''));
    return damaged(several(3, (index) => (index || chance(0.3) ? pick(SEPARATORS) : '') + body(false)).join(''));
  }

  return { document: () => damaged((chance(0.15) ? pick(HEADS) : '') + body(chance(0.2))), stream, data };
}
