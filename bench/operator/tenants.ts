// Tenants of three namespaces. The floor writes copies of what Tenon made for a first one, and the Tenant's status.
import { OWNER_LABEL } from '../../src/engine/marks.ts';
import { inParallel } from './bare-client.ts';
import { extensionRows } from './extension.ts';
import { NAMESPACE, range, ready } from './manifests.ts';
import { compare, measure, sample, settle, timeUntil, withoutSetup } from './measure.ts';

const TENANT = { apiVersion: 'tenantoperator.stakater.com/v1beta3', kind: 'Tenant' };
const rbac = (kind) => ({ apiVersion: 'rbac.authorization.k8s.io/v1', kind });
const CLUSTER_RBAC = [rbac('ClusterRole'), rbac('ClusterRoleBinding')];
const PROVISIONED = [NAMESPACE, { apiVersion: 'v1', kind: 'ResourceQuota' }, rbac('RoleBinding'), ...CLUSTER_RBAC];
const MODEL = 'model-tenant';
const SAMPLES = 11;

const QUOTA = {
  apiVersion: 'tenantoperator.stakater.com/v1beta1',
  kind: 'Quota',
  metadata: { name: 'small' },
  spec: { resourcequota: { hard: { pods: '10' } } },
};

const tenant = (id, name, kind = TENANT) => ({
  ...kind,
  metadata: { name, labels: { bench: id } },
  spec: {
    quota: QUOTA.metadata.name,
    accessControl: { owners: { groups: [`${name}-owners`] } },
    namespaces: { withTenantPrefix: ['dev', 'stage', 'prod'] },
  },
});

/** Returns a function that writes, under another name, what the model Tenant has, without Tenon's marks. */
async function imitateModel(rig, id, twin) {
  const { client } = rig;
  await client.apply(QUOTA);
  await timeUntil(rig, [ready(MODEL, 1, TENANT)], () => client.apply(tenant(MODEL, MODEL)));
  const { metadata, status } = await client.get(tenant(MODEL, MODEL));
  const lists = PROVISIONED.map((kind) =>
    client.list(kind, { whole: true, labelSelector: `${OWNER_LABEL}=${metadata.uid}` }),
  );
  const objects = (await Promise.all(lists)).flat().map(({ metadata: { name, namespace }, ...content }) => ({
    ...content,
    metadata: { name, namespace, labels: { bench: id } },
    status: undefined,
  }));
  const writes = JSON.stringify([tenant(id, MODEL, twin), ...objects, { ...twin, metadata: { name: MODEL }, status }]);
  return (name) => JSON.parse(writes.replaceAll(MODEL, name));
}

export async function* tenantsScenario(rig) {
  const { client, fleet } = rig;
  const [floorId, id] = [rig.unique('tenant'), rig.unique('tenant')];
  const twin = await rig.twinOf(TENANT);
  const writesOf = await imitateModel(rig, floorId, twin);
  await settle(rig, rig.tenon);
  const names = (count) => range(count).map(() => rig.unique('tenant'));

  async function inTurn(name) {
    for (const object of writesOf(name)) await client.apply(object);
  }
  async function atOnce(name) {
    const [owner, ...objects] = writesOf(name);
    const status = objects.pop();
    const inside = ({ metadata }) => metadata.namespace;
    const stages = [[owner], objects.filter((object) => !inside(object)), objects.filter(inside), [status]];
    for (const stage of stages) await client.applyAll(stage);
  }
  const byFloor = (count, write) =>
    timeUntil(rig, [ready(floorId, count, twin)], () => inParallel(names(count), write));
  const byTenon = (count) =>
    timeUntil(rig, [ready(id, count, TENANT)], () => client.applyAll(names(count).map((name) => tenant(id, name))));

  const floor = await measure(rig, rig.floor, () => byFloor(fleet.length, inTurn));
  // Every ClusterRoleBinding slows the API server's authoriser, so each side starts with none of the other's.
  await rig.clear(floorId, ...CLUSTER_RBAC);
  await rig.startTenon();
  const subject = await measure(rig, rig.tenon, () => byTenon(fleet.length));
  yield withoutSetup({ name: 'Tenants', floor, subject }, fleet.length);

  const oneAtATime = (time) => () => sample(time, (taken) => taken < SAMPLES);
  const sides = { floor: oneAtATime(() => byFloor(1, atOnce)), tenon: oneAtATime(() => byTenon(1)) };
  yield withoutSetup(await compare(rig, 'One more tenant', sides));
  yield* extensionRows(rig, TENANT, twin);
}
