// Judges a request by the RBAC objects in the cluster and in the files, so that rights that come with a change count.
import type { KubeObject, LabelSelector } from '../../kube/objects.ts';
import { RBAC_GROUP, type PolicyRule, type Subject } from '../../kube/rbac.ts';
import { describeMissingRule, READ_VERBS, WRITE_VERBS } from '../explain.ts';
import { Failure, Reason } from '../failure.ts';
import type { Index } from '../reader.ts';
import { serviceAccountUser } from '../settings.ts';
import type { Watcher } from './shelf.ts';
import type { Access, Permit, World } from './world.ts';

const apiVersion = `${RBAC_GROUP}/v1`;
export const RBAC_KINDS = ['ClusterRoleBinding', 'ClusterRole', 'RoleBinding', 'Role'].map((kind) => ({
  apiVersion,
  kind,
}));

/** A binding is filed under its namespace, if it has one, and each of its subjects. */
const bySubject: Index<KubeObject> = ({ subjects, metadata }) =>
  (Array.isArray(subjects) ? (subjects as Subject[]) : []).map(
    ({ kind, name, namespace = metadata.namespace ?? '' }) => {
      const subject = kind === 'ServiceAccount' ? `User ${serviceAccountUser(namespace, name)}` : `${kind} ${name}`;
      return `${metadata.namespace ?? ''} ${subject}`;
    },
  );

export const permitByRbac: Permit = async (access, world, watcher) => {
  const { account, verb, resource, namespace, rendered } = access;
  // An apply is a patch even when it creates.
  for (const needed of verb === 'create' ? ['create', 'patch'] : [verb]) {
    const allows = async (scope?: string) =>
      (await rulesOf(world, account, scope, watcher)).some((rule) => covers(rule, needed, access));
    if ((await allows()) || (namespace && (await allows(namespace)))) continue;
    const request = { account, verb: needed, group: resource.group, resource: resource.plural, namespace: undefined };
    throw new Failure(Reason.Forbidden, describeMissingRule(request, rendered ? WRITE_VERBS : READ_VERBS));
  }
};

function covers(rule: Partial<PolicyRule>, verb: string, { resource, name = '' }: Access): boolean {
  const has = (list: string[] | undefined, item: string) => list?.includes(item) || list?.includes('*');
  const isNamed = !rule.resourceNames?.length || rule.resourceNames.includes(name);
  return Boolean(
    has(rule.verbs, verb) && has(rule.apiGroups, resource.group) && has(rule.resources, resource.plural) && isNamed,
  );
}

async function rulesOf(world: World, account: string, namespace: string | undefined, watcher?: Watcher) {
  const bindings = await world.resolve({ apiVersion, kind: namespace ? 'RoleBinding' : 'ClusterRoleBinding' });
  const groups = ['system:authenticated', 'system:serviceaccounts', `system:serviceaccounts:${account.split(':')[2]}`];
  const rules: PolicyRule[] = [];
  for (const subject of [`User ${account}`, ...groups.map((group) => `Group ${group}`)]) {
    const index = { by: bySubject, value: `${namespace ?? ''} ${subject}` };
    for (const { roleRef } of await world.list(bindings, { index }, watcher)) {
      const { kind, name = '' } = (roleRef ?? {}) as { kind?: string; name?: string };
      const ref = { apiVersion, name, ...(kind === 'Role' ? { kind, namespace } : { kind: 'ClusterRole' }) };
      const roles = await world.resolve(ref);
      const role = await world.get(roles, ref, { cache: 'kind' }, watcher);
      const { clusterRoleSelectors = [] } = (role?.aggregationRule ?? {}) as { clusterRoleSelectors?: LabelSelector[] };
      const aggregated = await Promise.all(
        clusterRoleSelectors.map((selector) => world.list(roles, { selector }, watcher)),
      );
      for (const source of [role, ...aggregated.flat()]) rules.push(...((source?.rules ?? []) as PolicyRule[]));
    }
  }
  return rules;
}
