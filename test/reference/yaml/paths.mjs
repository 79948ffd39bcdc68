// Generates JSONPath templates and the data to run them on.

const NAMES = ['a', 'b', 'c', 'x.y'];
const SCALARS = ['a', 'b', '', 'x y', '<é>', 0, 1, 2, -1, 1.5, 1e-7, 1234567.5, 1e21, true, false, null];
const LITERALS = ['"a"', "'b'", '1', '-1', '1.5', '1.0', 'true', '"x y"', '@.b', String.raw`"\n\u00e9\x41"`, "')'"];
const PIECES = [...'.[]{}()?@$*,:\'" \\-1a=<!\né#', '..', '[?(', ')]'];

export function pathGenerator({ below, pick, chance, several, mutate }) {
  function data(depth = 4, isList = false) {
    if (isList) return Array.from({ length: below(4) + Number(chance(0.9)) }, () => data(depth - 1));
    if (depth <= 0) return pick(SCALARS);
    const entry = (name) => [
      name,
      name === 'b' && chance(0.8) ? pick(SCALARS) : data(depth - 1, name === 'a' && chance(0.9)),
    ];
    return Object.fromEntries(NAMES.filter(() => chance(0.85)).map(entry));
  }

  const bound = () => pick(['', '', '0', '1', '2', '-1', '-2', '5']);
  const operator = () => pick(['==', '==', '!=', '<', '>', '<=', '>=', ' == ', '=', '<>']);
  const condition = () =>
    `@${pick(['.b', '.b', '.c.b', '.a[0].b', '.a[*].b', ''])}${chance(0.75) ? operator() + pick(LITERALS) : ''}`;
  const selector = () =>
    pick([
      () => '[*]',
      () => `[${pick([0, 0, 1, -1, 3])}]`,
      () => `[${bound()}:${bound()}${chance(0.3) ? `:${bound()}` : ''}]`,
      () => `[${below(2)},${pick(['', ' '])}${pick(['1', '-1', '0:2'])}]`,
      () => `[?(${condition()})]`,
    ])();
  const step = () =>
    chance(0.5)
      ? `.a${selector()}`
      : pick(['.b', '.c', '.c', '.a', String.raw`.x\.y`, "['c']", "['b','c']", '.*', '..b', '..', selector()]);
  const query = () => pick(['', '', '$', '@']) + step() + several(2, step).join('');

  function part(depth) {
    if (depth > 0 && chance(0.2)) return `{range ${query()}}${several(2, () => part(depth - 1)).join('')}{end}`;
    return chance(0.75) ? `{${query()}}` : pick(['-db', ' ', `{${pick(LITERALS)}}`, '{}', '{@}']);
  }

  function path() {
    const text = part(2) + (chance(0.3) ? part(2) : '');
    return chance(0.25) ? mutate(text, PIECES) : text;
  }

  return { path, data: () => data(3) };
}
