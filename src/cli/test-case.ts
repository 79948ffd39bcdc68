// Runs one case and says what is wrong with the result.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { messageOf } from '../engine/failure.ts';
import { formatPath, type Path } from '../engine/offline/conform.ts';
import type { Settled } from '../engine/offline/settle.ts';
import { formatManifests } from '../kube/format-manifests.ts';
import { stringifyJson } from '../kube/json.ts';
import { describeRef, isRecord, refOf, type KubeObject } from '../kube/objects.ts';
import { diffTexts } from './differences.ts';
import { describeFailed, failuresOf, toProblems } from './failures.ts';
import { checked, readSource, SNAPSHOT_FOLDER, TEST_FILE } from './inputs.ts';
import { placeOfField, type Input } from './locate.ts';
import { InputError, type Problem } from './problem.ts';
import { requireRules } from './rules.ts';
import { everyObject, offlineSetup, readFlaggedInputs, renderedObjects, simulate } from './simulation.ts';
import { someOf } from './terminal.ts';
import type { Case, ExpectedError, Pattern } from './test-file.ts';

export interface CaseOptions {
  update?: boolean;
  /** Cases that share files read them, and run Helm, once. */
  cache: Map<string, Promise<Input[]>>;
}

export function snapshotFolder(file: string): string {
  return join(dirname(file), SNAPSHOT_FOLDER, basename(file).replace(TEST_FILE, ''));
}

export function snapshotFile({ name, input }: Case): string {
  const words = name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ['case'];
  return join(snapshotFolder(input.source.file), `${[...words.join('-')].slice(0, 60).join('')}.yaml`);
}

export async function runCase(testCase: Case, options: CaseOptions): Promise<Problem[]> {
  const { errors = [] } = testCase.expect ?? {};
  let inputs: Input[];
  let settled: Settled;
  try {
    inputs = await inputsOf(testCase, options);
    requireRules(inputs);
    settled = await simulate(inputs, offlineSetup(inputs, testCase));
  } catch (error) {
    const problems = error instanceof InputError ? error.problems : [{ message: messageOf(error) }];
    const unexpected = problems.filter(({ message }) => !errors.some((expected) => fits(expected, message, message)));
    if (unexpected.length > 0) return unexpected;
    // The API server would refuse the objects, as expected, so nothing is rendered.
    return [
      ...missingErrors(
        testCase,
        problems.map(({ message }) => [message, message]),
      ),
      ...unmet(testCase, []),
    ];
  }
  const failures = failuresOf(settled);
  const unexpected = failures.filter(
    (failure) => !errors.some((error) => fits(error, describeFailed(failure), failure.message)),
  );
  const problems = [
    ...toProblems(unexpected, inputs, settled),
    ...missingErrors(
      testCase,
      failures.map((failure) => [describeFailed(failure), failure.message]),
    ),
    ...unmet(testCase, everyObject(settled)),
  ];
  // A case that fails must not leave its result as the snapshot.
  return testCase.snapshot && problems.length === 0
    ? compareSnapshot(testCase, renderedObjects(settled), options)
    : problems;
}

async function inputsOf(testCase: Case, { cache }: CaseOptions): Promise<Input[]> {
  const { files = [], values, set, namespace, releaseNamespace, given = [], input } = testCase;
  const flags = { values, set, namespace, releaseNamespace };
  const key = JSON.stringify([files, flags]);
  if (!cache.has(key)) cache.set(key, readFlaggedInputs(files, { ...flags, onSkip: () => {} }));
  const inline = given.map((object, index) => ({ ...input, object, path: [...input.path!, 'given', index] }));
  return [...(await cache.get(key)!), ...checked(inline)];
}

const fits = (expected: ExpectedError, owner: string, message: string) =>
  message.includes(expected.message) && owner.includes(expected.owner ?? '');

function missingErrors({ expect, input }: Case, failures: [owner: string, message: string][]): Problem[] {
  return (expect?.errors ?? []).flatMap((expected, index) => {
    if (failures.some(([owner, message]) => fits(expected, owner, message))) return [];
    const message = `expected an error${expected.owner ? ` of ${expected.owner}` : ''} with ${stringifyJson(expected.message)}, and there is none`;
    return { message, place: placeOfField(input, ['expect', 'errors', index]) };
  });
}

function unmet({ expect: { objects: wanted = [], absent = [] } = {}, input }: Case, objects: KubeObject[]): Problem[] {
  const names = (some: KubeObject[]) =>
    someOf(
      some.map((object) => describeRef(refOf(object))),
      5,
    );
  const missing = wanted.flatMap((pattern, index): Problem[] => {
    const candidates = objects.filter((object) => isNamedBy(pattern, object));
    if (candidates.some((object) => mismatches(pattern, object).length === 0)) return [];
    const at = (path: Path) => placeOfField(input, ['expect', 'objects', index, ...path]);
    const [nearest] = candidates;
    if (nearest) {
      return mismatches(pattern, nearest).map(({ path, problem }) => ({
        message: `${describeRef(refOf(nearest))}: ${formatPath(path)} ${problem}`,
        place: at(path),
      }));
    }
    const ofKind = objects.filter(({ kind }) => kind === pattern.kind);
    const subject = describeRef({ kind: pattern.kind, name: '', ...pattern.metadata }).trim();
    return [
      {
        message: `${subject} does not exist`,
        place: at([]),
        advice: ofKind.length > 0 ? `There is ${names(ofKind)}` : undefined,
      },
    ];
  });
  const present = absent.flatMap((pattern, index) => {
    const found = objects.filter((object) => mismatches(pattern, object).length === 0);
    return found.length > 0
      ? { message: `${names(found)} should not exist`, place: placeOfField(input, ['expect', 'absent', index]) }
      : [];
  });
  return [...missing, ...present];
}

function isNamedBy({ kind, metadata = {} }: Pattern, object: KubeObject): boolean {
  const { name, namespace } = object.metadata;
  return object.kind === kind && (metadata.name ?? name) === name && (metadata.namespace ?? namespace) === namespace;
}

/** A mapping may have more keys than expected. A list must have the same length, and its items are matched in order. */
function mismatches(expected: unknown, actual: unknown, path: Path = []): { path: Path; problem: string }[] {
  if (isRecord(expected) && (isRecord(actual) || (actual === undefined && Object.keys(expected).length > 0))) {
    const own = (key: string) => (actual && Object.hasOwn(actual, key) ? actual[key] : undefined);
    return Object.entries(expected).flatMap(([key, value]) => mismatches(value, own(key), [...path, key]));
  }
  if (Array.isArray(expected) && Array.isArray(actual) && expected.length === actual.length) {
    return expected.flatMap((item, index) => mismatches(item, actual[index], [...path, index]));
  }
  if (expected === (actual ?? null)) return [];
  const show = (value: unknown) => ((value ?? null) === null ? 'absent' : stringifyJson(value));
  return [{ path, problem: `is ${show(actual)}, and should be ${show(expected)}` }];
}

function compareSnapshot(testCase: Case, objects: KubeObject[], { update }: CaseOptions): Problem[] {
  const file = snapshotFile(testCase);
  const text = formatManifests(objects);
  const stored = existsSync(file) ? readSource(file).text.replaceAll('\r\n', '\n') : undefined;
  if (stored === text) return [];
  if (update) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
    return [];
  }
  const message =
    stored === undefined ? 'there is no snapshot yet' : `the snapshot differs:\n${diffTexts(stored, text).trimEnd()}`;
  return [{ message, place: { file }, advice: 'If the result is right, run tenon test --update' }];
}
