import type { Settings } from '../../engine/settings.ts';
import { groupOf, type KubeObject } from '../../kube/objects.ts';
import { binding, limitedTo, role } from '../../kube/rbac.ts';
import { ROLES } from './config.ts';
import { membersOf } from './members.ts';
import { clusterRoleName, unique } from './names.ts';
import type { Tenant } from './schema.ts';

/** By the field of a Tenant's spec and status. */
export const CLASSES = {
  storageClasses: { apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass', plural: 'storageclasses' },
  ingressClasses: { apiVersion: 'networking.k8s.io/v1', kind: 'IngressClass', plural: 'ingressclasses' },
  podPriorityClasses: { apiVersion: 'scheduling.k8s.io/v1', kind: 'PriorityClass', plural: 'priorityclasses' },
};
export type ClassField = keyof typeof CLASSES;

/** Lets the members read the classes that their Tenant allows. */
export function classAccess(tenant: Tenant, settings: Settings): KubeObject[] {
  const rules = Object.entries(CLASSES).flatMap(([field, { apiVersion, plural }]) => {
    const list = tenant.spec?.[field as ClassField];
    if (!list) return [];
    const rule = { apiGroups: [groupOf(apiVersion)], resources: [plural], verbs: ['get', 'list', 'watch'] };
    return list.allowed?.length ? limitedTo(unique(list.allowed).filter(Boolean), rule) : [rule];
  });
  const subjects = ROLES.flatMap((kind) => membersOf(tenant, kind));
  if (rules.length === 0 || subjects.length === 0) return [];
  const metadata = { name: `${clusterRoleName(tenant, settings)}:classes` };
  return [role(metadata, rules), binding(metadata, { kind: 'ClusterRole', ...metadata }, subjects)];
}
