import type { Report, Status, StatusContext, UnitReport } from '../../engine/api.ts';
import { condition, firstFew, shorten } from '../../engine/conditions.ts';
import { messageOf } from '../../engine/failure.ts';
import { roomIn, storedBytes, withinBytes } from '../../engine/status-size.ts';
import { compile } from '../../gotemplate/index.ts';
import { typeOf } from './data.ts';
import type { ManagedResource, ManagedResourceStatus } from './schema.ts';

type Created = NonNullable<ManagedResourceStatus['createdResources']>[number];
type FailureGroup = NonNullable<ManagedResourceStatus['failures']>[number];

/** Together these keep the status under 256 KB. */
const MOST_LISTED = 500;
const LISTED_BYTES = 100_000;
const FAILURE_BYTES = 140_000;
const LONGEST_FAILURE = 700;

export function managedResourceStatus({ owner, report }: StatusContext<ManagedResource, unknown>): Promise<Status> {
  const previous = owner.status ?? {};
  const failing = (message: string) => [condition('Ready', false, 'ReconcileError', message)];
  if (report.teardown)
    return Promise.resolve({
      ...previous,
      conditions: failing(`Deletion is waiting for: ${report.teardown.waitingFor}`),
    });
  if (report.failure) return Promise.resolve({ ...previous, conditions: failing(report.failure.message) });

  const failed = report.units.filter(({ failure }) => failure);
  const messages = failed.map(
    ({ namespace, failure }) => `namespace ${namespace}: ${shorten(failure!.message, LONGEST_FAILURE)}`,
  );
  const problem = report.units.length > 0 ? firstFew(messages) : problemInSpec(owner);
  const created = createdResources(report, previous.createdResources);
  const share = roomIn(owner) / 2;
  return Promise.resolve({
    conditions: problem ? failing(problem) : [condition('Ready', true, 'Synced', 'All resources synced successfully')],
    createdResources:
      created.length > 0 ? withinBytes(created.slice(0, MOST_LISTED), Math.min(LISTED_BYTES, share)) : undefined,
    createdCount: created.length,
    namespaceCount: report.units.length,
    failedCount: failed.length,
    failures: failed.length > 0 ? groupFailures(failed, Math.min(FAILURE_BYTES, share)) : undefined,
  });
}

/** With no namespace selected, no render would tell. */
function problemInSpec({ spec }: ManagedResource): string | undefined {
  const { data = [], literal = '' } = spec?.template ?? {};
  try {
    data.forEach(typeOf);
    compile(literal, { name: '', functions: 'sprout', missingKey: 'default' });
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

function createdResources({ units, leftovers, hidden }: Report<unknown>, before: Created[] = []): Created[] {
  const byUid = new Map<string | undefined, Created>();
  const add = ({ apiVersion, kind, name, namespace, uid }: Created, triggerNamespace: string | undefined) => {
    if (!byUid.has(uid)) byUid.set(uid, { apiVersion, kind, name, namespace, uid, triggerNamespace });
  };
  for (const { namespace, objects } of units) for (const object of objects) add(object, namespace);
  for (const leftover of leftovers) add(leftover, leftover.unit);
  for (const object of before) {
    const { apiVersion = '', kind = '', name = '', namespace } = object;
    if (hidden?.({ apiVersion, kind, name, namespace })) add(object, object.triggerNamespace);
  }
  return [...byUid.values()];
}

/** Most failures differ only in the namespace's name, so each distinct one stands once, with its namespaces. */
function groupFailures(failed: UnitReport<unknown>[], budget: number): FailureGroup[] {
  const groups = new Map<string, string[]>();
  for (const { namespace = '', failure } of failed) {
    const message = shorten(
      failure!.message.replace(/[a-z0-9-]+/g, (word) => (word === namespace ? '<namespace>' : word)),
      LONGEST_FAILURE,
    );
    groups.set(message, groups.get(message) ?? []);
    groups.get(message)!.push(namespace);
  }
  // Rare failures first: they are the ones that the condition's few lines are likely to miss.
  const sorted = [...groups].sort(([, first], [, second]) => first.length - second.length);
  const listed = withinBytes(
    sorted.map(([message, { length }]) => ({ message, count: length, namespaces: [] as string[] })),
    budget / 2,
  );
  let room = budget - storedBytes(listed);
  for (const group of listed) {
    group.namespaces = withinBytes(groups.get(group.message)!, room);
    room -= storedBytes(group.namespaces);
  }
  return listed;
}
