import { existsSync, lstatSync, mkdirSync, rmSync, watch, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { entriesOf, isChart, isFolder, TEST_FILE } from './inputs.ts';
import { formatJunit, type FileResult } from './junit.ts';
import { placeOfField } from './locate.ts';
import { print } from './print.ts';
import { formatProblems, InputError } from './problem.ts';
import { CANNOT_RUN } from './program.ts';
import { CLEAR_SCREEN, indent, note, painterFor, printable } from './terminal.ts';
import { runCase, snapshotFile, snapshotFolder, type CaseOptions } from './test-case.ts';
import { readCases, type Case } from './test-file.ts';

export interface TestFlags {
  filename?: string[];
  name?: string;
  update?: boolean;
  watch?: boolean;
  junit?: string;
}

/** An editor saves in several steps. */
const QUIET_MS = 100;

export async function test(given: string[], flags: TestFlags): Promise<number> {
  const named = [...(flags.filename ?? []), ...given];
  const paths = named.length > 0 ? named : ['.'];
  const used = new Set(paths);
  let status = await runAll(paths, flags, used);
  while (flags.watch) {
    const changed = nextChange(used, flags);
    note('watching for changes; press Ctrl-C to stop');
    await changed;
    if (process.stdout.isTTY) await print(CLEAR_SCREEN);
    status = await runAll(paths, flags, used).catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      process.stderr.write(formatProblems(error.problems, painterFor(process.stderr)));
      return CANNOT_RUN;
    });
  }
  return status;
}

/** Folders are watched, as an editor may replace a file and not write to it. */
async function nextChange(paths: Set<string>, { junit }: TestFlags): Promise<void> {
  const folders = new Set(
    [...paths].flatMap((path) => (isFolder(path) ? foldersIn(path) : dirname(path))).filter(isFolder),
  );
  const stop = new AbortController();
  await new Promise<void>((changed) => {
    for (const folder of folders) {
      watch(folder, { signal: stop.signal }, (_event, name) => {
        if (!name?.startsWith('.') && resolve(folder, name ?? '') !== (junit && resolve(junit))) changed();
      }).on('error', () => changed());
    }
  });
  stop.abort();
  await sleep(QUIET_MS);
}

function foldersIn(folder: string): string[] {
  return [folder, ...entriesOf(folder).flatMap((entry) => (lstatSync(entry).isDirectory() ? foldersIn(entry) : []))];
}

function testFilesIn(path: string): string[] {
  if (!existsSync(path)) throw new InputError([{ message: `${path} does not exist` }]);
  if (!isFolder(path)) return [path];
  const folders = foldersIn(path);
  const helmTemplates = folders.filter(isChart).map((chart) => join(chart, 'templates'));
  const isHelms = (folder: string) => helmTemplates.some((templates) => folder.startsWith(templates));
  return folders.flatMap((folder) =>
    isHelms(folder) ? [] : entriesOf(folder).filter((entry) => TEST_FILE.test(entry)),
  );
}

async function runAll(paths: string[], flags: TestFlags, used: Set<string>): Promise<number> {
  const paint = painterFor(process.stdout);
  const options: CaseOptions = { update: flags.update, cache: new Map() };
  const results: FileResult[] = [];
  for (const file of new Set(paths.flatMap(testFilesIn))) {
    const result = await runFile(file, flags, options, used);
    if (result.cases.length === 0) continue;
    results.push(result);
    await print(`${paint('bold', file)}\n`);
    for (const { name, problems } of result.cases) {
      await print(`  ${problems.length > 0 ? paint('red', 'FAIL') : paint('green', 'ok  ')} ${printable(name)}\n`);
      if (problems.length > 0) await print(`${indent(formatProblems(problems, paint), 7)}\n`);
    }
  }
  const cases = results.flatMap((result) => result.cases);
  if (cases.length === 0) {
    const message = flags.name
      ? `no case has "${flags.name}" in its name`
      : `found no *.test.yaml file in ${paths.join(', ')}`;
    throw new InputError([{ message }]);
  }
  const failed = cases.filter(({ problems }) => problems.length > 0).length;
  await print(`\n${cases.length - failed} passed, ${failed} failed\n`);
  if (flags.junit) {
    mkdirSync(dirname(flags.junit), { recursive: true });
    writeFileSync(flags.junit, formatJunit(results));
  }
  return results.some(({ broken }) => broken) ? CANNOT_RUN : Number(failed > 0);
}

async function runFile(file: string, flags: TestFlags, options: CaseOptions, used: Set<string>): Promise<FileResult> {
  let cases: Case[];
  try {
    cases = readCases(file);
    checkSnapshots(file, cases, flags);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { file, broken: true, cases: [{ name: 'the file is valid', seconds: 0, problems: error.problems }] };
  }
  const result: FileResult = { file, cases: [] };
  for (const testCase of cases.filter(({ name }) => name.includes(flags.name ?? ''))) {
    const { name, files = [], values = [], settings = [] } = testCase;
    for (const path of [files, values, settings].flat()) used.add(path);
    const started = performance.now();
    const problems = await runCase(testCase, options);
    result.cases.push({ name, problems, seconds: (performance.now() - started) / 1000 });
  }
  return result;
}

/** No two cases may share a snapshot, and an update removes those that no case has. */
function checkSnapshots(file: string, cases: Case[], { update }: TestFlags): void {
  const taken = new Set<string>();
  for (const testCase of cases.filter(({ snapshot }) => snapshot)) {
    const snapshot = snapshotFile(testCase);
    const message = `another case has the snapshot ${snapshot}; start this name differently`;
    if (taken.has(snapshot)) throw new InputError([{ message, place: placeOfField(testCase.input, ['name']) }]);
    taken.add(snapshot);
  }
  const folder = snapshotFolder(file);
  for (const stored of isFolder(folder) ? entriesOf(folder) : []) {
    if (taken.has(stored) || !stored.endsWith('.yaml')) continue;
    if (update) rmSync(stored);
    note(update ? `removed ${stored}, which no case has` : `no case has ${stored}; --update removes it`);
  }
}
