import { describe, expect, it } from 'vitest';
import { compile } from '../../src/gotemplate/index.ts';

describe('a write made while ranging over a long list is seen afterwards', () => {
  const data = { items: Array.from({ length: 300 }, () => ({ labels: { tier: 'web' } })) };
  const seen = '{{ range .items }}{{ .labels.tier }}{{ end }}';

  it.each([
    ['sprig', '{{ $_ := set .labels "tier" "db" }}'],
    ['sprig', '{{ $own := dict }}{{ $own = .labels }}{{ $_ := set $own "tier" "db" }}'],
    [
      'sprig',
      '{{ $in := . }}{{ $own := dict }}{{ range 2 }}{{ $_ := set $own "tier" "db" }}{{ $own = $in.labels }}{{ end }}',
    ],
    ['sprig', '{{ range $own := dict "a" .labels }}{{ $_ := set $own "tier" "db" }}{{ end }}'],
    ['sprig', '{{ $own := dict "a" .labels }}{{ $_ := set $own.a "tier" "db" }}'],
    ['sprig', '{{ $own := dict "a" .labels }}{{ $_ := mergeOverwrite $own (dict "a" (dict "tier" "db")) }}'],
    ['sprig', '{{ tpl `{{ $_ := set .labels "tier" "db" }}` . }}'],
    ['sprig', '{{ block "write" . }}{{ $_ := set .labels "tier" "db" }}{{ end }}'],
    ['sprout', '{{ $own := dict }}{{ $_ := .labels | set "tier" "db" }}'],
    ['sprout', '{{ $_ := mustMergeOverwrite .labels (dict "tier" "db") }}'],
  ])('%s: %s', (functions, write) => {
    const template = compile(`{{ range .items }}${write}{{ end }}${seen}`, { functions });
    expect(template.render(data)).toBe('db'.repeat(300));
  });
});

it('ranges over a map of the data as it is after a write', () => {
  const keys = '{{ range $key, $_ := .labels }}{{ $key }}{{ end }};';
  expect(compile(`${keys}{{ $_ := set .labels "a" 1 }}${keys}`).render({ labels: { b: 1 } })).toBe('b;ab;');
});

it('prints texts of every length whole, however the output is buffered', () => {
  const texts = Array.from({ length: 320 }, (_, index) => 'a"\nb'.repeat(600).slice(0, index * 7));
  const template = compile(
    '{{ define "json" }}{{ toJson . }}{{ end }}' +
      '{{ range . }}<{{ . }}|{{ quote . }}|{{ . | nindent 5 }}|{{ include "json" . }}>{{ end }}{{ toPrettyJson . }}',
  );
  const printed = texts.map((text) => {
    const quoted = JSON.stringify(text);
    return `<${text}|${quoted}|${`\n${text}`.replaceAll('\n', '\n     ')}|${quoted}>`;
  });
  expect(template.render(texts)).toBe(printed.join('') + JSON.stringify(texts, null, 2));
});
