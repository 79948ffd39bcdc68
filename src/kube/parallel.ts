/** A list that is longer than the limit has this many groups under way. */
const GROUPS = 4;

/**
 * Calls `act` on every item, at most `limit` at a time. `act` handles its own errors.
 * A long list is started in groups, so that their requests share packets and wake-ups.
 */
export async function inParallel<T>(items: readonly T[], limit: number, act: (item: T) => Promise<void>) {
  const size = items.length > limit ? Math.max(Math.floor(limit / GROUPS), 1) : items.length;
  let next = 0;
  const drain = async () => {
    while (next < items.length) await Promise.all(items.slice(next, (next += size)).map((item) => act(item)));
  };
  await (size === items.length ? drain() : Promise.all(Array.from({ length: Math.floor(limit / size) }, drain)));
}
