// Reads objects from files, folders, standard input and charts.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ManifestError, parseDocuments, type Manifest } from '../kube/manifests.ts';
import { isRecord, type KubeObject } from '../kube/objects.ts';
import type { ChartOptions } from './chart.ts';
import { placeAtLine, placeOfField, type Input, type Source } from './locate.ts';
import { InputError, type Problem } from './problem.ts';
import { note } from './terminal.ts';

export interface InputOptions extends ChartOptions {
  recursive?: boolean;
  /** Told of each file that a folder holds and that is passed over. */
  onSkip?: (message: string) => void;
}

const MANIFEST_FILE = /\.(ya?ml|json)$/i;
export const TEST_FILE = /\.test\.ya?ml$/i;
export const SNAPSHOT_FOLDER = '__snapshots__';
const REASONS: Record<string, string> = {
  ENOENT: 'does not exist',
  EACCES: 'may not be read',
  ERR_ENCODING_INVALID_ENCODED_DATA:
    "is not UTF-8 text; save it as UTF-8. Windows PowerShell's > writes UTF-16: use Out-File -Encoding utf8",
};

export const isChart = (path: string): boolean => path.endsWith('.tgz') || existsSync(join(path, 'Chart.yaml'));
export const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

export async function readInputs(paths: readonly string[], options: InputOptions = {}): Promise<Input[]> {
  const inputs: Input[][] = [];
  for (const path of paths) inputs.push(await readPath(path, options));
  return inputs.flat();
}

async function readPath(path: string, options: InputOptions): Promise<Input[]> {
  if (path === '-') {
    const text = decode('standard input', Buffer.concat((await process.stdin.toArray()) as Buffer[]));
    return checked(parseSource({ file: '<stdin>', text }));
  }
  if (isChart(path)) {
    const { templateChart } = await import('./chart.ts');
    return checked(parseSource({ file: path, chart: path, text: await templateChart(path, options) }));
  }
  if (!isFolder(path)) return checked(parseSource(readSource(path)));
  const inputs: Input[][] = [];
  for (const entry of entriesOf(path)) {
    if (isFolder(entry)) {
      if (options.recursive) inputs.push(await readPath(entry, options));
    } else if (MANIFEST_FILE.test(entry) && !TEST_FILE.test(entry)) {
      const found = parseSource(readSource(entry));
      const holdsObjects = found.length === 0 || found.some(({ object }) => object.apiVersion ?? object.kind);
      if (holdsObjects) inputs.push(checked(found));
      else (options.onSkip ?? note)(`skipped ${entry}, which holds no Kubernetes object`);
    }
  }
  return inputs.flat();
}

export function entriesOf(folder: string): string[] {
  const isOwn = (name: string) => !name.startsWith('.') && name !== 'node_modules' && name !== SNAPSHOT_FOLDER;
  return readdirSync(folder)
    .filter(isOwn)
    .sort()
    .map((name) => join(folder, name));
}

export function readSource(file: string): Source {
  return {
    file,
    text: decode(
      file,
      explained(file, () => readFileSync(file)),
    ),
  };
}

function decode(name: string, bytes: Buffer): string {
  return explained(name, () => new TextDecoder('utf-8', { fatal: true }).decode(bytes));
}

function explained<T>(name: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    throw new InputError([{ message: `${name} ${REASONS[code] ?? `cannot be read: ${message}`}` }]);
  }
}

/** Its mappings, whether or not they are Kubernetes objects. */
export function parseSource(source: Source): Input<Manifest>[] {
  try {
    let item = 0;
    return parseDocuments(source.text).map(({ object, document, line }, index, all) => {
      item = all[index - 1]?.document === document ? item + 1 : 0;
      return { object, source, line, item };
    });
  } catch (error) {
    if (!(error instanceof ManifestError)) throw error;
    const place = placeAtLine(source, error.line);
    const hasAdvice = error.problem.includes('; ');
    const isTemplate = /(^|[:-])\s*\{\{/.test(place.excerpt?.text ?? '');
    const advice = isTemplate
      ? "If this is part of a Helm chart, give the chart's folder. A Go template goes in a block under `gotemplate: |`"
      : 'Check the indentation and quotes on this line and the one before it';
    throw new InputError([
      { message: `invalid YAML: ${error.problem}`, place, advice: hasAdvice ? undefined : advice },
    ]);
  }
}

/** Throws unless each has an apiVersion, a kind and a name. */
export function checked(inputs: Input<Manifest>[]): Input[] {
  const problems = inputs.flatMap((input): Problem[] => {
    const { apiVersion, kind, metadata } = input.object;
    const fields = { apiVersion, kind, 'metadata.name': isRecord(metadata) ? metadata.name : undefined };
    const [field, value] = Object.entries(fields).find(([, value]) => typeof value !== 'string' || !value) ?? [];
    if (!field) return [];
    const message = (value ?? '') === '' ? `this object has no ${field}` : `${field} must be a string; quote it`;
    return [{ message, place: placeOfField(input, field.split('.')) }];
  });
  if (problems.length > 0) throw new InputError(problems);
  return inputs as Input<KubeObject>[];
}
