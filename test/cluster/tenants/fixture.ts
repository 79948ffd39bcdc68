import { expect } from 'vitest';
import { eventually, NAMESPACE } from '../../support/cluster.ts';

const GROUP = 'tenantoperator.stakater.com';
export const CONFIG = `${NAMESPACE}/tenant-operator-config`;
export const TENANT_LABEL = 'stakater.com/tenant';

export const quota = (name, hard = {}, spec = {}) => ({
  apiVersion: `${GROUP}/v1beta1`,
  kind: 'Quota',
  metadata: { name },
  spec: { resourcequota: { hard }, ...spec },
});

/** Its owner is the user `<name>-owner`, and its namespace `<name>-dev`, unless `spec` says otherwise. */
export const tenant = (name, spec = {}) => ({
  apiVersion: `${GROUP}/v1beta3`,
  kind: 'Tenant',
  metadata: { name },
  spec: {
    quota: 'open',
    accessControl: { owners: { users: [`${name}-owner`] } },
    namespaces: { withTenantPrefix: ['dev'] },
    ...spec,
  },
});

export const namespace = (name, owner = undefined, labels = {}, annotations = {}) => ({
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: { name, labels: { ...(owner && { [TENANT_LABEL]: owner }), ...labels }, annotations },
});

export const rbac = (kind, metadata, fields) => ({
  apiVersion: 'rbac.authorization.k8s.io/v1',
  kind,
  metadata,
  ...fields,
});

export const roleBinding = (namespace, name, subjects, role = 'view') =>
  rbac('RoleBinding', { namespace, name }, { roleRef: { kind: 'ClusterRole', name: role }, subjects });

export async function provision(cluster, ...tenants) {
  await cluster.apply(tenants);
  for (const { metadata } of tenants) await cluster.waitForCondition('Tenant', metadata.name);
}

/** Replaces the IntegrationConfig's spec. */
export async function configure(cluster, spec) {
  await cluster.patch('IntegrationConfig', CONFIG, [{ op: 'add', path: '/spec', value: spec }]);
  await cluster.waitForCondition('IntegrationConfig', CONFIG);
}

/** The API server takes a moment to load a policy, or a namespace's new rules. */
export const soonRefuses = (api, object, text) =>
  eventually(() => expect(api.create(object, { dryRun: true })).rejects.toThrow(text));
export const soonAllows = (api, object) => eventually(() => api.create(object, { dryRun: true }));
