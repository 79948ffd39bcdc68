// How to ask each peer for the same fan-out. `settings` are the flags of each run, and `declare` gives the object that
// asks for a revision. `configure` runs before each start and may add flags; `prepare` runs after it. Neither is timed.
import { basename } from 'node:path';
import { configMaps, fanOut, FLEET, isReady, MANAGED_RESOURCE, NAMESPACE, namespace } from '../manifests.ts';
import { until } from '../measure.ts';
import { RELEASE } from '../rig.ts';

const WORKERS = 32;
const UNLIMITED = 10_000;

const named = (kind, id, namespace) => ({ ...kind, metadata: { name: id, namespace, labels: { bench: id } } });

/** It has no flag for workers, and no rate limit to raise. */
const kubensync = {
  args: ['--metrics-bind-address=0', '--health-probe-bind-address=0'],
  settings: { defaults: [] },
  owner: MANAGED_RESOURCE,
  declare: fanOut,
};

const CAPSULE = 'capsule.clastix.io/v1beta2';
const CAPSULE_TENANT = { apiVersion: CAPSULE, kind: 'Tenant', metadata: { name: 'fleet' } };

/** One Tenant holds the fleet. Its webhooks are not registered, which saves it time, so the bench does their part. */
const capsule = {
  listensEverywhere: true,
  args: ['--metrics-addr=0'],
  env: (account) => ({ NAMESPACE: RELEASE.namespace, SERVICE_ACCOUNT: account }),
  async configure({ client, plane }) {
    // It will not start without these names, or without a certificate. With no webhooks listed, nothing calls the URL.
    const unused = { name: 'capsule', client: { url: 'https://127.0.0.1:9443' } };
    const spec = { admission: { validating: unused, mutating: unused } };
    await client.apply({ ...named({ apiVersion: CAPSULE, kind: 'CapsuleConfiguration' }, 'default'), spec });
    return [
      `--webhook-cert-path=${plane.workspace.directory}`,
      `--webhook-cert-name=${basename(plane.certificateFile)}`,
      `--webhook-cert-key=${basename(plane.keyFile)}`,
    ];
  },
  // The tuned run goes first, because taking in the fleet at the default rate limit takes minutes.
  settings: {
    tuned: [`--workers=${WORKERS}`, `--client-connection-qps=${UNLIMITED}`, `--client-connection-burst=${UNLIMITED}`],
    defaults: [],
  },
  owner: { apiVersion: CAPSULE, kind: 'GlobalTenantResource' },
  async prepare({ client, fleet }) {
    await client.apply({ ...CAPSULE_TENANT, spec: { owners: [{ kind: 'User', name: 'owner' }] } });
    const { name, uid } = (await client.get(CAPSULE_TENANT)).metadata;
    const ownerReferences = [{ apiVersion: CAPSULE, kind: 'Tenant', name, uid }];
    const member = ({ metadata }) => ({
      ...NAMESPACE,
      metadata: { ...metadata, labels: { ...FLEET, 'capsule.clastix.io/tenant': name }, ownerReferences },
    });
    await client.applyAll(fleet.map((each) => member(namespace(each))));
    const holdsFleet = async () => (await client.get(CAPSULE_TENANT)).status?.size === fleet.length;
    await until('Capsule to take in the fleet', holdsFleet, { intervalMs: 250 });
    return { join: (object) => client.apply(member(object)) };
  },
  declare: (id, revision) => ({
    ...named(capsule.owner, id),
    spec: {
      tenantSelector: {},
      resources: [{ rawItems: configMaps(id, '{{namespace}}', revision).map(withoutNamespace) }],
    },
  }),
};

const withoutNamespace = (object) => ({ ...object, metadata: { ...object.metadata, namespace: undefined } });

const KRO = 'kro.run/v1alpha1';

/** One instance, whose graph loops over the fleet. A loop's default cap of 1,000 items is lifted in both runs. */
const kro = {
  args: [
    '--metrics-bind-address=0',
    '--health-probe-bind-address=0',
    '--zap-log-level=info',
    '--rgd-max-collection-size=100000',
  ],
  settings: {
    defaults: [],
    tuned: [
      `--dynamic-controller-concurrent-reconciles=${WORKERS}`,
      ...['client-qps', 'client-burst'].map((flag) => `--${flag}=${UNLIMITED}`),
      ...['rate', 'burst'].map((limit) => `--dynamic-controller-rate-limiter-${limit}-limit=${UNLIMITED}`),
    ],
  },
  owner: { apiVersion: KRO, kind: 'FanOut' },
  async prepare({ client }) {
    const objects = configMaps('${schema.metadata.name}', '${member.metadata.name}', '${schema.spec.revision}');
    const graph = {
      ...named({ apiVersion: KRO, kind: 'ResourceGraphDefinition' }, 'fan-out'),
      spec: {
        schema: { apiVersion: 'v1alpha1', kind: kro.owner.kind, spec: { revision: 'string' } },
        resources: [
          { id: 'fleet', externalRef: { ...NAMESPACE, metadata: { selector: { matchLabels: FLEET } } } },
          ...objects.map((template, index) => ({ id: `object${index}`, forEach: [{ member: '${fleet}' }], template })),
        ],
      },
    };
    await client.apply(graph);
    await until("kro's graph", async () => isReady(await client.get(graph)) && client.list(kro.owner));
  },
  declare: (id, revision) => ({ ...named(kro.owner, id, 'default'), spec: { revision } }),
};

export const PEERS = { kubensync, kro, capsule };
