import type { KubeObject } from '../../kube/objects.ts';
import { role, type PolicyRule } from '../../kube/rbac.ts';

const READ = ['get', 'list', 'watch'];
const WRITE = [...READ, 'create', 'update', 'patch', 'delete'];

const WRITABLE = {
  '': 'configmaps events persistentvolumeclaims pods replicationcontrollers secrets serviceaccounts services',
  apps: 'daemonsets deployments replicasets statefulsets',
  autoscaling: 'horizontalpodautoscalers',
  batch: 'cronjobs jobs',
  'coordination.k8s.io': 'leases',
  'networking.k8s.io': 'ingresses networkpolicies',
  'openbao.org': 'openbaotenants',
  policy: 'poddisruptionbudgets',
  'resource.k8s.io': 'resourceclaims resourceclaimtemplates',
};
const READABLE = {
  '': 'bindings endpoints limitranges namespaces resourcequotas',
  apps: 'controllerrevisions',
  'discovery.k8s.io': 'endpointslices',
};

const rulesOf = (groups: Record<string, string>, verbs: string[]): PolicyRule[] =>
  Object.entries(groups).map(([group, names]) => ({ apiGroups: [group], resources: names.split(' '), verbs }));

/** The `edit` ClusterRole of a new cluster that has Tenon, with what the given ClusterRoles aggregate to it. */
export function editRole(given: readonly KubeObject[]): KubeObject {
  const aggregated = given.filter(
    ({ kind, metadata: { labels } }) =>
      kind === 'ClusterRole' &&
      ['edit', 'view'].some((name) => labels?.[`rbac.authorization.k8s.io/aggregate-to-${name}`] === 'true'),
  );
  const added = aggregated.flatMap(({ rules }) => (rules ?? []) as PolicyRule[]);
  return role({ name: 'edit' }, [...rulesOf(WRITABLE, WRITE), ...rulesOf(READABLE, READ), ...added]);
}
