// The control plane, the fleet of namespaces and the operator that all scenarios of a run share.
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { startControlPlane } from '../../src/sandbox/control-plane.ts';
import { freeAddress } from '../../src/sandbox/loopback.ts';
import { createOperator, installChart, packagePath } from '../../src/sandbox/tenon.ts';
import { BareClient, inParallel } from './bare-client.ts';
import { CRD, FLEET, labelled, namespace, range } from './manifests.ts';
import { settle, until } from './measure.ts';
import { AuditLog } from './usage.ts';

export const RELEASE = { name: 'tenon', namespace: 'tenon-system' };

const TWIN_GROUP = 'floor.example.com';
const READS = { apiGroups: ['tenantoperator.stakater.com'], resources: ['tenants'], verbs: ['get', 'list', 'watch'] };
const WRITES = {
  apiGroups: [''],
  resources: ['configmaps', 'secrets'],
  verbs: [...READS.verbs, 'create', 'patch', 'delete'],
};

export class Rig {
  floor = { account: 'floor', pid: process.pid };
  #names = 0;
  #twins = new Set();

  static async start(options) {
    const plane = await startControlPlane({
      auditNamespace: RELEASE.namespace,
      controllers: [],
      etcdFlags: { 'quota-backend-bytes': String(8 * 2 ** 30) },
      keepFiles: options.keep,
      report: options.report,
    });
    const rig = new Rig(plane, options);
    await plane.kubectl(['create', 'namespace', RELEASE.namespace]);
    const connect = (token) => new BareClient(plane.url, readFileSync(plane.certificateFile), token);
    rig.floor.token = await rig.adminToken(rig.floor.account);
    rig.client = connect(rig.floor.token);
    // As the administrator, its watches and checks are not counted, and do not queue behind a flood of writes.
    rig.observer = connect(JSON.parse(readFileSync(plane.kubeconfig, 'utf8')).users[0].user.token);
    await rig.client.applyAll(rig.fleet.map((name) => namespace(name, FLEET)));
    return rig;
  }

  constructor(plane, options) {
    this.plane = plane;
    this.options = options;
    this.audit = new AuditLog(plane.auditLog);
    this.fleet = range(options.size).map((index) => `team-${index}`);
  }

  /** A name that nothing else in this run has. */
  unique = (prefix) => `${prefix}-${this.#names++}`;

  /** Of a new ServiceAccount, so that its requests are audited and queued as Tenon's are. */
  async adminToken(account) {
    const kubectl = (...args) => this.plane.kubectl([`--namespace=${RELEASE.namespace}`, 'create', ...args]);
    await kubectl('serviceaccount', account);
    await kubectl(
      'clusterrolebinding',
      account,
      '--clusterrole=cluster-admin',
      `--serviceaccount=${RELEASE.namespace}:${account}`,
    );
    return (await kubectl('token', account, '--duration=24h')).trim();
  }

  /** Each scenario gets a new process, so that its memory is its own. */
  async startTenon() {
    if (!this.tenon) {
      const release = { ...RELEASE, webhookAddress: await freeAddress() };
      const values = { templates: { extraRules: [WRITES, READS] }, managedResources: { extraRules: [WRITES] } };
      await installChart(this.plane, release, values);
      const profiler = pathToFileURL(packagePath('bench/operator/profiler.mjs'));
      const env = this.options.profile ? { NODE_OPTIONS: `--import=${profiler}` } : {};
      this.tenon = Object.assign(await createOperator(this.plane, release, { env }), { account: RELEASE.name });
    }
    await this.tenon.restart('SIGTERM');
    await settle(this, this.tenon);
  }

  /** A copy of one of Tenon's kinds that Tenon does not watch, so that the floor pays for owners and statuses too. */
  async twinOf({ apiVersion, kind }) {
    const [group, version] = apiVersion.split('/');
    const twin = { apiVersion: `${TWIN_GROUP}/${version}`, kind };
    if (this.#twins.has(kind)) return twin;
    this.#twins.add(kind);
    const named = (suffix) => ({ ...CRD, metadata: { name: `${kind.toLowerCase()}s.${suffix}` } });
    const { spec } = await this.client.get(named(group));
    await this.client.apply({ ...named(TWIN_GROUP), spec: { ...spec, group: TWIN_GROUP } });
    await until(`the copy of ${kind}`, () => this.client.list(twin));
    return twin;
  }

  /** Deletes what one side of a scenario wrote, finalizers or not. Its controller must not be running. */
  async clear(id, ...kinds) {
    for (const kind of kinds) await this.deleteNow(await this.client.list(kind, labelled(id)));
  }

  async deleteNow(objects) {
    const held = objects.filter(({ metadata }) => metadata.finalizers);
    await inParallel(held, (object) => this.client.patch(object, { metadata: { finalizers: null } }));
    await this.client.deleteAll(objects.filter(({ metadata }) => !metadata.deletionTimestamp));
  }

  async stop() {
    this.client.close();
    this.observer.close();
    await this.tenon?.stop();
    await this.plane.stop();
  }
}
