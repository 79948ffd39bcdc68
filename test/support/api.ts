// Quick in-process access to a test cluster. A kind is a name such as 'ConfigMap', or {apiVersion, kind}.
// A target is 'namespace/name', or 'name' for a cluster-scoped object or one in `default`.
import { setTimeout as sleep } from 'node:timers/promises';
import { CORE_SCHEMA, loadAll } from 'js-yaml';
import { Client } from '../../src/kube/client.ts';
import { Discovery } from '../../src/kube/discovery.ts';
import { isStatus } from '../../src/kube/errors.ts';

/** Retries until `check` stops throwing, and returns its result. Returning false is not a failure: assert. */
export async function eventually(check, { timeout = 30_000, interval = 100 } = {}) {
  for (const deadline = Date.now() + timeout; ; await sleep(interval)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

export const conditionOf = (object, type) => object?.status?.conditions?.find((entry) => entry.type === type);

function parseTarget(target) {
  if (typeof target !== 'string') return target.metadata ?? target;
  const [name, namespace = 'default'] = target.split('/').reverse();
  return { name, namespace };
}

const toObjects = (manifests) =>
  [manifests]
    .flat()
    .flatMap((entry) => (typeof entry === 'string' ? loadAll(entry, null, { schema: CORE_SCHEMA }) : entry))
    .filter(Boolean);

export function connect(credentials, shared = { clients: [] }) {
  const client = new Client(credentials);
  shared.clients.push(client);
  const discovery = (shared.discovery ??= new Discovery(client));

  async function resource(kind) {
    if (typeof kind !== 'string') return discovery.resolve(kind);
    const among = async (catalog) => (await catalog.all()).find((served) => served.kind === kind);
    // A fresh catalog knows of CRDs that were added since the first was read.
    const found = (await among(discovery)) ?? (await among(new Discovery(client)));
    if (!found) throw new Error(`the cluster has no kind ${kind}`);
    return found;
  }

  /** Takes YAML text, an object, or a list of either. Resolves with the last object, as stored. */
  const writer =
    (verb) =>
    async (manifests, { namespace = 'default', ...options } = {}) => {
      let stored;
      for (const object of toObjects(manifests)) {
        const served = await resource(object);
        const placed = served.namespaced ? { ...object, metadata: { namespace, ...object.metadata } } : object;
        stored = await client[verb](served, placed, { fieldManager: 'test', strict: true, ...options });
      }
      return stored;
    };

  const api = {
    client,
    discovery,
    resource,
    apply: writer('apply'),
    create: writer('create'),
    update: writer('update'),

    /** Undefined if it is absent. */
    get: async (kind, target, options) => client.get(await resource(kind), parseTarget(target), options),

    /** Options: namespace, labelSelector, fieldSelector. */
    list: async (kind, options) => (await client.list(await resource(kind), options)).items,

    /** A merge patch, or a JSON patch if `body` is a list. Options: subresource, dryRun, fieldManager. */
    async patch(kind, target, body, options) {
      const type = Array.isArray(body) ? 'json' : 'merge';
      return client.patch(await resource(kind), parseTarget(target), type, body, { fieldManager: 'edit', ...options });
    },

    /** Does not wait for the object to go, and does not mind if it is absent. */
    async delete(kind, target, options) {
      return client.delete(await resource(kind), parseTarget(target), options).catch((error) => {
        if (!isStatus(error, 404)) throw error;
      });
    },

    namespace: (name, labels = {}, annotations = {}) =>
      api.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels, annotations } }),

    condition: async (kind, target, type = 'Ready') => conditionOf(await api.get(kind, target), type),

    /** Waits for the object to exist, and returns it. */
    waitFor: (kind, target, options) =>
      eventually(async () => (await api.get(kind, target)) ?? fail(`${kind} ${describe(target)} is absent`), options),

    waitUntilGone: (kind, target, options) =>
      eventually(async () => {
        const object = await api.get(kind, target);
        if (object) fail(`${kind} ${describe(target)} is still there: ${JSON.stringify(object)}`);
      }, options),

    /** Waits for a condition of the current generation to be `expected` ('True', 'False/Reason'), and returns it. */
    waitForCondition: (kind, target, type = 'Ready', expected = 'True', options = undefined) =>
      eventually(async () => {
        const object = await api.get(kind, target);
        const condition = conditionOf(object, type);
        const stale = condition?.observedGeneration < object?.metadata.generation;
        if (!stale && [condition?.status, `${condition?.status}/${condition?.reason}`].includes(expected)) {
          return condition;
        }
        fail(`${kind} ${describe(target)} is not ${type}=${expected}: ${JSON.stringify(object?.status, null, 2)}`);
      }, options),

    /** The same helpers, impersonating a user. */
    as(user, groups = []) {
      const impersonation = { 'impersonate-user': user, ...(groups.length > 0 && { 'impersonate-group': groups }) };
      return connect({ ...credentials, impersonation }, shared);
    },

    disconnect: () => shared.clients.forEach((each) => each.close()),
  };
  return api;
}

const describe = (target) => (typeof target === 'string' ? target : parseTarget(target).name);

function fail(message) {
  throw new Error(message);
}
