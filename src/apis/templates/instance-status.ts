import type { Report, Status, StatusContext, UnitReport } from '../../engine/api.ts';
import { condition, conditionsOf, firstFew, timestamp } from '../../engine/conditions.ts';
import { Reason, type Failure } from '../../engine/failure.ts';
import { roomIn, storedBytes, withinBytes } from '../../engine/status-size.ts';
import { isSameJson } from '../../kube/json.ts';
import { groupOf, identityOf, type Condition } from '../../kube/objects.ts';
import { resolveOutputs } from './outputs.ts';
import type { Parameters, ResolvedParameter } from './parameters.ts';
import type { TemplateInstance, TemplateInstanceStatus } from './schema.ts';

/** Each stage of a pass has a condition: its type, and its reasons for success and for a failure of the engine's. */
const STAGES = [
  ['TemplateResolved', 'Success', 'TemplateNotFound', 'Template found'],
  ['TargetNamespaceAllowed', 'Success', 'NamespaceNotPermitted', 'Namespace is permitted'],
  ['ParametersValid', 'AllParametersResolved', 'ParameterResolutionFailed', 'All parameters resolved'],
  ['Rendered', 'Success', 'TemplateExecutionFailed', 'Template rendered'],
  ['Applied', 'Success', 'ApplyFailed', 'All resources applied'],
] as const;

export interface InstanceFacts {
  stage: (typeof STAGES)[number][0] | 'Frozen';
  mode?: 'off' | 'revert' | 'strict';
  parameters?: Pick<Parameters, 'resolved' | 'matchedNamespaces'>;
  /** The parameters that outputs may use: those that came from no Secret. */
  plainValues?: Record<string, unknown>;
  template?: TemplateInstanceStatus['resolvedTemplateRef'];
}

const MOST_LISTED = 500;
const MOST_NAMESPACES = 100;
const LIST_BYTES = 256 * 1024;
const FROZEN = condition(
  'Synced',
  false,
  'Frozen',
  'Sync mode is off, so nothing more is applied. Set sync.mode to revert or strict to follow changes',
);
const SYNCED = condition(
  'Synced',
  true,
  'SyncActive',
  'Sync is active; rendered resources are being watched for drift',
);
const WATCHING = condition('ParameterWatchesActive', true, 'WatchesActive', 'Parameter sources are being watched');
const READY = condition('Ready', true, 'Reconciled', 'All resources are applied');

export async function instanceStatus(
  context: StatusContext<TemplateInstance, InstanceFacts>,
): Promise<Status | undefined> {
  const { owner } = context;
  const previous = owner.status ?? {};
  const report = withHidden(context.report, previous);
  const [unit] = report.units;
  if (report.teardown) {
    const blocked = condition(
      'Ready',
      false,
      'DeletionBlocked',
      `Deletion is waiting for: ${report.teardown.waitingFor}`,
    );
    return {
      ...previous,
      phase: 'Failed',
      conditions: [...conditionsOf(owner).filter(({ type }) => type !== 'Ready'), blocked],
    };
  }
  if (!unit) return undefined;
  const facts = unit.facts ?? { stage: 'Applied' };
  const frozen = facts.stage === 'Frozen' && !unit.failure;
  const status = fitted(frozen ? { ...previous } : appliedStatus(previous, unit, facts, report), roomIn(owner));
  const stages = stageConditions(facts, unit.failure, status);
  const ready = readyCondition(stages, report);
  if (!unit.failure) status.observedGeneration = owner.metadata.generation;

  const hasRendered = status.renderedCount !== undefined || status.renderedResources !== undefined;
  const outputs = hasRendered ? await resolveOutputs(context, status, unit) : undefined;
  const changed = !isSameJson(outputs?.values, previous.outputs);
  const synced = facts.mode === 'off' ? status.firstAppliedAt && FROZEN : unit.stage === 'applied' && SYNCED;
  const watching = synced === SYNCED && status.resolvedParameters?.some(({ valueFrom }) => valueFrom) && WATCHING;
  return {
    ...status,
    phase: ready.status === 'True' ? 'Ready' : 'Failed',
    outputs: outputs?.values,
    outputsObservedAt: changed ? timestamp() : previous.outputsObservedAt,
    conditions: [...stages, synced, outputs?.condition, watching, ready].filter((item): item is Condition =>
      Boolean(item),
    ),
  };
}

/** An object that dropped out of the render together with the right to list it has not been pruned. */
function withHidden(
  report: Report<InstanceFacts>,
  { renderedResources = [] }: TemplateInstanceStatus,
): Report<InstanceFacts> {
  const [unit] = report.units;
  if (!report.hidden || unit?.stage !== 'applied' || unit.failure) return report;
  const known = new Set([...unit.objects, ...report.leftovers].map(identityOf));
  const hidden = renderedResources.flatMap((object) => {
    const error = known.has(identityOf(object)) ? undefined : report.hidden?.(object);
    return error ? { ...object, generation: object.observedGeneration, unit: '', error } : [];
  });
  return { ...report, leftovers: [...report.leftovers, ...hidden] };
}

function appliedStatus(
  previous: TemplateInstanceStatus,
  unit: UnitReport<InstanceFacts>,
  facts: InstanceFacts,
  report: Report<InstanceFacts>,
): TemplateInstanceStatus {
  const tracked = report.kinds.map(({ apiVersion, kind }) => `${groupOf(apiVersion) ? '' : '/'}${apiVersion}/${kind}`);
  const trackedGVKs = [...new Set([...(previous.trackedGVKs ?? []), ...tracked])];
  const matched = facts.parameters?.matchedNamespaces.slice(0, MOST_NAMESPACES) ?? previous.matchedNamespaces;
  const clean = !unit.failure && report.leftovers.length === 0;
  return {
    ...previous,
    ...inventory(previous, unit, report),
    resolvedTemplateRef: facts.template ?? previous.resolvedTemplateRef,
    resolvedParameters: nonEmpty(facts.parameters?.resolved ?? previous.resolvedParameters),
    matchedNamespaces: nonEmpty(matched),
    trackedGVKs: nonEmpty(trackedGVKs),
    firstAppliedAt: previous.firstAppliedAt ?? (clean ? timestamp() : undefined),
  };
}

/** Cuts the lists that long names or values could make too large. Outputs have what room is left. */
function fitted(status: TemplateInstanceStatus, room: number): TemplateInstanceStatus {
  const budget = Math.min(LIST_BYTES, room / 3);
  const { renderedResources = [], resolvedParameters = [], trackedGVKs = [] } = status;
  if (storedBytes([renderedResources, resolvedParameters, trackedGVKs]) <= budget) return status;
  return {
    ...status,
    renderedResources: nonEmpty(withinBytes(renderedResources, budget)),
    resolvedParameters: nonEmpty(parametersWithin(resolvedParameters, budget)),
    trackedGVKs: nonEmpty(withinBytes(trackedGVKs, budget)),
  };
}

/** Values are left out before parameters are. */
function parametersWithin(parameters: ResolvedParameter[], budget: number): ResolvedParameter[] {
  const bare = withinBytes(
    parameters.map((parameter) => ({ ...parameter, value: undefined })),
    budget,
  );
  let room = budget - storedBytes(bare);
  return bare.map((entry, index) => {
    const whole = parameters[index]!;
    const cost = storedBytes(whole) - storedBytes(entry);
    if (cost > room) return entry;
    room -= cost;
    return whole;
  });
}

const nonEmpty = <T>(list: T[] | undefined) => (list?.length ? list : undefined);

function inventory(
  previous: TemplateInstanceStatus,
  unit: UnitReport<InstanceFacts>,
  { leftovers }: Report<InstanceFacts>,
) {
  if (unit.failure && unit.objects.length === 0) return {};
  const listed = new Map(previous.renderedResources?.map((entry) => [identityOf(entry), entry]));
  const entries = [...unit.objects, ...leftovers].map((object) => ({
    apiVersion: object.apiVersion,
    kind: object.kind,
    name: object.name,
    namespace: object.namespace,
    observedGeneration:
      object.appliedGeneration || (listed.get(identityOf(object))?.observedGeneration ?? object.generation),
    status: 'error' in object && object.error ? ('Failed' as const) : undefined,
  }));
  // A pass that failed has pruned nothing, so all that was listed is still there.
  // After a restart that applied nothing the order stays too: objects named by the clock have no place in the render.
  const isAsListed =
    entries.length === listed.size &&
    entries.every((entry) => listed.has(identityOf(entry))) &&
    unit.objects.every(({ appliedGeneration }) => appliedGeneration === undefined);
  const kept = unit.failure || isAsListed ? listed.values() : [];
  const all = [...new Map([...kept, ...entries].map((entry) => [identityOf(entry), entry])).values()];
  const renderedCount = Math.max(all.length, (unit.failure && previous.renderedCount) || 0);
  return { renderedResources: nonEmpty(all.slice(0, MOST_LISTED)), renderedCount };
}

function stageConditions(
  { stage }: InstanceFacts,
  failure: Failure | undefined,
  status: TemplateInstanceStatus,
): Condition[] {
  const conditions: Condition[] = [];
  for (const [type, success, fallback, message] of STAGES) {
    if (failure && (type === stage || type === 'Applied')) {
      const reason = Object.hasOwn(Reason, failure.reason) ? fallback : failure.reason;
      return [...conditions, condition(type, false, reason, failure.message)];
    }
    conditions.push(
      condition(type, true, success, type === 'ParametersValid' ? message + fallbacksIn(status) : message),
    );
  }
  return conditions;
}

function fallbacksIn({ resolvedParameters = [] }: TemplateInstanceStatus): string {
  const fallbacks = resolvedParameters
    .filter(({ usedDefault }) => usedDefault)
    .map(({ name, fallbackReason }) => `${name} (${fallbackReason})`);
  return fallbacks.length > 0 ? `; defaultValue is used for ${fallbacks.join(', ')}` : '';
}

function readyCondition(stages: Condition[], { leftovers }: Report<InstanceFacts>): Condition {
  const failed = stages.find(({ status }) => status === 'False');
  // Extensions read this text from their children, so it is template-operator-v2's.
  if (failed)
    return condition(
      'Ready',
      false,
      failed.reason,
      failed.type === 'Rendered' ? 'Template rendering failed' : failed.message,
    );
  const errors = leftovers.flatMap(({ error }) => error ?? []);
  return errors.length > 0 ? condition('Ready', false, 'DisposalFailed', firstFew(errors)) : READY;
}
