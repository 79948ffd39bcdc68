const MAX_ENTRIES = 256;
const MAX_KEY_LENGTH = 2048;

/** Remembers what a pure function of a string returned. Templates choose the keys, so the memory is bounded. */
export function memoize<Result extends object, Rest extends unknown[]>(
  compute: (key: string, ...rest: Rest) => Result,
  worthKeeping: (result: Result) => boolean = () => true,
): (key: string, ...rest: Rest) => Result {
  const results = new Map<string, Result>();
  return (key, ...rest) => {
    const known = results.get(key);
    if (known !== undefined) return known;
    const result = compute(key, ...rest);
    if (key.length <= MAX_KEY_LENGTH && worthKeeping(result)) {
      if (results.size >= MAX_ENTRIES) results.clear();
      results.set(key, result);
    }
    return result;
  };
}
