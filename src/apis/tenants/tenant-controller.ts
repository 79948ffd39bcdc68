import type { Context, Controller, Desired } from '../../engine/api.ts';
import { firstFew } from '../../engine/conditions.ts';
import { Failure } from '../../engine/failure.ts';
import { type KubeObject, NAMESPACE, type ObjectRef, refOf } from '../../kube/objects.ts';
import { isLabelValue } from '../../kube/selectors.ts';
import { classAccess } from './classes.ts';
import { readConfig } from './config.ts';
import { contentsOf, restraintsIn } from './contents.ts';
import { factsOf } from './facts.ts';
import { membersOf } from './members.ts';
import { namespacesOf, objectionToTaking, resolveMembership } from './membership.ts';
import { HELD_LABEL, LISTED_ANNOTATION, QUOTA, RULES_LABEL, TENANT, TENANT_LABEL } from './names.ts';
import { RULE_ANNOTATIONS, ruleAnnotations } from './rules.ts';
import type { Quota, Tenant } from './schema.ts';
import { tenantStatus, type Provisioned } from './tenant-status.ts';

const purges = ({ spec }: Tenant) => spec?.namespaces?.onDeletePurgeNamespaces === true;
const isHeldBy = (tenant: Tenant, namespace?: KubeObject) =>
  namespace?.metadata.labels?.[HELD_LABEL] === tenant.metadata.name;

async function desired({ owner: tenant, reader, settings }: Context<Tenant>): Promise<Desired<Provisioned>> {
  const { spec, metadata } = tenant;
  if (!isLabelValue(metadata.name)) {
    throw new Failure('InvalidSpec', "a Tenant's name becomes a label, so give it one of at most 63 characters");
  }
  if (!spec?.quota) throw new Failure('InvalidSpec', 'set spec.quota to the name of a Quota');
  const config = await readConfig(reader, settings);
  const rules = ruleAnnotations(spec, config);
  const { members, problems } = await resolveMembership(tenant, reader, config);
  const quota = await reader.get<Quota>({ ...QUOTA, name: spec.quota }, { cache: 'kind', wake: 'spec' });
  const labels = { [HELD_LABEL]: metadata.name };

  if (!quota) {
    const waiting = new Failure('QuotaNotFound', `waiting for Quota ${spec.quota}: create it, or correct spec.quota`);
    // A Tenant that is running keeps all it has. A new one only reserves its names.
    if (members.some(({ live }) => isHeldBy(tenant, live))) throw waiting;
    const objects = factsOf(tenant, { config, settings, members, owners: [] });
    return { objects, labels, facts: { problems: [waiting, ...problems] } };
  }
  const blueprint = { tenant, quota, config, settings, rules, members };
  const objects = [
    ...members.flatMap((member) => contentsOf(member, blueprint)),
    ...factsOf(tenant, { config, settings, members, owners: membersOf(tenant, 'owner') }),
    ...classAccess(tenant, settings),
  ];
  const namespaces = members.map(({ name, listed, sandboxOf }) => ({ name, listed, sandboxOf }));
  const createAfter = ({ kind, namespace }: ObjectRef) =>
    kind === 'RoleBinding' && namespace ? restraintsIn(namespace, blueprint).map(refOf) : [];
  return { objects, labels, createAfter, facts: { problems, namespaces } };
}

async function holdTeardown({ owner, reader }: Context<Tenant>, when: 'before' | 'after') {
  if (when === 'before' || !purges(owner)) return undefined;
  // One that has lost the label is never deleted, so waiting for it would not end.
  const remaining = (await namespacesOf(reader, owner)).filter(
    (namespace) => isHeldBy(owner, namespace) && namespace.metadata.labels?.[TENANT_LABEL],
  );
  if (remaining.length === 0) return undefined;
  return `these namespaces are still being deleted:\n${firstFew(remaining.map(({ metadata }) => metadata.name))}`;
}

export const tenantController: Controller<Tenant, Provisioned> = {
  api: 'tenants',
  kind: TENANT,
  finalizer: 'tenon.dev/tenant',
  desired,
  foreseesCreations: true,
  status: tenantStatus,
  holdTeardown,
  disposal(tenant, { kind }, when) {
    if (kind !== NAMESPACE.kind) return undefined;
    return when === 'teardown' && purges(tenant) ? 'delete' : 'release';
  },
  // The tenant's label stays, so that a Tenant deleted by mistake gets its namespaces back when it is applied again.
  releases: { labels: [HELD_LABEL, RULES_LABEL], annotations: [LISTED_ANNOTATION, ...RULE_ANNOTATIONS] },
  refusesAdoption: (tenant, existing) =>
    existing.kind === NAMESPACE.kind ? objectionToTaking(tenant, existing) : undefined,
};
