// What failed once everything settled, tied to the user's files.
import { conditionsOf, EngineCondition, troubleIn } from '../engine/conditions.ts';
import { Reason } from '../engine/failure.ts';
import { isActive } from '../engine/offline/owners.ts';
import { currentOf, type Settled } from '../engine/offline/settle.ts';
import type { Fault, Owner } from '../engine/offline/state.ts';
import { compile, TemplateError, type DataType } from '../gotemplate/index.ts';
import { describeRef, identityOf, refOf, type KubeObject } from '../kube/objects.ts';
import { placeOfField, type Input } from './locate.ts';
import type { Problem } from './problem.ts';
import { describeFault, parseTemplate, templatesIn } from './templates.ts';
import { someOf } from './terminal.ts';

/** One owner's failure, or that of one namespace of a ManagedResource. */
export interface OwnerFailure {
  owner: Owner;
  namespace?: string;
  reason: string;
  message: string;
  fault?: Fault;
}

export function failuresOf(settled: Settled): OwnerFailure[] {
  return [...settled.owners.values()].flatMap((owner): OwnerFailure[] => {
    if (!owner.reached || !isActive(owner)) return [];
    const failed = [{ ...owner, name: '' }, ...[...owner.units.values()].filter(({ reached }) => reached)].flatMap(
      ({ name, failure, fault }) =>
        failure ? { owner, namespace: name || undefined, reason: failure.reason, message: failure.message, fault } : [],
    );
    if (failed.length > 0 || owner.controller.selects) return failed;
    const conditions = conditionsOf(currentOf(settled, owner.object));
    const trouble = troubleIn(conditions.filter(({ type }) => !Object.hasOwn(EngineCondition, type)));
    return trouble ? [{ owner, reason: trouble.reason, message: trouble.message, fault: owner.fault }] : [];
  });
}

export function describeFailed({ owner, namespace }: OwnerFailure): string {
  return `${describeRef(refOf(owner.object))}${namespace ? ` in namespace ${namespace}` : ''}`;
}

/** Failures that differ only in their owner, or in their namespace's name, stand once. */
export function toProblems(failures: readonly OwnerFailure[], inputs: readonly Input[], settled: Settled): Problem[] {
  const groups = new Map<string, OwnerFailure[]>();
  for (const failure of failures) {
    const { owner, namespace = owner.object.metadata.namespace, message, fault } = failure;
    const key = `${withoutName(message, namespace)} ${(fault?.request ?? templatesIn(asInput(owner.object))[0])?.source}`;
    if (!groups.get(key)?.push(failure)) groups.set(key, [failure]);
  }
  return [...groups.values()].map((group) => {
    const { message, reason } = group[0]!;
    const needsTrust = reason === Reason.Refused || message.includes('trustedNamespaces');
    return {
      subjects: subjectsOf(group),
      message,
      ...explain(group[0]!, inputs, settled),
      ...(needsTrust &&
        !settled.world.cluster && { advice: 'To try it with a namespace trusted, pass --trust NAMESPACE' }),
    };
  });
}

function subjectsOf(group: OwnerFailure[]): string[] {
  const { owner } = group[0]!;
  const namespaces = group.flatMap((failure) => (failure.owner === owner ? (failure.namespace ?? []) : []));
  if (group.length === 1 || namespaces.length < group.length) return group.map(describeFailed);
  return [`${describeRef(refOf(owner.object))} in namespaces ${someOf(namespaces)}`];
}

export function withoutName(text: string, namespace: string | undefined): string {
  if (!namespace || !/^[a-z0-9-]+$/.test(namespace)) return text;
  return text.replaceAll(new RegExp(`(?<![a-z0-9])${namespace}(?![a-z0-9])`, 'g'), '<namespace>');
}

export const asInput = (object: KubeObject): Input => ({ object, source: { file: '', text: '' }, line: 1, item: 0 });

function explain({ owner, fault }: OwnerFailure, inputs: readonly Input[], settled: Settled) {
  const input = inputOf(owner, inputs, settled);
  if (fault) {
    const { request, error } = fault;
    const candidates = [...(input ? [input] : []), ...inputs].flatMap(templatesIn);
    const template = candidates.find(({ source }) => source === request.source);
    const described = describeFault(template, error.message, error.place);
    const excerpt = described.place && outputExcerpt(fault);
    if (!excerpt) return described;
    const advice = 'The output is not YAML there. Check the indentation, and pass values through quote';
    return { place: { ...described.place!, excerpt }, advice };
  }
  for (const template of input ? templatesIn(input) : []) {
    const parsed = parseTemplate(template);
    if (parsed instanceof TemplateError) return describeFault(template, parsed.message, parsed);
  }
  return { place: input && placeOfField(input, ['metadata', 'name']) };
}

/** The line of the output that could not be read. */
function outputExcerpt({ request, error }: Fault) {
  const line = error.phase === 'decode' && !request.confidential && /line (\d+) of the output/.exec(error.message)?.[1];
  if (!line) return undefined;
  const { source, name, functions, missingKey } = request;
  const { text } = compile(source, { name, functions, missingKey }).execute(request.data, {
    type: request.type as DataType | undefined,
  });
  const shown = text.split('\n')[Number(line) - 1] ?? '';
  return { text: shown, offset: Math.max(shown.search(/\S/), 0), label: `output line ${line}` };
}

function inputOf({ object }: Owner, inputs: readonly Input[], { given }: Settled): Input | undefined {
  const { kind, name, namespace } = refOf(object);
  if (!given.has(identityOf(refOf(object)))) return undefined;
  return inputs.findLast(
    ({ object: { kind: itsKind, metadata } }) =>
      itsKind === kind && metadata.name === name && (!namespace || (metadata.namespace || namespace) === namespace),
  );
}
