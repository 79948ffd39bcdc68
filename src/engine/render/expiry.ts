/** For the renderer's caches: what deleted or edited owners left behind, Secrets' values too, must not linger. */
export const UNUSED_FOR_MS = 120_000;
export const WHILE_IN_USE = { ttl: UNUSED_FOR_MS, updateAgeOnGet: true };
/** A large render is slow to decode again, so it outlasts a quiet spell. */
export const WHILE_IN_RARE_USE = { ...WHILE_IN_USE, ttl: 30 * UNUSED_FOR_MS };
