import type { ObjectReport, StatusContext, UnitReport } from '../../engine/api.ts';
import { condition, firstFew } from '../../engine/conditions.ts';
import { Failure, messageOf } from '../../engine/failure.ts';
import { OWNER_LABEL, readMarks } from '../../engine/marks.ts';
import type { Index, Reader } from '../../engine/reader.ts';
import { groupKindOf, readRecord } from '../../engine/record.ts';
import { roomIn, storedBytes } from '../../engine/status-size.ts';
import { marshalJson } from '../../gotemplate/index.ts';
import { compileJsonPath } from '../../kube/jsonpath.ts';
import { describeRef, isRecord, type Condition, type Kind, type KubeObject } from '../../kube/objects.ts';
import type { InstanceFacts } from './instance-status.ts';
import { TEMPLATE } from './names.ts';
import type { Template, TemplateInstance, TemplateInstanceStatus } from './schema.ts';
import { recordedAuthority } from './trust.ts';

type Output = NonNullable<Template['spec']['outputs']>[number];
type Values = NonNullable<TemplateInstanceStatus['outputs']>;

interface Scope {
  owner: TemplateInstance;
  reader: Reader;
  /** Undefined when the list in the status is cut short. */
  rendered: readonly ObjectReport[] | undefined;
  parameters: Record<string, unknown>;
}

const byOwnerLabel: Index<KubeObject> = ({ metadata }) => [metadata.labels?.[OWNER_LABEL] ?? ''];

export async function resolveOutputs(
  { owner, reader, settings }: StatusContext<TemplateInstance, InstanceFacts>,
  status: TemplateInstanceStatus,
  unit: UnitReport<InstanceFacts>,
): Promise<{ values?: Values; condition?: Condition } | undefined> {
  const ref = { ...TEMPLATE, ...owner.spec.templateRef };
  const template =
    ref.name && ref.namespace ? await reader.get<Template>(ref, { cache: 'kind', wake: 'spec' }) : undefined;
  const room = () => roomIn(owner) - storedBytes({ ...status, outputs: null, conditions: null, pendingPrune: null });
  const previous = () => (storedBytes(status.outputs) <= room() ? status.outputs : undefined);
  // Without its Template, or with one that it may not use, an instance keeps the outputs that it had.
  if (!template || unit.facts?.stage === 'TargetNamespaceAllowed') return { values: previous() };
  const { outputs = [] } = template.spec;
  if (outputs.length === 0) return undefined;

  const { renderedResources = [], renderedCount = 0, resolvedParameters = [] } = status;
  const listed = renderedCount <= renderedResources.length ? renderedResources : undefined;
  const exposed = resolvedParameters.flatMap(({ name, value }) =>
    value === undefined ? [] : [[name, value] as const],
  );
  const scope: Scope = {
    owner,
    reader: reader.as(recordedAuthority(owner, settings, readRecord(owner)?.account)),
    rendered: unit.stage === 'applied' && !unit.failure ? unit.objects : listed,
    parameters: unit.facts?.plainValues ?? Object.fromEntries(exposed),
  };
  const fields = new Map<string, Map<string, string>>();
  const problems: string[] = duplicateFields(outputs);
  let unreadable = false;
  for (const output of outputs) {
    const report = (problem: string) => problems.push(`output ${output.name}: ${problem}`);
    try {
      collect(output, await entriesOf(output, scope), fields, report);
    } catch (error) {
      unreadable ||= error instanceof Failure;
      report(messageOf(error));
    }
  }
  const values = Object.fromEntries([...fields].map(([name, entries]) => [name, Object.fromEntries(entries)]));
  const excess = storedBytes(values) - room();
  const oversized = excess > 0;
  if (oversized)
    problems.unshift(
      `the outputs are too large: they take ${excess} bytes more than the instance has room for. The previous ones are kept if they fit; publish fewer or smaller fields`,
    );
  return {
    values: oversized || unreadable ? previous() : fields.size > 0 ? values : undefined,
    condition:
      problems.length === 0
        ? condition('OutputsResolved', true, 'OutputsResolved', 'All outputs resolved')
        : condition(
            'OutputsResolved',
            false,
            unreadable ? 'OutputsWatchFailed' : 'OutputResolutionFailed',
            firstFew(problems),
          ),
  };
}

export function duplicateFields(outputs: readonly Output[]): string[] {
  const names = outputs.flatMap(({ fields }) => fields.map(({ name }) => name));
  const repeated = new Set(names.filter((name, index) => names.indexOf(name) !== index));
  return [...repeated].map(
    (name) => `duplicate output field name "${name}": field names must be unique across all outputs`,
  );
}

/** What an output iterates: each with its key. */
async function entriesOf({ from, fromAll, forEach, keyTemplate }: Output, scope: Scope): Promise<[string, unknown][]> {
  const source = (from ?? fromAll)!;
  const { namespaced } = await scope.reader.resolve(source);
  const namespace = namespaced
    ? source.namespace
      ? expand(source.namespace, scope)
      : from && scope.owner.metadata.namespace
    : undefined;
  const name = from && expand(from.name, scope);
  const objects = await renderedObjects(source, namespace, name, scope);
  const key = compileJsonPath(
    keyTemplate ?? (fromAll && namespaced ? '{.metadata.namespace}/{.metadata.name}' : '{.metadata.name}'),
  );
  const keyOf = (data: unknown) => key.text(data, { allowMissing: false });
  const [object] = objects;
  if (name !== undefined && !object)
    throw new Error(`${describeRef({ kind: source.kind, namespace, name })} is not among the rendered objects`);
  if (!forEach) return objects.map((item) => [keyOf(item), item]);
  const elements = compileJsonPath(forEach)
    .find(object, { allowMissing: true })
    .flatMap((match) => match ?? []);
  return elements.map((element, index) => {
    if (!isRecord(element)) throw new Error(`forEach ${forEach} must select a list of objects`);
    return [keyOf({ ...element, __index: index }), element];
  });
}

function expand(text: string, { owner: { metadata }, parameters }: Scope): string {
  const instance = { name: metadata.name, namespace: metadata.namespace, labels: metadata.labels ?? {} };
  const missing = [...text.matchAll(/\.parameters\.([\w-]+)/g)].find(
    ([, name = '']) => !Object.hasOwn(parameters, name),
  )?.[1];
  if (missing)
    throw new Error(
      `parameter "${missing}" is not available: it must be declared, come from no Secret, and have exposeInStatus once the instance is frozen`,
    );
  return compileJsonPath(text).text({ parameters, instance }, { allowMissing: false });
}

async function renderedObjects(
  kind: Kind,
  namespace: string | undefined,
  name: string | undefined,
  { owner, reader, rendered }: Scope,
): Promise<KubeObject[]> {
  const fits = (place: { namespace?: string; name: string }) =>
    (!namespace || place.namespace === namespace) && (name === undefined || place.name === name);
  const { uid = '' } = owner.metadata;
  const objects: (KubeObject | undefined)[] = [];
  const groupKind = groupKindOf(kind);
  for (const ref of rendered ?? []) {
    if (!fits(ref) || groupKindOf(ref) !== groupKind) continue;
    objects.push(
      await reader.get(
        { ...ref, apiVersion: kind.apiVersion },
        { cache: 'rendered', notOlderThan: ref.resourceVersion },
      ),
    );
  }
  const found = rendered
    ? objects
    : await reader.list(kind, { namespace, within: OWNER_LABEL, index: { by: byOwnerLabel, value: uid } });
  return found.filter(
    (object): object is KubeObject => object !== undefined && fits(object.metadata) && readMarks(object)?.uid === uid,
  );
}

function collect(
  output: Output,
  entries: [string, unknown][],
  fields: Map<string, Map<string, string>>,
  report: (problem: string) => void,
): void {
  for (const { name, jsonPath } of output.fields) {
    const values = fields.get(name) ?? new Map<string, string>();
    let path;
    try {
      path = compileJsonPath(jsonPath);
    } catch (error) {
      report(`jsonPath ${jsonPath}: ${messageOf(error)}`);
      continue;
    }
    for (const [key, data] of entries) {
      try {
        const matches = path.find(data, { allowMissing: true });
        const value = path.isListQuery ? matches : matches[0];
        if (values.has(key)) throw new Error('two entries have this key; make keyTemplate tell them apart');
        if (value === undefined) throw new Error('no match');
        values.set(key, typeof value === 'string' ? value : marshalJson(value));
      } catch (error) {
        report(`jsonPath ${jsonPath} for ${key}: ${messageOf(error)}`);
      }
    }
    if (values.size > 0) fields.set(name, values);
  }
}
