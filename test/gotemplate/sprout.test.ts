import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sprigFunctions } from '../../src/gotemplate/functions/sprig.ts';
import { sproutFunctions } from '../../src/gotemplate/functions/sprout.ts';

const folder = new URL('vectors/', import.meta.url);

test("every function that is Sprout's own has a vector", () => {
  const vectors = readdirSync(folder).flatMap((name) => readFileSync(new URL(name, folder), 'utf8').trim().split('\n'));
  const called = new Set(
    vectors
      .map((line) => JSON.parse(line))
      .filter(({ functions }) => functions === 'sprout')
      .flatMap(({ template }) => template.match(/\w+/g)),
  );
  const sprout = sproutFunctions();
  const own = Object.keys(sprout).filter((name) => sprout[name] !== sprigFunctions[name]);
  expect(own.length).toBeGreaterThan(150);
  expect(own.filter((name) => !called.has(name))).toEqual([]);
});
