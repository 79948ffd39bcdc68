import { execFile } from 'node:child_process';
import { basename, resolve } from 'node:path';
import { promisify } from 'node:util';
import { InputError } from './problem.ts';

export interface ChartOptions {
  chartNamespace?: string;
  values?: string[];
  set?: string[];
}

const LONGEST_RELEASE_NAME = 53;

/** What `helm install` would create from a chart on disk, as a release named after it. */
export async function templateChart(path: string, options: ChartOptions): Promise<string> {
  const { chartNamespace, values = [], set = [] } = options;
  const words = basename(resolve(path))
    .replace(/(-v?\d.*)?\.tgz$/, '')
    .toLowerCase()
    .slice(0, LONGEST_RELEASE_NAME);
  const args = [
    ...['template', '--include-crds', '--skip-tests'],
    ...(chartNamespace ? [`--namespace=${chartNamespace}`] : []),
    ...values.map((file) => `--values=${file}`),
    ...set.map((setting) => `--set=${setting}`),
    ...['--', words.match(/[a-z0-9]+/g)?.join('-') ?? 'release', resolve(path)],
  ];
  try {
    return (await promisify(execFile)('helm', args, { maxBuffer: Infinity })).stdout;
  } catch (error) {
    const { code, stderr, message } = error as NodeJS.ErrnoException & { stderr?: string };
    const cause = code === 'ENOENT' ? 'helm is not on PATH; install Helm' : stderr?.trim() || message;
    throw new InputError([{ message: `cannot render the chart ${path}: ${cause}` }]);
  }
}
