import { OWNER_LABEL } from '../../engine/marks.ts';
import type { Settings } from '../../engine/settings.ts';
import { copyOf, type KubeObject, NAMESPACE } from '../../kube/objects.ts';
import { binding } from '../../kube/rbac.ts';
import { ROLES, type Config } from './config.ts';
import { membersOf } from './members.ts';
import type { Member } from './membership.ts';
import { metadataOf } from './metadata.ts';
import { BINDING_PREFIX, LISTED_ANNOTATION, RESOURCE_QUOTA, RESOURCE_QUOTA_NAME } from './names.ts';
import { HELD_LABEL, RULES_LABEL, SANDBOX_ANNOTATION, SHARED_QUOTA_LABEL, TENANT_LABEL } from './names.ts';
import type { Quota, Tenant } from './schema.ts';

/** What all of a tenant's namespaces are made from. */
export interface Blueprint {
  tenant: Tenant;
  quota: Quota;
  config: Config;
  settings: Settings;
  rules: Record<string, string>;
  members: readonly Member[];
}

/** The namespace, and all that the Tenant keeps in it. */
export function contentsOf(member: Member, blueprint: Blueprint): KubeObject[] {
  const namespace = namespaceOf(member, blueprint);
  const labels = copyOf(member.live?.metadata.labels, namespace.metadata.labels);
  // Roles are chosen by the labels that it will have, or a new namespace would get other roles for a moment.
  labels['kubernetes.io/metadata.name'] = member.name;
  labels[HELD_LABEL] = blueprint.tenant.metadata.name;
  labels[OWNER_LABEL] = blueprint.tenant.metadata.uid ?? '';
  return [namespace, ...restraintsIn(member.name, blueprint), ...roleBindings(member, labels, blueprint)];
}

/** What must be in a namespace before anyone gets a role there. */
export function restraintsIn(namespace: string, blueprint: Blueprint): KubeObject[] {
  return [...limits(namespace, blueprint), ...isolation(namespace, blueprint)];
}

function namespaceOf(member: Member, { tenant, config, rules }: Blueprint): KubeObject {
  const { labels, annotations } = metadataOf(tenant, config, member);
  if (Object.keys(rules).length > 0) labels[RULES_LABEL] = 'true';
  if (member.listed) annotations[LISTED_ANNOTATION] = tenant.metadata.name;
  if (member.sandboxOf !== undefined) annotations[SANDBOX_ANNOTATION] = member.sandboxOf;
  return copyOf(NAMESPACE, { metadata: { name: member.name, labels, annotations: copyOf(annotations, rules) } });
}

/** Each namespace is capped at the whole budget, which still holds when the webhook that sums them is away. */
function limits(namespace: string, { tenant, quota, members }: Blueprint): KubeObject[] {
  const { resourcequota, limitrange } = quota.spec ?? {};
  const objects: KubeObject[] = [];
  if (Object.keys(resourcequota?.hard ?? {}).length > 0) {
    const labels = members.length > 1 ? { [SHARED_QUOTA_LABEL]: tenant.metadata.name } : undefined;
    objects.push({
      apiVersion: RESOURCE_QUOTA.apiVersion,
      kind: RESOURCE_QUOTA.kind,
      metadata: { name: RESOURCE_QUOTA_NAME, namespace, labels },
      spec: resourcequota,
    });
  }
  if (limitrange?.limits?.length) {
    objects.push({
      apiVersion: 'v1',
      kind: 'LimitRange',
      metadata: { name: 'tenant-limits', namespace },
      spec: limitrange,
    });
  }
  return objects;
}

function isolation(namespace: string, { tenant, config }: Blueprint): KubeObject[] {
  if (!config.spec.tenantPolicies?.network?.disableIntraTenantNetworking) return [];
  const { name } = tenant.metadata;
  const from = [
    { namespaceSelector: { matchExpressions: [{ key: TENANT_LABEL, operator: 'DoesNotExist' }] } },
    { namespaceSelector: { matchLabels: { [TENANT_LABEL]: name } } },
  ];
  return [
    {
      apiVersion: 'networking.k8s.io/v1',
      kind: 'NetworkPolicy',
      metadata: { name: `disable-intra-tenant-networking-${name}`, namespace },
      spec: { podSelector: {}, policyTypes: ['Ingress'], ingress: [{ from }] },
    },
  ];
}

function roleBindings(member: Member, labels: Record<string, string>, blueprint: Blueprint): KubeObject[] {
  const { tenant, config, settings } = blueprint;
  const onlyUser = tenant.spec?.namespaces?.sandboxes?.private ? member.sandboxOf : undefined;
  return ROLES.flatMap((role) => {
    const subjects = membersOf(tenant, role).filter(
      ({ kind, name }) => onlyUser === undefined || (kind === 'User' && name === onlyUser),
    );
    if (subjects.length === 0) return [];
    const onNamespace = role === 'owner' ? [`${settings.release}-namespace-owner`] : [];
    // The name has the ClusterRole in it because a binding's roleRef cannot change.
    return [...config.clusterRoles(role, labels), ...onNamespace].map((name) =>
      binding(
        { name: `${BINDING_PREFIX}${role}:${name}`, namespace: member.name },
        { kind: 'ClusterRole', name },
        subjects,
      ),
    );
  });
}
