// The format of a *.test.yaml file.
import { dirname, isAbsolute, join } from 'node:path';
import { conform, formatPath, type Flaw, type Schema } from '../engine/offline/conform.ts';
import type { Manifest } from '../kube/manifests.ts';
import { parseSource, readSource } from './inputs.ts';
import { placeOfField, type Input } from './locate.ts';
import { InputError } from './problem.ts';
import type { InputFlags } from './simulation.ts';

export interface Pattern {
  apiVersion?: string;
  kind: string;
  metadata?: { name?: string; namespace?: string };
}

export interface ExpectedError {
  owner?: string;
  message: string;
}

type Setup = Pick<
  InputFlags,
  'namespace' | 'values' | 'set' | 'trust' | 'settings' | 'release' | 'releaseNamespace'
> & {
  files?: string[];
};

interface WrittenCase extends Setup {
  name: string;
  given?: Manifest[];
  expect?: { objects?: Pattern[]; absent?: Pattern[]; errors?: ExpectedError[] };
  snapshot?: boolean;
}

/** With its file's setup merged in, and paths from the current folder. */
export interface Case extends WrittenCase {
  /** Where it is written. */
  input: Input<Manifest>;
}

const text = (description: string): Schema => ({ type: 'string', minLength: 1, description });
const list = (items: Schema, description: string): Schema => ({ type: 'array', items, description });
const mapping = (properties: Record<string, Schema>, ...required: string[]): Schema => ({
  type: 'object',
  properties,
  required,
  additionalProperties: false,
});
const pattern: Schema = {
  ...mapping({ kind: { type: 'string' }, metadata: { type: 'object', additionalProperties: true } }, 'kind'),
  additionalProperties: true,
};
const setup = {
  files: list({ type: 'string' }, 'Files, folders and charts, from the folder of this file.'),
  namespace: text('For objects that name none, and for charts.'),
  values: list({ type: 'string' }, 'Files of values for the charts.'),
  set: list({ type: 'string' }, 'Values for the charts, as key=value.'),
  trust: list({ type: 'string' }, 'More trusted namespaces.'),
  settings: text("A file of the values that Tenon's chart is installed with."),
  release: text("The name of Tenon's release."),
  releaseNamespace: text("The namespace of Tenon's release."),
};
const testCase = mapping(
  {
    name: text('What it shows.'),
    ...setup,
    given: list(pattern, 'More objects. One replaces an object of the same name in the files.'),
    expect: mapping({
      objects: list(pattern, 'Each must exist with at least these fields. A null field must be absent.'),
      absent: list(pattern, 'No object may have these fields.'),
      errors: list(
        mapping(
          { owner: text("Part of the failing owner's description."), message: text('Part of the message.') },
          'message',
        ),
        'The failures that must occur. Any other fails the case.',
      ),
    }),
    snapshot: { type: 'boolean', description: 'Compare all that is rendered with a stored copy.' },
  },
  'name',
);

export const TEST_FILE_SCHEMA: Schema = {
  description: 'Cases for tenon test.',
  ...mapping(
    { ...setup, cases: { type: 'array', items: testCase, minItems: 1, 'x-kubernetes-list-map-keys': ['name'] } },
    'cases',
  ),
};

export function readCases(file: string): Case[] {
  const documents = parseSource(readSource(file));
  if (documents.length === 0) throw new InputError([{ message: 'this file has no cases', place: { file } }]);
  return documents.flatMap((input) => {
    const flaws: Flaw[] = [];
    const { cases, ...shared } = conform(input.object, TEST_FILE_SCHEMA, flaws) as Setup & { cases: WrittenCase[] };
    if (flaws.length > 0) {
      throw new InputError(
        flaws.map(({ path, problem }) => ({
          message: `${formatPath(path)} ${problem}`,
          place: placeOfField(input, path),
        })),
      );
    }
    const near = (path: string) => (isAbsolute(path) ? path : join(dirname(file), path));
    return cases.map((own, index): Case => {
      const both = (field: 'files' | 'values' | 'set' | 'trust') => [...(shared[field] ?? []), ...(own[field] ?? [])];
      const settings = own.settings ?? shared.settings;
      return {
        ...shared,
        ...own,
        files: both('files').map(near),
        values: both('values').map(near),
        set: both('set'),
        trust: both('trust'),
        settings: settings && near(settings),
        input: { ...input, path: ['cases', index] },
      };
    });
  });
}
