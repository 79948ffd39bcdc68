/** A seeded source of choices, so that a failing run can be repeated. */
export function createRandom(seed) {
  let state = seed >>> 0 || 1;
  const below = (bound) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return Math.floor(((state >>> 0) / 2 ** 32) * bound);
  };
  const pick = (choices) => choices[below(choices.length)];
  const chance = (probability) => below(1000) < probability * 1000;
  const several = (most, make) => Array.from({ length: below(most + 1) }, (_, index) => make(index));

  /** Inserts one of `pieces`, or deletes a few characters. */
  function mutate(text, pieces) {
    const characters = [...text];
    const at = below(characters.length + 1);
    if (chance(0.35)) characters.splice(at, 1 + below(2));
    else characters.splice(at, below(2), pick(pieces));
    return characters.join('');
  }

  return { below, pick, chance, several, mutate };
}
