import { isDeepStrictEqual } from 'node:util';
import { diffLines, structuredPatch } from 'diff';
import { formatYaml } from '../kube/format-manifests.ts';
import { isRecord } from '../kube/objects.ts';
import type { Paint } from './terminal.ts';

type Pair = [before: unknown, after: unknown];

/** Past this many changed lines, finding the shortest diff takes longer than it is worth. */
const MOST_EDITS = 2000;
const CONTEXT_LINES = 3;

/** Both values without the keys in which they agree. */
export function differingParts(before: unknown, after: unknown): Pair {
  if (!isRecord(before) || !isRecord(after)) return [before, after];
  const keys = [...new Set([...Object.keys(before), ...Object.keys(after)])];
  const own = (mapping: Record<string, unknown>, key: string) =>
    Object.hasOwn(mapping, key) ? mapping[key] : undefined;
  const pairs = keys
    .filter((key) => !isDeepStrictEqual(own(before, key), own(after, key)))
    .map((key) => [key, differingParts(own(before, key), own(after, key))] as const);
  const side = (index: 0 | 1) =>
    Object.fromEntries(pairs.flatMap(([key, pair]) => (pair[index] === undefined ? [] : [[key, pair[index]]])));
  return [side(0), side(1)];
}

/** The value with each scalar hidden, in a way that still shows whether it differs from its counterpart. */
export function hidden(value: unknown, counterpart: unknown, side: 'before' | 'after'): unknown {
  const beneath = (step: string | number) => (counterpart as Record<string, unknown> | null | undefined)?.[step];
  if (Array.isArray(value)) return value.map((item, index) => hidden(item, beneath(index), side));
  if (!isRecord(value)) return counterpart === undefined || value === counterpart ? '(hidden)' : `(hidden, ${side})`;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, hidden(item, beneath(key), side)]));
}

/** Every line of both as YAML, marked with `-`, `+` or a space. */
export function diffValues(before: unknown, after: unknown): string {
  const [was, is] = [before, after].map((value) =>
    formatYaml(value).replace(/(^| )\{\}\n/gm, (empty, space) => (space ? empty : '')),
  );
  const parts = diffLines(was!, is!, { maxEditLength: MOST_EDITS }) ?? [
    { value: was!, removed: true, added: false },
    { value: is!, removed: false, added: true },
  ];
  return parts
    .map(({ value, added, removed }) => value.replace(/^(?=[^])/gm, added ? '+ ' : removed ? '- ' : '  '))
    .join('');
}

/** Only the lines near a change. */
export function diffTexts(before: string, after: string): string {
  const patch = structuredPatch('', '', before, after, '', '', { context: CONTEXT_LINES, maxEditLength: MOST_EDITS });
  if (!patch) return `(more than ${MOST_EDITS} lines differ)\n`;
  return patch.hunks.map(({ oldStart, lines }) => `@@ line ${oldStart}\n${lines.join('\n')}\n`).join('');
}

export function paintDiff(text: string, paint: Paint): string {
  return text.replace(/^[-+].*/gm, (line) => paint(line.startsWith('+') ? 'green' : 'red', line));
}
