// The harness of the cluster tests. One control plane serves a whole file:
//
//   const cluster = useTenon({ grants: { 'template-operator-v2': ['configmaps'] } });
//   test('…', async () => {
//     await cluster.apply(yamlText);
//     await cluster.waitForCondition('TemplateInstance', 'team-a/web');
//   });
//
// `cluster` has every helper of api.ts. KEEP=1 keeps the logs, under the temporary folder as tenon-sandbox-*.
import { readFileSync, statSync } from 'node:fs';
import { afterAll, afterEach, beforeAll } from 'vitest';
import { loadCredentials } from '../../src/kube/credentials.ts';
import { startControlPlane } from '../../src/sandbox/control-plane.ts';
import { freeAddress } from '../../src/sandbox/loopback.ts';
import { createOperator, installChart } from '../../src/sandbox/tenon.ts';
import { connect, eventually } from './api.ts';
import { startBalancer } from './balancer.ts';

export { conditionOf, eventually } from './api.ts';

export const NAMESPACE = 'tenon-system';
export const RELEASE = 'tenon';

const ALL_VERBS = ['get', 'list', 'watch', 'create', 'update', 'patch', 'delete'];
const WRITE_VERBS = ['create', 'update', 'patch', 'delete', 'deletecollection'];

/** A control plane without Tenon. Takes `startControlPlane`'s options; `controllers: []` starts sooner. */
async function startCluster(options = {}) {
  const plane = await startControlPlane({ keepFiles: Boolean(process.env.KEEP), ...options });
  const credentials = await loadCredentials({ kubeconfig: plane.kubeconfig, env: {} });
  const api = connect(credentials);
  return {
    ...api,
    plane,
    credentials,
    /** `(args, {input})`: resolves with the output, rejects with the error text. */
    kubectl: plane.kubectl,
    helm: plane.helm,
    async stop() {
      api.disconnect();
      await plane.stop();
    },
  };
}

/**
 * A control plane with the chart installed and the built operator running as its own ServiceAccount.
 * `grants` maps an account to resources, as for `grant`. `operator` is passed to `createOperator` (args, env).
 * With `start: false` the operators are left for the test to start.
 */
export async function startTenon({
  values = {},
  grants = {},
  replicas = 1,
  start = true,
  operator: operatorOptions = {},
  namespace = NAMESPACE,
  name = RELEASE,
  ...options
} = {}) {
  const release = { name, namespace, webhookAddress: await freeAddress() };
  const prepare = (plane) => installChart(plane, release, values);
  const cluster = await startCluster({ auditNamespace: namespace, prepare, ...options });
  const { plane } = cluster;
  const operators = [];
  const stopBalancer =
    replicas > 1 && (await startBalancer(release.webhookAddress, () => operators.map((each) => each.webhookAddress)));

  const tenon = {
    ...cluster,
    release,
    /** Each has start(), stop(), kill(), restart(), log(), pid and httpUrl. `operator` is the first. */
    operators,
    operator: undefined,

    /** The user name of `<release>-<account>`. */
    account: (account) => `system:serviceaccount:${namespace}:${name}-${account}`,

    /** Resources are 'configmaps' or 'deployments.apps'. Options: verbs, namespace. Returns a function that revokes. */
    grant: (account, resources, scope) => grant(cluster, tenon.account(account), resources, scope),

    /** Runs `helm upgrade --install` with these values over the first ones. */
    upgrade: (changes = {}, args = []) => installChart(plane, release, { ...values, ...changes }, args),

    /** A place in the audit log. */
    mark: () => statSync(plane.auditLog).size,
    /** Tenon's requests that ended since a mark: {verb, resource, subresource, namespace, name, user, code, uri}. */
    requestsSince: (mark = 0) => readAudit(plane.auditLog, mark),
    /** Its writes, leaving out leases, events and access reviews. */
    writesSince: (mark) => tenon.requestsSince(mark).filter(isWrite),

    /** Waits until Tenon has written nothing for `quietMs`, and returns a mark. */
    async settle(quietMs = 1000) {
      return eventually(
        async () => {
          const mark = tenon.mark();
          await new Promise((resolve) => setTimeout(resolve, quietMs));
          const writes = tenon.writesSince(mark);
          if (writes.length > 0) throw new Error(`Tenon is still writing: ${JSON.stringify(writes.slice(0, 5))}`);
          return tenon.mark();
        },
        { timeout: 60_000 },
      );
    },

    async stop() {
      await cluster.stop();
      if (stopBalancer) stopBalancer();
    },
  };

  try {
    for (const [account, resources] of Object.entries(grants)) await tenon.grant(account, resources);
    for (let index = 0; index < replicas; index++) {
      const webhookAddress = replicas > 1 ? await freeAddress() : release.webhookAddress;
      operators.push(
        await createOperator(plane, release, { name: `tenon-${index}`, webhookAddress, ...operatorOptions }),
      );
    }
    tenon.operator = operators[0];
    if (start) await Promise.all(operators.map((operator) => operator.start()));
    return tenon;
  } catch (error) {
    await tenon.stop();
    throw error;
  }
}

/**
 * `startTenon` for the length of a file or a `describe`, filled in before the first test.
 * A failed test prints the end of the operator's log.
 */
export const useTenon = (options) => use(() => startTenon(options));

function use(start) {
  const cluster = {};
  beforeAll(async () => {
    Object.assign(cluster, await start());
  });
  afterEach(({ task }) => {
    if (task.result?.state !== 'fail') return;
    for (const operator of cluster.operators ?? []) console.error(operator.failure('ran during a failed test').message);
  });
  afterAll(() => cluster.stop?.());
  return cluster;
}

async function grant(api, user, resources, { verbs = ALL_VERBS, namespace } = {}) {
  const apiVersion = 'rbac.authorization.k8s.io/v1';
  const rules = [resources].flat().map((resource) => {
    const [plural, ...group] = resource.split('.');
    return { apiGroups: [group.join('.')], resources: [plural], verbs };
  });
  const role = await api.create({ apiVersion, kind: 'ClusterRole', metadata: { generateName: 'grant-' }, rules });
  const { name } = role.metadata;
  const binding = await api.create({
    apiVersion,
    kind: namespace ? 'RoleBinding' : 'ClusterRoleBinding',
    metadata: { name, namespace },
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name },
    subjects: [{ kind: 'User', name: user }],
  });
  return () => api.delete(binding, binding);
}

function readAudit(file, mark) {
  const lines = readFileSync(file).subarray(mark).toString().split('\n').slice(0, -1);
  return (
    lines
      // A mark can fall inside a line that was being written.
      .filter((line) => line.startsWith('{"kind":"Event"'))
      .map((line) => JSON.parse(line))
      // A watch is logged when it starts and again when it ends.
      .filter((event) => event.verb !== 'watch' || event.stage === 'ResponseStarted')
      .map(({ verb, objectRef = {}, user, impersonatedUser, responseStatus, requestURI }) => ({
        verb,
        resource: objectRef.resource,
        subresource: objectRef.subresource,
        namespace: objectRef.namespace,
        name: objectRef.name,
        user: (impersonatedUser ?? user).username,
        code: responseStatus?.code,
        uri: requestURI,
      }))
  );
}

function isWrite({ verb, resource }) {
  return WRITE_VERBS.includes(verb) && !/^(leases|events|\w+reviews)$/.test(resource);
}
