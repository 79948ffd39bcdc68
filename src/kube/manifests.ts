import { DecodeBudget } from '../gotemplate/yaml/decode-budget.ts';
import { decodeYaml } from '../gotemplate/yaml/decode.ts';
import { YamlError } from '../gotemplate/yaml/error.ts';
import { parseJson } from './json.ts';
import {
  contentStart,
  countLineBreaks,
  type DocumentText,
  lineAt,
  ManifestError,
  splitDocuments,
} from './manifest-stream.ts';
import { isRecord } from './objects.ts';

export { ManifestError };

export type Manifest = Record<string, unknown>;

export interface ManifestDocument {
  object: Manifest;
  /** Counted from 1. The items of a List share its number and line. */
  document: number;
  line: number;
}

/** The objects of a YAML or JSON stream as kubectl reads them, with Lists replaced by their items. */
export function parseManifests(text: string): Manifest[] {
  const budget = new DecodeBudget();
  return [...splitDocuments(text)].flatMap((document) => decodeDocument(text, document, budget));
}

/** `parseManifests`, with where each object stands. */
export function parseDocuments(text: string): ManifestDocument[] {
  const budget = new DecodeBudget();
  let line = 1;
  let counted = 0;
  return [...splitDocuments(text)].flatMap((document) => {
    line += countLineBreaks(text, counted, (counted = contentStart(document)));
    return decodeDocument(text, document, budget).map((object) => ({ object, document: document.number, line }));
  });
}

/** The first document's value, of any type, as Helm reads a values file. An empty text gives null. */
export function parseYaml(text: string): unknown {
  try {
    return decodeYaml(text);
  } catch (error) {
    throw error instanceof YamlError ? new ManifestError(error.problem, 1, error.line) : error;
  }
}

const LIKELY_CAUSES: [RegExp, string][] = [
  [/\0/, 'text with NUL bytes is likely UTF-16: save it as UTF-8'],
  [/^ *\t/m, 'indent with spaces, not tabs'],
  [/^```/m, 'remove the Markdown fence'],
  [/^ *\/\//m, 'a comment starts with #, not //'],
  [/(?:^ *|[:-])\xa0/m, 'a no-break space stands where a space belongs'],
];

/** The parser notices some slips only a line or two after them. */
function withLikelyCause({ problem, line }: YamlError, text: string): string {
  const nearby = text.split('\n', line).slice(-3).join('\n');
  const cause = LIKELY_CAUSES.find(([sign]) => sign.test(nearby))?.[1];
  return cause ? `${problem}; ${cause}` : problem;
}

/** JSON.parse reads a number past float64 as Infinity, which would be sent on as null. */
function decodeJson(text: string): unknown {
  const value = parseJson(text);
  const overflows = (item: unknown): boolean =>
    typeof item === 'object' && item !== null
      ? Object.values(item).some(overflows)
      : item === Infinity || item === -Infinity;
  if (overflows(value)) throw new YamlError('a number is too large for a float64', 1);
  return value;
}

export function decodeValue(stream: string, document: DocumentText, budget: DecodeBudget): unknown {
  try {
    return document.format === 'json' ? decodeJson(document.text) : decodeYaml(asLines(document.text), budget);
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    const line = lineAt(stream, document.start) + error.line - 1;
    throw new ManifestError(withLikelyCause(error, document.text), document.number, line);
  }
}

export function decodeDocument(stream: string, document: DocumentText, budget: DecodeBudget): Manifest[] {
  const value = decodeValue(stream, document, budget);
  if (value === null) return [];
  return objectsIn(value, (problem) => {
    throw new ManifestError(problem, document.number, lineAt(stream, contentStart(document)));
  });
}

/** Kubernetes reads a stream by lines, so the last one always has its break. */
function asLines(text: string): string {
  const lines = text.includes('\r') ? text.replaceAll('\r\n', '\n') : text;
  return lines.endsWith('\n') ? lines : `${lines}\n`;
}

function objectsIn(value: unknown, refuse: (problem: string) => never): Manifest[] {
  if (!isRecord(value)) return refuse('expected a mapping with apiVersion, kind and metadata');
  const { apiVersion, kind, items } = value;
  const isList = kind === 'List' || (typeof kind === 'string' && kind.endsWith('List') && items !== undefined);
  if (!isList) return [value];
  if (items != null && !Array.isArray(items)) return refuse('the items of a List must be a list');
  return (items ?? []).flatMap((item: unknown) => {
    // The API server leaves the kind off the items of a list such as ConfigMapList.
    const inherits = kind !== 'List' && isRecord(item) && !item.kind && !item.apiVersion;
    return objectsIn(inherits ? { ...item, apiVersion, kind: kind.slice(0, -'List'.length) } : item, refuse);
  });
}
