const LONG_NUMBER = /[:,[]\s*-?\d{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const LONG_INTEGER = /^-?\d{16,19}$/;

/** Like JSON.parse, but an int64 that a number cannot hold becomes a bigint. */
export function parseJson(text: string): unknown {
  if (!LONG_NUMBER.test(text)) return JSON.parse(text);
  const marker = crypto.randomUUID();
  const marked = text.replace(STRING_OR_NUMBER, (token) => (needsBigint(token) ? `"${marker}${token}"` : token));
  return JSON.parse(marked, (_key, value: unknown) =>
    typeof value === 'string' && value.startsWith(marker) ? BigInt(value.slice(marker.length)) : value,
  );
}

function needsBigint(token: string): boolean {
  if (!LONG_INTEGER.test(token) || Number.isSafeInteger(Number(token))) return false;
  return BigInt.asIntN(64, BigInt(token)) === BigInt(token);
}

/** The API server reads an apply as YAML, which refuses these characters or folds them as line breaks. */
const UNSAFE_IN_YAML = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** Like JSON.stringify, but it writes bigints, and the result means the same when read as YAML. */
export function stringifyJson(value: unknown, indent?: number): string {
  let text: string;
  try {
    text = JSON.stringify(value, null, indent);
  } catch {
    const marker = crypto.randomUUID();
    text = JSON.stringify(
      value,
      (_key, item: unknown) => (typeof item === 'bigint' ? `${marker}${item}` : item),
      indent,
    );
    text = text.replace(new RegExp(`"${marker}(-?\\d+)"`, 'g'), '$1');
  }
  return text.replace(UNSAFE_IN_YAML, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** For plain JSON, where it is several times quicker than isDeepStrictEqual. */
export function isSameJson(first: unknown, second: unknown): boolean {
  if (first === second) return true;
  if (typeof first !== 'object' || typeof second !== 'object' || !first || !second) return false;
  if (Array.isArray(first)) {
    return (
      Array.isArray(second) && first.length === second.length && first.every((item, at) => isSameJson(item, second[at]))
    );
  }
  const one = first as Record<string, unknown>;
  const other = second as Record<string, unknown>;
  let unmatched = Object.keys(other).length;
  for (const key in one) {
    if (!isSameJson(one[key], other[key]) || (one[key] === undefined && !(key in other))) return false;
    unmatched--;
  }
  return unmatched === 0 && !Array.isArray(other);
}
