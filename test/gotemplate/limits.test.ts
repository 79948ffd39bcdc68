import { describe, expect, it } from 'vitest';
import { parentData, readTemplate } from '../../bench/templates/workloads.mjs';
import { compile, DEFAULT_LIMITS, TemplateError } from '../../src/gotemplate/index.ts';
import { HOSTILE, NAMES_A_LIMIT } from './hostile-templates.mjs';

/** A busy machine must not decide these tests, so the clock is off. */
const render = (source, limits, data = {}) =>
  compile(source, { limits: { milliseconds: Infinity, ...limits } }).render(data);

describe('a hostile template ends in an error that names a limit', () => {
  // `npm run bench:hostile` runs them under the default limits, which takes a minute.
  const limits = { steps: DEFAULT_LIMITS.steps / 20, memoryBytes: DEFAULT_LIMITS.memoryBytes / 4 };

  it.for(HOSTILE)('%s', ([, source, data]) => {
    expect(() => render(source, limits, data)).toThrow(
      expect.objectContaining({ name: 'TemplateError', message: expect.stringMatching(NAMES_A_LIMIT) }),
    );
  });
});

describe('each limit is a setting', () => {
  it.each([
    ['steps', 1000, '{{ range 5000 }}{{ end }}', 'limit of 1000 steps'],
    ['depth', 5, '{{ $l := 1 }}{{ range 9 }}{{ $l = list $l }}{{ end }}{{ $l }}', 'more than 5 levels'],
    ['memoryBytes', 100_000, '{{ repeat 200000 "a" | len }}', 'limit of 100000 bytes of memory'],
    ['memoryBytes', 100_000, '{{ 1 }}'.repeat(100), 'limit of 390 tokens'],
    ['outputBytes', 10, '{{ repeat 11 "a" }}', 'limit of 10 bytes'],
    ['milliseconds', 1, '{{ range 10000000 }}{{ end }}', 'limit of 1 ms'],
  ])('%s: %d', (name, value, source, message) => {
    expect(() => render(source)).not.toThrow();
    expect(() => render(source, { [name]: value })).toThrow(message);
  });

  it.each([0, -1, NaN, 'many'])('and cannot be %s', (steps) => {
    expect(() => render('', { steps })).toThrow('the limit steps must be a positive number');
  });

  it('that functions which swallow errors cannot hide', () => {
    const cycle = '{{ $d := dict }}{{ $_ := set $d "a" $d }}';
    for (const call of ['toJson $d', 'toYaml $d']) expect(() => render(`${cycle}{{ ${call} }}`)).toThrow(TemplateError);
  });
});

describe('the default limits', () => {
  const data = parentData(10_000);

  it('hold a parent over 10,000 tenants with half of each to spare', () => {
    const { steps, memoryBytes, outputBytes } = DEFAULT_LIMITS;
    const half = { steps: steps / 2, memoryBytes: memoryBytes / 2, outputBytes: outputBytes / 2 };
    expect(render(readTemplate('parent'), half, data).match(/^kind: TemplateInstance$/gm)).toHaveLength(10_000);
  });

  it('count what a template holds, not what it has dropped', () => {
    const source = '{{ range .parameters.tenants }}{{ $_ := repeat 20000 "a" }}{{ deepCopy . | len }}{{ end }}';
    expect(render(source, {}, data)).toBe('2'.repeat(10_000));
  });
});

describe.each(['__proto__', 'constructor', 'toString', 'hasOwnProperty'])('the key %s', (key) => {
  it('is absent until it is set', () => {
    const source = `{{ .${key} }} {{ index . "${key}" }} {{ hasKey . "${key}" }} {{ (fromJson "{}").${key} }}`;
    expect(render(source)).toBe('<no value> <no value> false <no value>');
    expect(() => render(`{{ ${key}x }}{{ template "${key}" }}`)).toThrow('not defined');
  });

  it('is an ordinary key, and reaches no prototype', () => {
    const data = JSON.parse(`{"given":{"${key}":{"a":1}}}`);
    const source = `{{ $_ := set .given.${key} "polluted" true }}{{ merge dict .given | toYaml | fromYaml | toJson }}`;
    expect(render(source, {}, data)).toBe(`{"${key}":{"a":1,"polluted":true}}`);
    expect(JSON.stringify(data)).not.toContain('polluted');
    expect({}.polluted ?? Object.polluted).toBeUndefined();
  });
});
