import type { Settings } from '../../engine/settings.ts';
import type { KubeObject } from '../../kube/objects.ts';

const GROUP = 'tenantoperator.stakater.com';
export const TENANT = { apiVersion: `${GROUP}/v1beta3`, kind: 'Tenant' };
export const QUOTA = { apiVersion: `${GROUP}/v1beta1`, kind: 'Quota' };
export const CONFIG = { apiVersion: `${GROUP}/v1beta1`, kind: 'IntegrationConfig' };
export const RESOURCE_QUOTA = { apiVersion: 'v1', kind: 'ResourceQuota' };

export const CONFIG_NAME = 'tenant-operator-config';
export const RESOURCE_QUOTA_NAME = 'tenant-quota';
/** Only Tenon may give a RoleBinding in a tenant's namespace such a name. */
export const BINDING_PREFIX = 'tenon:';

/** A namespace that carries it belongs to the tenant that it names. */
export const TENANT_LABEL = 'stakater.com/tenant';
export const QUOTA_LABEL = 'stakater.com/quota';
export const TENANT_ANNOTATION = 'stakater.com/current-tenant';

/** On every object that a Tenant holds. */
export const HELD_LABEL = 'tenon.dev/tenant';
/** On the ResourceQuotas of a tenant that has several: only they need the webhook. */
export const SHARED_QUOTA_LABEL = 'tenon.dev/shared-quota';
/** On a namespace whose annotations hold rules: only there do the chart's policies run. */
export const RULES_LABEL = 'tenon.dev/tenant-rules';
/** Names the Tenant that lists the namespace, which may therefore put a lost label back. */
export const LISTED_ANNOTATION = 'tenon.dev/listed-by';
export const SANDBOX_ANNOTATION = 'tenon.dev/sandbox-of';

export function tenantOf({ metadata }: KubeObject): string | undefined {
  return metadata.labels?.[TENANT_LABEL] ?? metadata.annotations?.[LISTED_ANNOTATION];
}

/** The chart's policy lets the tenants account write only ClusterRoles whose names start so. */
export function clusterRoleName(tenant: KubeObject, { release }: Settings): string {
  return `${release}:tenant:${tenant.metadata.name}`;
}

export function unique<Item>(items: Iterable<Item>): Item[] {
  return [...new Set(items)];
}
