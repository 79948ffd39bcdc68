import type { KubeObject, ObjectMeta } from './objects.ts';

export const RBAC_GROUP = 'rbac.authorization.k8s.io';
const apiVersion = `${RBAC_GROUP}/v1`;

export interface PolicyRule {
  apiGroups: string[];
  resources: string[];
  verbs: string[];
  resourceNames?: string[];
}

export interface Subject {
  kind: 'User' | 'Group' | 'ServiceAccount';
  name: string;
  namespace?: string;
  apiGroup?: string;
}

/** A Role, or a ClusterRole if `metadata` names no namespace. */
export function role(metadata: ObjectMeta, rules: readonly PolicyRule[]): KubeObject {
  return { apiVersion, kind: metadata.namespace ? 'Role' : 'ClusterRole', metadata, rules };
}

/** A RoleBinding, or a ClusterRoleBinding if `metadata` names no namespace. */
export function binding(metadata: ObjectMeta, to: { kind: string; name: string }, subjects: Subject[]): KubeObject {
  const kind = metadata.namespace ? 'RoleBinding' : 'ClusterRoleBinding';
  return { apiVersion, kind, metadata, roleRef: { apiGroup: RBAC_GROUP, ...to }, subjects };
}

/** The rule, unless there are no names: RBAC reads an empty list as every name. */
export function limitedTo(resourceNames: string[], rule: PolicyRule): PolicyRule[] {
  return resourceNames.length > 0 ? [{ ...rule, resourceNames }] : [];
}
