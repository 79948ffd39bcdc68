import { Failure } from '../../engine/failure.ts';
import { parseOwnerKey, readMarks } from '../../engine/marks.ts';
import type { Reader } from '../../engine/reader.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { INSTANCE } from './names.ts';
import type { TemplateInstance } from './schema.ts';

/** A Template may render instances of itself, and they of it, so many times before that counts as a cycle. */
const MOST_REPEATS = 3;

const nameOf = ({ namespace, name }: { namespace?: string; name?: string } = {}) => `${namespace}/${name}`;

/** Rejects if a rendered instance would overwrite one that it descends from, or go on without end. */
export async function checkLineage(
  instance: TemplateInstance,
  objects: readonly KubeObject[],
  reader: Reader,
): Promise<void> {
  const children = objects.filter(
    ({ apiVersion, kind }) => kind === INSTANCE.kind && apiVersion === INSTANCE.apiVersion,
  );
  if (children.length === 0) return;
  const line = await lineOf(instance, reader);
  const names = line.map(({ metadata }) => nameOf(metadata));
  const templates = line.map(({ spec }) => nameOf(spec.templateRef));
  for (const { metadata, spec } of children as Partial<TemplateInstance>[]) {
    const child = nameOf({ namespace: metadata?.namespace || instance.metadata.namespace, name: metadata?.name });
    const template = nameOf(spec?.templateRef ?? {});
    const chain = () => [...names, child].join(' → ');
    if (names.includes(child)) {
      throw new Failure(
        'ApplyFailed',
        `TemplateInstance ${child} would overwrite its own parent or ancestor, a cycle: ${chain()}. Give the child another name`,
      );
    }
    if (templates.filter((used) => used === template).length >= MOST_REPEATS) {
      throw new Failure('ApplyFailed', `Template ${template} renders instances of itself in a cycle: ${chain()}`);
    }
  }
}

/** The instance and those above it, eldest first. */
async function lineOf(instance: TemplateInstance, reader: Reader): Promise<TemplateInstance[]> {
  const line = [instance];
  for (;;) {
    const marks = readMarks(line[0]!);
    const ref = marks && parseOwnerKey(marks.owner);
    if (ref?.kind !== INSTANCE.kind || line.some(({ metadata }) => nameOf(metadata) === nameOf(ref))) return line;
    const parent = await reader.get<TemplateInstance>({ ...ref, ...INSTANCE }, { cache: 'kind', wake: 'never' });
    if (!parent) return line;
    line.unshift(parent);
  }
}
