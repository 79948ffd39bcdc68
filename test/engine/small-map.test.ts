import fc from 'fast-check';
import { expect, it } from 'vitest';
import { SmallMap } from '../../src/engine/live/small-map.ts';

it('answers as a Map does, after any sets and deletes', () => {
  const keys = ['', 'a', 'b'];
  const view = (map) => [map.size, [...map.keys()], [...map.values()], keys.map((key) => [map.has(key), map.get(key)])];
  const steps = fc.array(fc.tuple(fc.constantFrom(...keys), fc.option(fc.integer())));
  const agrees = (changes) => {
    const [small, plain] = [new SmallMap(), new Map()];
    for (const [key, value] of changes) {
      if (value === null) expect(small.delete(key)).toBe(plain.delete(key));
      else for (const map of [small, plain]) map.set(key, value);
      expect(view(small)).toEqual(view(plain));
    }
  };
  fc.assert(fc.property(steps, agrees), { seed: 1 });
});
