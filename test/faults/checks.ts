// Each check returns its findings as sentences; none means that it passed.
import { isDeepStrictEqual } from 'node:util';
import { HELD_LABEL, TENANT_LABEL } from '../../src/apis/tenants/names.ts';
import { readMarks } from '../../src/engine/marks.ts';
import { describeRef, refOf } from '../../src/kube/objects.ts';
import { keyOf } from './user.ts';
import { inputsOf, SECRET_MARK, tenantName, WIDGET } from './world.ts';

const OWNERS = ['Template', 'TemplateInstance', 'ManagedResource', 'Tenant', 'Quota', 'OpenBaoTenant'];
const KINDS = [
  ...OWNERS,
  ...['Namespace', 'ConfigMap', 'Secret', 'ResourceQuota', 'OpenBaoCluster', WIDGET],
  ...['Role', 'RoleBinding', 'ClusterRole', 'ClusterRoleBinding'],
];

const nameOf = (object) => describeRef(refOf(object));
/** Every object of a world has the seed's id in its name or its namespace's. */
const isOfWorld = ({ name, namespace }) => /\bs\d+\b/.test(`${namespace} ${name}`);

/** The worlds' objects, by key. */
export async function snapshot(cluster) {
  const objects = (await Promise.all(KINDS.map((kind) => cluster.list(kind)))).flat();
  return new Map(objects.filter(({ metadata }) => isOfWorld(metadata)).map((object) => [keyOf(object), object]));
}

/**
 * The user's manifests, plus the namespaces that outlive a mention in a Tenant: whether one that was listed only
 * briefly was ever made depends on timing.
 */
export function finalInputs({ world }, live) {
  const namespaces = [...live.values()].flatMap(({ apiVersion, kind, metadata: { name, labels = {} } }) => {
    const tenant = kind === 'Namespace' && labels[TENANT_LABEL];
    if (world.tenant && tenant === tenantName(world))
      return { apiVersion, kind, metadata: { name, labels: { [TENANT_LABEL]: tenant } } };
    return world.formerTenants[tenant]?.purged === false ? { apiVersion, kind, metadata: { name, labels } } : [];
  });
  return [...inputsOf(world), ...namespaces];
}

const OF_THIS_CLUSTER = /^(tenon\.dev\/(owner|rendered|inventory)|kubernetes\.io\/metadata\.name|.*\/instance-uid)$/;

/** All that a render decides. A Namespace's spec is the API server's. */
function contentOf({ kind, metadata, ...fields }) {
  const lasting = (map = {}) => Object.fromEntries(Object.entries(map).filter(([key]) => !OF_THIS_CLUSTER.test(key)));
  const content = { ...fields, labels: lasting(metadata.labels), annotations: lasting(metadata.annotations) };
  return JSON.parse(
    JSON.stringify({ ...content, status: undefined, ...(kind === 'Namespace' && { spec: undefined }) }),
  );
}

export function differences(rendered, live) {
  const expected = new Map(rendered.map((object) => [keyOf(object), object]));
  const wrong = [...expected].flatMap(([key, object]) => {
    if (!live.has(key)) return `${nameOf(object)} is missing`;
    const [is, should] = [contentOf(live.get(key)), contentOf(object)];
    return Object.keys({ ...is, ...should })
      .filter((field) => !isDeepStrictEqual(is[field], should[field]))
      .map(
        (field) => `${nameOf(object)} has ${field} ${JSON.stringify(is[field])}, not ${JSON.stringify(should[field])}`,
      );
  });
  const strays = [...live].filter(([key, object]) => readMarks(object) && !expected.has(key));
  return [...wrong, ...strays.map(([, object]) => `${nameOf(object)} is not wanted, and still there`)];
}

const purgedTenants = (users) =>
  users.flatMap(({ world }) => Object.keys(world.formerTenants).filter((name) => world.formerTenants[name].purged));

/** What is terminating, has not been purged or released, or has a status that is not caught up. */
export function unfinished(users, live) {
  const purged = purgedTenants(users);
  return [...live.values()].flatMap((object) => {
    const { kind, metadata, status } = object;
    const conditions = JSON.stringify(status?.conditions);
    if (metadata.deletionTimestamp) return `${nameOf(object)} is stuck in Terminating: ${conditions}`;
    if (kind === 'Namespace' && purged.includes(metadata.labels[TENANT_LABEL]))
      return `${nameOf(object)} was not purged`;
    if (metadata.labels?.[HELD_LABEL] && !readMarks(object)) return `${nameOf(object)} was only half released`;
    if (!OWNERS.includes(kind)) return [];
    if (conditions?.includes('Contested')) return `${nameOf(object)} reports a fight that is none: ${conditions}`;
    const summary = status?.conditions?.find(({ type }) => ['Ready', 'Valid', 'Provisioned'].includes(type));
    const isReady = summary?.status === 'True' && summary.observedGeneration === metadata.generation;
    return isReady ? [] : `${nameOf(object)} is not ready: ${conditions}`;
  });
}

/** `recreatedKinds` are those whose CRD was removed in between. */
export function changedUids(users, before, after, recreatedKinds) {
  return users.flatMap(({ wantedThroughout, deletedByHand, bystanders }) => {
    const wanted = [...wantedThroughout]
      .filter((key) => !deletedByHand.has(key))
      .flatMap((key) => before.get(key) ?? []);
    return [...wanted.filter(({ kind }) => !recreatedKinds.includes(kind)), ...bystanders.values()]
      .filter((object) => after.get(keyOf(object))?.metadata.uid !== object.metadata.uid)
      .map((object) => `${nameOf(object)} should have lasted, and was deleted or replaced`);
  });
}

/** `applies` are all that Tenon has sent: a killed API server may have carried out one that it never logged. */
export async function wrongDeletes(cluster, users, audit, applies) {
  const place = (plural, namespace, name) => `${plural} ${plural === 'namespaces' ? '' : (namespace ?? '')}/${name}`;
  const written = new Set(applies.map(({ plural, namespace, name }) => place(plural, namespace, name)));
  const served = await cluster.discovery.all();
  const spared = new Set(
    users
      .flatMap(({ wantedThroughout, bystanders }) => [...wantedThroughout, ...bystanders.keys()])
      .map((key) => key.split('/'))
      .map(([, kind, namespace, name]) => place(served.find((each) => each.kind === kind).plural, namespace, name)),
  );
  const purged = purgedTenants(users);
  return audit
    .filter(({ verb, code }) => verb.startsWith('delete') && code < 300)
    .flatMap(({ resource, namespace, name = '' }) => {
      const object = place(resource, namespace, name);
      if (!written.has(object)) return `Tenon deleted ${object}, which it never wrote`;
      if (spared.has(object)) return `Tenon deleted ${object}, which was wanted throughout or not its own`;
      const isKept =
        resource === 'namespaces' ? !purged.some((tenant) => name.startsWith(`${tenant}-`)) : name.startsWith('kept-');
      return isKept ? `Tenon deleted ${object}, which it should have released` : [];
    });
}

/** `texts` maps a place to all that was ever written there. */
export function leaks(users, texts) {
  const forms = [SECRET_MARK, ...users.flatMap(({ secrets }) => [...secrets].map((value) => btoa(value)))];
  return Object.entries(texts).flatMap(([place, text]) => {
    const at = forms.map((form) => text.indexOf(form)).find((index) => index >= 0);
    return at === undefined ? [] : `a Secret's value is in ${place}: ${text.slice(Math.max(at - 300, 0), at + 100)}`;
  });
}
