// Go lets several groups share a name, and re2js does not.

/** A named group, or something inside which a parenthesis is only a character. */
const PIECE = /\\Q[^]*?(?:\\E|$)|\\[^]|\[\^?\]?(?:\[:\^?[a-z]+:\]|\\[^]|[^\]\\])*|\(\?P?<(\w+)>/g;

/** If a name repeats, each named group is renamed to its index in `names`. */
export function distinguishGroups(pattern: string): { text: string; names?: string[] } {
  const names: string[] = [];
  const text = pattern.replace(PIECE, (piece, name?: string) => (name ? `(?P<${names.push(name) - 1}>` : piece));
  return new Set(names).size < names.length ? { text, names } : { text: pattern };
}
