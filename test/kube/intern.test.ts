import fc from 'fast-check';
import { expect, it } from 'vitest';
import { intern, internAll } from '../../src/kube/intern.ts';

it.each(['', '4294967294', '00000000007', '12345678901', 'é\ud800'.repeat(9), 'x'.repeat(20_000), undefined])(
  'keeps text %#',
  (text) => {
    expect(intern(text)).toBe(text);
  },
);

it('leaves any JSON equal to what it was', () => {
  const keeps = (json) => void expect(JSON.stringify(internAll(JSON.parse(`[${json}]`)))).toBe(`[${json}]`);
  fc.assert(fc.property(fc.json(), keeps), { seed: 1 });
  keeps('{"__proto__":{"__proto__":"text"}}');
});

it('takes JSON deeper than the stack', () => {
  const deep = JSON.parse(`${'['.repeat(100_000)}${']'.repeat(100_000)}`);
  expect(internAll(deep)).toBe(deep);
});
