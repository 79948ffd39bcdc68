import type { Status, StatusContext } from '../../engine/api.ts';
import { condition, firstFew } from '../../engine/conditions.ts';
import type { Reader } from '../../engine/reader.ts';
import { roomIn, storedBytes, withinBytes } from '../../engine/status-size.ts';
import type { Condition } from '../../kube/objects.ts';
import { CLASSES, type ClassField } from './classes.ts';
import type { Member, Problem } from './membership.ts';
import type { Tenant, TenantSpec } from './schema.ts';

export interface Provisioned {
  problems: Problem[];
  /** Absent while the Tenant waits for its Quota. */
  namespaces?: Omit<Member, 'live'>[];
}

/** Namespaces, sandboxes, metadata and three lists of classes share the room. */
const GROWING_FIELDS = 6;

export async function tenantStatus(context: StatusContext<Tenant, Provisioned>): Promise<Status | undefined> {
  const { owner, reader, report } = context;
  if (report.teardown) {
    return { ...owner.status, conditions: [condition('Ready', false, 'Terminating', report.teardown.waitingFor)] };
  }
  const [unit] = report.units;
  if (!unit) return undefined;
  const conditions = [readiness([...(unit.failure ? [unit.failure] : []), ...(unit.facts?.problems ?? [])])];
  const { spec } = owner;
  if (!spec || unit.failure || !unit.facts?.namespaces) return { ...owner.status, conditions };

  const listed = unit.facts.namespaces.filter((namespace) => namespace.listed);
  const sandboxes = listed.flatMap(({ name, sandboxOf }) => (sandboxOf ? [[sandboxOf, name] as const] : []));
  const budget = roomIn(owner) / GROWING_FIELDS;
  const metadata = storedBytes(spec.namespaces?.metadata) <= budget ? spec.namespaces?.metadata : undefined;
  return {
    conditions,
    namespaceCount: unit.facts.namespaces.length,
    deployedNamespaces: withinBytes(
      listed.filter(({ sandboxOf }) => !sandboxOf).map(({ name }) => name),
      budget,
    ),
    deployedSandboxes: sandboxes.length > 0 ? Object.fromEntries(withinBytes(sandboxes, budget)) : undefined,
    sandboxState: spec.namespaces?.sandboxes?.enabled ?? false,
    namespaces: metadata && {
      commonStatus: metadata.common,
      sandboxStatus: metadata.sandbox,
      specificStatus: metadata.specific,
    },
    storageClasses: await available(spec, 'storageClasses', reader, budget),
    ingressClasses: await available(spec, 'ingressClasses', reader, budget),
    podPriorityClasses: await available(spec, 'podPriorityClasses', reader, budget),
    quota: { available: [{ name: spec.quota }] },
  };
}

function readiness(problems: Problem[]): Condition {
  const [first] = problems;
  if (!first) return condition('Ready', true, 'Provisioned', 'its namespaces, roles and quota are in place');
  return condition('Ready', false, first.reason, firstFew(problems.map(({ message }) => message)));
}

/** The listed classes, or where the list is empty and so allows everything, all that the cluster has. */
async function available(spec: TenantSpec, field: ClassField, reader: Reader, budget: number) {
  const [list, kind] = [spec[field], CLASSES[field]];
  if (!list) return undefined;
  const names = list.allowed?.length ? list.allowed : (await reader.list(kind)).map(({ metadata }) => metadata.name);
  return {
    available: withinBytes(
      names.filter(Boolean).map((name) => ({ name })),
      budget,
    ),
  };
}
