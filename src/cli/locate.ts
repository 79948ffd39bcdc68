// Finds where in the user's files a field, or a line of a template, stands.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Path } from '../engine/offline/conform.ts';
import { DecodeBudget } from '../gotemplate/yaml/decode-budget.ts';
import { YamlError } from '../gotemplate/yaml/error.ts';
import { parseTree, type YamlNode } from '../gotemplate/yaml/parse.ts';
import type { KubeObject } from '../kube/objects.ts';
import type { Place } from './problem.ts';

export interface Source {
  file: string;
  text: string;
  /** The chart that the text is Helm's output for. */
  chart?: string;
  lines?: string[];
}

export interface Input<T = KubeObject> {
  object: T;
  source: Source;
  /** Where its document starts. */
  line: number;
  /** Which of the document's objects it is, if that is a List. */
  item: number;
  /** Where it is within the document, if it is neither that nor an item of it. */
  path?: Path;
}

const splitLines = (text: string) => text.split(/\r?\n/);
const linesOf = (source: Source) => (source.lines ??= splitLines(source.text));

export function placeAtLine(source: Source, line: number, offset?: number): Place {
  const lines = linesOf(source);
  const text = lines[line - 1] ?? '';
  const excerpt = { text, offset: offset ?? Math.max(text.search(/\S/), 0) };
  const origin = source.chart && lines.slice(0, line).findLast((comment) => comment.startsWith('# Source: '));
  if (!origin) return { file: source.file, line, column: excerpt.offset + 1, excerpt };
  // Helm's output has other line numbers than the template that made it, unless the line stands there as it is.
  const file = join(source.chart!, origin.slice(origin.indexOf('/')));
  const originals =
    statSync(source.chart!).isDirectory() && statSync(file, { throwIfNoEntry: false }) ? readLines(file) : [];
  const found = originals.indexOf(text);
  if (found < 0 || found !== originals.lastIndexOf(text)) return { file, excerpt: { ...excerpt, label: 'output' } };
  return { file, line: found + 1, column: excerpt.offset + 1, excerpt };
}

const readLines = (file: string) => splitLines(readFileSync(file, 'utf8'));

/** The key and value at the path, or at as much of it as exists. */
function nodesAt(input: Input<unknown>, path: Path): { text: string; key: YamlNode; value: YamlNode } | undefined {
  const lines = linesOf(input.source).slice(input.line - 1);
  const end = lines.findIndex((line) => line.startsWith('---'));
  const text = `${lines.slice(0, end < 0 ? undefined : end).join('\n')}\n`;
  let root;
  try {
    root = parseTree(text, new DecodeBudget());
  } catch (error) {
    // Not all JSON is YAML.
    if (error instanceof YamlError) return undefined;
    throw error;
  }
  const kind = childOf(root, 'kind')?.value;
  const isList = kind?.kind === 'scalar' && kind.text.endsWith('List');
  let found = { key: root, value: root };
  for (const step of [...(input.path ?? (isList ? ['items', input.item] : [])), ...path]) {
    const child = childOf(found.value, step);
    if (!child) break;
    found = child;
  }
  return { text, ...found };
}

function childOf(node: YamlNode, step: string | number): { key: YamlNode; value: YamlNode } | undefined {
  if (node.kind === 'alias') return childOf(node.target, step);
  if (node.kind === 'scalar') return undefined;
  const { kind, children } = node;
  const index =
    kind === 'sequence'
      ? Number(step)
      : children.findLastIndex((child, at) => at % 2 === 0 && child.kind === 'scalar' && child.text === step);
  const key = children[index];
  return key && { key, value: kind === 'sequence' ? key : children[index + 1]! };
}

export function placeOfField(input: Input<unknown>, path: Path): Place {
  const found = nodesAt(input, path);
  if (!found) return placeAtLine(input.source, input.line);
  const { start, line } = found.key;
  return placeAtLine(input.source, input.line + line - 1, start - found.text.slice(0, start).lastIndexOf('\n') - 1);
}

/** A line of the template that is at `path`, and an offset in that line. */
export function placeInTemplate(input: Input, path: Path, template: string, line: number, offset: number): Place {
  const templateLines = splitLines(template.trimEnd());
  line = Math.min(line, templateLines.length);
  const text = templateLines[line - 1] ?? '';
  const within = (fileLine: string) =>
    Math.max(fileLine.indexOf(text.trim()), 0) + offset - Math.max(text.search(/\S/), 0);

  const { source } = input;
  for (const file of source.chart ? filesOf(source.chart) : []) {
    const lines = readLines(file);
    const start = findBlock(lines, templateLines);
    if (start === undefined) continue;
    return placeAtLine({ file, text: '', lines }, start + line, within(lines[start + line - 1] ?? ''));
  }
  const { value, text: document } = nodesAt(input, path) ?? {};
  const block = value?.kind === 'alias' ? value.target : value;
  if (block?.kind === 'scalar' && document![block.start] === '|') {
    const fileLine = input.line + block.line - 1 + line;
    return placeAtLine(source, fileLine, within(linesOf(source)[fileLine - 1] ?? ''));
  }
  return { ...placeOfField(input, path), excerpt: { text, offset, label: `template line ${line}` } };
}

function filesOf(chart: string): string[] {
  if (!statSync(chart).isDirectory()) return [];
  const entries = readdirSync(chart, { recursive: true, withFileTypes: true });
  return entries.flatMap((entry) => (entry.isFile() ? join(entry.parentPath, entry.name) : []));
}

/** Where the lines stand in a file, however they are indented. */
function findBlock(lines: string[], block: string[]): number | undefined {
  const start = lines.findIndex((_, at) => block.every((line, index) => lines[at + index]?.trim() === line.trim()));
  return start < 0 ? undefined : start;
}
