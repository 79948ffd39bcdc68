import { describe, expect, it } from 'vitest';
import { compile } from '../../src/gotemplate/index.ts';

const render = (source, data = {}, options = {}) => compile(source, options).render(data);

function failure(source, options) {
  try {
    render(source, { secret: 'hunter2' }, options);
  } catch (error) {
    return error;
  }
  return expect.unreachable();
}

it('refuses a misspelt option or limit', () => {
  expect(() => compile('', { missingkey: 'error' })).toThrow('unknown option "missingkey": use name, functions');
  expect(() => compile('', { limits: { step: 1 } })).toThrow('unknown limit "step": use steps, depth');
});

describe('data', () => {
  it('leaves out a property that is a function', () => {
    expect(render('{{ empty .b }} {{ . }} {{ toJson . }} {{ len . }}', { a() {}, b: { c() {} } })).toBe(
      'true map[b:map[]] {"b":{}} 1',
    );
  });

  it('has the types that Kubernetes gives JSON', () => {
    const data = [1, 1.5, 2n ** 63n - 1n, 1e19, 'a', null, [], {}];
    expect(render('{{ range . }}{{ printf "%T=%v;" . . }}{{ end }}', data)).toBe(
      'int64=1;float64=1.5;int64=9223372036854775807;float64=1e+19;string=a;<nil>=<nil>;' +
        '[]interface {}=[];map[string]interface {}=map[];',
    );
  });

  it('takes a Uint8Array for a string of those bytes', () => {
    const bytes = Uint8Array.of(1, 0xff, 0, 0x41, 2).subarray(1, 4);
    const source = '{{ typeOf .a }} {{ b64enc .a }} {{ quote .a }} {{ eq .a (first .b) }} {{ toJson . }}';
    expect(render(source, { a: bytes, b: [Buffer.from(bytes)] })).toBe(
      'string /wBB "\\xff\\x00A" true {"a":"\\ufffd\\u0000A","b":["\\ufffd\\u0000A"]}',
    );
  });

  it('leaves out a property that is undefined', () => {
    expect(render('{{ . }} {{ len . }} {{ toJson . }}', { a: undefined, b: 1 })).toBe('map[b:1] 1 {"b":1}');
  });

  it('is changed by a template only in that render', () => {
    const data = { a: { b: [{ c: 1 }] } };
    const template = compile('{{ toJson . }} {{ $_ := set (first .a.b) "c" 2 }}{{ toJson . }} {{ toYaml . }}');
    const expected = '{"a":{"b":[{"c":1}]}} {"a":{"b":[{"c":2}]}} a:\n  b:\n  - c: 2';
    expect([template.render(data), template.render(data)]).toEqual([expected, expected]);
  });

  it('is not linked where it holds one object twice', () => {
    const shared = { n: 1 };
    expect(render('{{ $_ := set .a "n" 2 }}{{ .a.n }} {{ .b.n }}', { a: shared, b: shared })).toBe('2 1');
  });

  it('shows a write after any number of other reads', () => {
    const data = Object.fromEntries([...'abcdefghijkl'].map((key) => [key, {}]));
    const source =
      '{{ $a := .a }}{{ range $k, $_ := . }}{{ $_ := index $ $k }}{{ end }}{{ $_ := set $a "n" 1 }}{{ .a }}';
    expect(render(source, data)).toBe('map[n:1]');
  });
});

describe('an error', () => {
  it('has its position, and a form without values', () => {
    expect(failure('\n  {{ fail .secret }}', { name: 'a.tpl' })).toMatchObject({
      phase: 'execute',
      line: 2,
      column: 5,
      functionName: 'fail',
      redacted: 'template: a.tpl:2:5: error calling fail',
    });
  });

  it.each([
    ['{{ toYAMl . }}', 'Did you mean "toYaml"?'],
    ['{{ env "HOME" }}', '"env" is withheld'],
    ['{{ toKebabCase "a" }}', 'is a Sprout function'],
  ])("keeps Go's message for %s, and adds a hint", (source, hint) => {
    const error = failure(source);
    expect(error.message).toMatch(/^template: template:1: function "\w+" not defined$/);
    expect(error.hint).toContain(hint);
  });

  it.each([{ functions: 'helm' }, { missingKey: 'zero' }])('names a bad option: %j', (options) => {
    expect(failure('', options).message).toContain(`${Object.keys(options)[0]} must be`);
  });
});
