import { randomUUID } from 'node:crypto';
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

/** Both as YAML, each line marked with `-`, `+` or a space, and with long unchanged runs cut. */
export function diffValues(before: unknown, after: unknown): string {
  const [was, is] = [sideAsYaml(before, after), sideAsYaml(after, before)];
  const parts = diffLines(was, is, { maxEditLength: MOST_EDITS }) ?? [
    { value: was, removed: true, added: false },
    { value: is, removed: false, added: true },
  ];
  const marked = parts.flatMap(({ value, added, removed }) => {
    const lines = value.split('\n').slice(0, -1);
    const isLong = !added && !removed && lines.length > 3 * CONTEXT_LINES;
    const shown = isLong ? [...lines.slice(0, CONTEXT_LINES), '…', ...lines.slice(-CONTEXT_LINES)] : lines;
    return shown.map((line) => `${added ? '+' : removed ? '-' : ' '} ${line}\n`);
  });
  return marked.join('');
}

/** A mapping whose differing keys are all on the other side is not empty, so it must not read as `{}`. */
function sideAsYaml(value: unknown, other: unknown): string {
  const blank = `blank-${randomUUID()}`;
  const mark = (own: unknown, counterpart: unknown): unknown => {
    if (!isRecord(own) || !isRecord(counterpart)) return own;
    const entries = Object.entries(own).map(([key, item]) => [key, mark(item, counterpart[key])]);
    return entries.length > 0 ? Object.fromEntries(entries) : blank;
  };
  return formatYaml(mark(value, other)).replaceAll(` ${blank}`, '').replace(`${blank}\n`, '');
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
