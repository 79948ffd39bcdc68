// What tenants' members can and cannot do. The operator is stopped first, since the policies must hold without it.
import { beforeAll, describe, expect, test } from 'vitest';
import { eventually, useTenon } from '../../support/cluster.ts';
import {
  CONFIG,
  configure,
  namespace,
  provision,
  quota,
  rbac,
  roleBinding,
  soonAllows,
  soonRefuses,
} from './fixture.ts';
import { tenant, TENANT_LABEL } from './fixture.ts';

const values = {
  trustedNamespaces: ['extensions'],
  bypassedGroups: ['bypassed'],
  onboarding: { operatorNamespace: 'bao' },
};
const cluster = useTenon({ values });
const DRY = { dryRun: true };
const ENFORCE = 'pod-security.kubernetes.io/enforce';
const NODE_SELECTOR = 'scheduler.alpha.kubernetes.io/node-selector';
let alice;
let strict;

const object = (apiVersion, kind, fields, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { name: 'probe', namespace: 'strict-dev', ...metadata },
  ...fields,
});
const podSpec = (spec = {}, container = {}) => ({
  serviceAccountName: 'app',
  containers: [{ name: 'app', image: 'registry.example/app', ...container }],
  ...spec,
});
const template = (spec) => ({ metadata: { labels: { app: 'x' } }, spec });
const deployment = (spec, metadata) =>
  object(
    'apps/v1',
    'Deployment',
    { spec: { selector: { matchLabels: { app: 'x' } }, template: template(spec) } },
    metadata,
  );

beforeAll(async () => {
  alice = cluster.as('alice');
  strict = cluster.as('strict-owner');
  const custom = [{ labelSelector: { matchLabels: { tier: 'root' } }, owner: { clusterRoles: ['cluster-admin'] } }];
  await cluster.waitFor('IntegrationConfig', CONFIG);
  await configure(cluster, {
    accessControl: {
      privileged: {
        namespaces: ['^infra-', ''],
        users: ['', 'robot', '^ops-'],
        serviceAccounts: ['^system:serviceaccount:argo:'],
        groups: ['sre'],
      },
      namespaceAccessPolicy: { deny: { privilegedNamespaces: { users: ['ops-intern'] } } },
      rbac: { tenantRoles: { custom } },
    },
    tenantPolicies: { network: { disableNodePortServices: true, disableHostPorts: true } },
  });
  await cluster.apply([quota('open', { secrets: 5 }), tenant('waiting', { quota: 'missing' })]);
  const metadata = {
    common: { labels: { [ENFORCE]: 'baseline' } },
    specific: [{ namespaces: ['acme-root'], labels: { tier: 'root' } }],
  };
  await provision(
    cluster,
    tenant('acme', {
      accessControl: { owners: { users: ['alice'], groups: ['acme-leads'] }, editors: { users: ['eddie'] } },
      namespaces: { withTenantPrefix: ['dev', 'root'], metadata, sandboxes: { enabled: true, private: true } },
    }),
    tenant('globex'),
    tenant('strict', {
      storageClasses: { allowed: ['fast'] },
      ingressClasses: { allowed: ['public'] },
      podPriorityClasses: { allowed: ['', 'low'] },
      imageRegistries: { allowed: ['registry.example', 'ghcr.io/strict'] },
      serviceAccounts: { denied: ['default'] },
      hostValidationConfig: {
        allowed: ['shop.example', '*.shop.example'],
        allowedRegex: String.raw`^\w+\.apps\.example$`,
        denyWildcards: true,
      },
    }),
  );
  await cluster.waitForCondition('Tenant', 'waiting', 'Ready', 'False');
  await eventually(async () => expect((await cluster.get('Quota', 'open')).status.tenantCount).toBe(3));
  await cluster.operator.stop();

  // As a cluster might have left over from another operator: RBAC alone then stops nobody.
  const rules = [
    { apiGroups: [''], resources: ['namespaces', 'namespaces/status', 'namespaces/finalize'], verbs: ['*'] },
  ];
  await cluster.apply([
    rbac('ClusterRole', { name: 'wide' }, { rules }),
    rbac(
      'ClusterRoleBinding',
      { name: 'wide' },
      { roleRef: { kind: 'ClusterRole', name: 'wide' }, subjects: [{ kind: 'Group', name: 'wide' }] },
    ),
    object('v1', 'ServiceAccount', {}, { name: 'app' }),
    { apiVersion: 'scheduling.k8s.io/v1', kind: 'PriorityClass', metadata: { name: 'high' }, value: 9 },
  ]);
  await soonRefuses(alice, namespace('infra-x', 'acme'), 'reserved');
  await soonRefuses(strict, object('v1', 'Service', { spec: { type: 'NodePort', ports: [{ port: 80 }] } }), 'NodePort');
});

describe('creating a namespace', () => {
  test.each([
    ['with its label', namespace('web', 'acme')],
    ['with a label of its own', namespace('web', 'acme', { team: 'web' })],
    ["with the Tenant's Pod Security level", namespace('web', 'acme', { [ENFORCE]: 'baseline' })],
  ])('an owner may, %s', async (_, manifest) => {
    await expect(alice.create(manifest, DRY)).resolves.toBeDefined();
    await expect(cluster.as('lee', ['acme-leads']).create(manifest, DRY)).resolves.toBeDefined();
  });

  test.each([
    ['no label', namespace('web'), "'alice' cannot 'create' namespace 'web' without label 'stakater.com/tenant'"],
    ["another tenant's label", namespace('web', 'globex'), 'ask to be made an owner'],
    ['the label of no tenant', namespace('web', 'nobody'), 'ask to be made an owner'],
    ['a privileged name and no label', namespace('infra-x'), TENANT_LABEL],
    ['a system name', namespace('kube-x', 'acme'), 'reserved'],
    ['a trusted name', namespace('extensions', 'acme'), 'reserved'],
    ["the OpenBao operator's name", namespace('bao', 'acme'), 'reserved'],
    ['a name that a waiting Tenant lists', namespace('waiting-dev', 'acme'), 'reserved'],
    ["a future member's sandbox", namespace('acme-carol-sandbox', 'acme'), 'reserved'],
    ['another Pod Security level', namespace('web', 'acme', { [ENFORCE]: 'privileged' }), ENFORCE],
    ["another namespace's role-selecting label", namespace('web', 'acme', { tier: 'root' }), "'tier'"],
    ['a node selector', namespace('web', 'acme', {}, { [NODE_SELECTOR]: 'gpu=true' }), NODE_SELECTOR],
    ["Tenon's annotations", namespace('web', 'acme', {}, { 'tenon.dev/listed-by': 'globex' }), 'tenon.dev/listed-by'],
  ])('an owner may not, with %s', async (_, manifest, text) => {
    const refusal = await alice.create(manifest, DRY).catch((error) => error);
    expect(refusal).toMatchObject({ status: 403, message: expect.stringContaining(text) });
    expect(refusal.message).toContain(TENANT_LABEL);
  });

  test('editors, and the owners of a waiting Tenant, may not', async () => {
    await expect(cluster.as('eddie').create(namespace('web', 'acme'), DRY)).rejects.toThrow('cannot create resource');
    await expect(cluster.as('waiting-owner').create(namespace('web', 'waiting'), DRY)).rejects.toThrow('cannot create');
  });

  test.each([
    ['robot', [], true],
    ['not-a-robot', [], false],
    ['ops-lead', [], true],
    ['system:serviceaccount:argo:controller', [], true],
    ['anyone', ['sre'], true],
    ['anyone', ['bypassed'], true],
    ['anyone', [], false],
  ])('outside any tenant, %s in %j is allowed: %s', async (user, groups, allowed) => {
    const attempt = cluster.as(user, ['wide', ...groups]).create(namespace('tools'), DRY);
    await (allowed ? expect(attempt).resolves.toBeDefined() : expect(attempt).rejects.toThrow(TENANT_LABEL));
  });

  test('a privileged name needs no label, but a denied user may not have it', async () => {
    await expect(cluster.as('anyone', ['wide']).create(namespace('infra-x'), DRY)).resolves.toBeDefined();
    await expect(cluster.as('ops-intern', ['wide']).create(namespace('infra-x'), DRY)).rejects.toThrow('denies it');
  });
});

describe('changing a namespace', () => {
  test('an owner may label and delete their own, and by RBAC not touch another', async () => {
    await expect(alice.patch('Namespace', 'acme-dev', { metadata: { labels: { a: 'b' } } })).resolves.toBeDefined();
    await expect(alice.list('Namespace')).rejects.toThrow('cannot list');
    await expect(alice.get('Namespace', 'globex-dev')).rejects.toThrow('cannot get');
    await expect(alice.apply(namespace('globex-dev', 'acme'))).rejects.toThrow('cannot patch');
    await expect(alice.delete('Namespace', 'acme-alice-sandbox')).resolves.toBeDefined();
  });

  describe.each([undefined, 'status'])('through the subresource %s', (subresource) => {
    test.each([
      ['acme-dev', { labels: { [TENANT_LABEL]: 'globex' } }],
      ['acme-dev', { labels: { [TENANT_LABEL]: null } }],
      ['acme-dev', { labels: { [ENFORCE]: null } }],
      ['acme-dev', { labels: { [ENFORCE]: 'privileged' } }],
      ['acme-dev', { labels: { tier: 'root' } }],
      ['acme-dev', { labels: { 'tenon.dev/tenant-rules': null } }],
      ['acme-dev', { annotations: { 'tenon.dev/deny-host-ports': null } }],
      ['acme-dev', { annotations: { [NODE_SELECTOR]: '' } }],
      ['globex-dev', { labels: { harmless: 'yes' } }],
      ['globex-dev', { labels: { [TENANT_LABEL]: 'acme' } }],
      ['default', { labels: { [TENANT_LABEL]: 'acme' } }],
    ])('an owner may not patch %s with %j', async (name, metadata) => {
      const attempt = cluster.as('alice', ['wide']).patch('Namespace', name, { metadata }, { subresource });
      await expect(attempt).rejects.toThrow(TENANT_LABEL);
    });
  });

  test('nor get there by apply, finalize or delete', async () => {
    const wide = cluster.as('alice', ['wide']);
    await expect(wide.apply(namespace('acme-dev', 'globex'))).rejects.toThrow(TENANT_LABEL);
    await expect(wide.update(namespace('acme-dev', 'globex'), { subresource: 'finalize' })).rejects.toThrow(
      TENANT_LABEL,
    );
    await expect(wide.delete('Namespace', 'globex-dev')).rejects.toThrow(TENANT_LABEL);
  });

  test("an owner may not fill the annotations, which would make Tenon's own writes fail", async () => {
    const pad = (size) =>
      alice.patch('Namespace', 'acme-dev', { metadata: { annotations: { a: 'é'.repeat(size) } } }, DRY);
    await expect(pad(30_000)).resolves.toBeDefined();
    await expect(pad(120_000)).rejects.toThrow('128 KiB');
  });

  test('other tools keep their rights on namespaces outside any tenant', async () => {
    const tool = cluster.as('tool', ['wide']);
    await expect(
      tool.patch('Namespace', 'default', { metadata: { labels: { [ENFORCE]: 'baseline' } } }, DRY),
    ).resolves.toBeDefined();
    await expect(
      tool.patch('Namespace', 'default', { metadata: { labels: { [TENANT_LABEL]: 'acme' } } }),
    ).rejects.toThrow(TENANT_LABEL);
  });

  test('a private sandbox is closed to the other members', async () => {
    await expect(cluster.as('eddie').list('Secret', { namespace: 'acme-eddie-sandbox' })).resolves.toEqual([]);
    await expect(alice.list('Secret', { namespace: 'acme-eddie-sandbox' })).rejects.toThrow('cannot list');
  });
});

describe('RoleBindings', () => {
  const account = (namespace) => ({ kind: 'ServiceAccount', name: 'app', namespace });
  const user = (name) => ({ kind: 'User', name });
  const group = (name) => ({ kind: 'Group', name });

  test("an owner may bind the tenant's own members and ServiceAccounts", async () => {
    const subjects = [
      account(),
      account(''),
      account('acme-root'),
      user('eddie'),
      group('acme-leads'),
      group('system:serviceaccounts:acme-dev'),
    ];
    await expect(alice.create(roleBinding('acme-dev', 'ours', subjects))).resolves.toBeDefined();
    await expect(alice.patch('RoleBinding', 'acme-dev/ours', { subjects: [user('globex-owner')] })).rejects.toThrow(
      'not part of',
    );
  });

  test.each([
    account('globex-dev'),
    user('globex-owner'),
    user('system:serviceaccount:globex-dev:app'),
    group('system:serviceaccounts:globex-dev'),
    group('system:serviceaccounts'),
    group('system:authenticated'),
    group('eddie'),
  ])('an owner may not bind %j', async (subject) => {
    const attempt = alice.create(roleBinding('acme-dev', 'theirs', [user('eddie'), account('acme-root'), subject]));
    await expect(attempt).rejects.toThrow("is not part of Tenant 'acme'");
  });
});

describe("the Tenant's own objects", () => {
  test('are out of reach even of an owner who is cluster-admin in the namespace', async () => {
    const target = 'acme-root/tenant-quota';
    const refusal = 'belongs to the Tenant';
    await expect(alice.patch('ResourceQuota', target, { spec: { hard: { secrets: '99' } } })).rejects.toThrow(refusal);
    await expect(alice.patch('ResourceQuota', target, { metadata: { labels: null } })).rejects.toThrow(refusal);
    await expect(
      alice.patch('ResourceQuota', target, { status: { hard: null } }, { subresource: 'status' }),
    ).rejects.toThrow(refusal);
    await expect(alice.delete('ResourceQuota', target)).rejects.toThrow(refusal);
    await expect(alice.delete('RoleBinding', 'acme-root/tenon:editor:edit')).rejects.toThrow(refusal);
    await expect(alice.create(roleBinding('acme-root', 'tenon:viewer:view', []))).rejects.toThrow(
      'choose another name',
    );
  });

  test("nobody can pass off a ResourceQuota as a part of a tenant's budget", async () => {
    await cluster.apply(roleBinding('default', 'mallory', [{ kind: 'User', name: 'mallory' }], 'cluster-admin'));
    const mallory = cluster.as('mallory');
    const plain = object('v1', 'ResourceQuota', {}, { namespace: 'default', name: 'tenant-quota' });
    const labels = { 'tenon.dev/shared-quota': 'acme' };
    await soonAllows(mallory, plain);
    await expect(mallory.create({ ...plain, metadata: { ...plain.metadata, labels } })).rejects.toThrow('budget');
    await mallory.create(plain);
    await expect(mallory.patch('ResourceQuota', plain, { metadata: { labels } })).rejects.toThrow('budget');
  });

  test('a Quota in use cannot be deleted, and the refusal names its Tenants', async () => {
    await cluster.apply(quota('unused'));
    await expect(cluster.delete('Quota', 'open', DRY)).rejects.toThrow(/Quota open is in use.*globex/);
    await cluster.as('admin', ['system:masters', 'bypassed']).delete('Quota', 'open', DRY);
    await cluster.delete('Quota', 'unused');
    expect(await cluster.get('Quota', 'unused')).toBeUndefined();
  });

  test("the tenants account gets no hold on a namespace that is no tenant's", async () => {
    const account = cluster.as(cluster.account('tenants'));
    const grant = roleBinding('kube-system', 'grab', [{ kind: 'User', name: 'alice' }], 'cluster-admin');
    await expect(account.create(grant, DRY)).rejects.toThrow("only in tenants' namespaces");
    for (const metadata of [
      { annotations: { 'tenon.dev/listed-by': 'acme' } },
      { labels: { [ENFORCE]: 'baseline' } },
    ]) {
      await expect(account.patch('Namespace', 'kube-system', { metadata }, DRY)).rejects.toThrow(
        'tenon-tenants-account',
      );
    }
  });

  test('the tenants account cannot take a namespace or grant cluster-wide rights', async () => {
    const account = cluster.as(cluster.account('tenants'));
    await expect(account.apply(namespace('default', 'acme'))).rejects.toThrow('cannot take');
    await expect(account.apply(namespace('globex-dev', 'acme'))).rejects.toThrow('cannot take');
    const grant = {
      roleRef: { kind: 'ClusterRole', name: 'cluster-admin' },
      subjects: [{ kind: 'User', name: 'alice' }],
    };
    await expect(account.create(rbac('ClusterRoleBinding', { name: 'tenon:tenant:x' }, grant))).rejects.toThrow(
      'bind only that',
    );
    const widened = (fields) => account.apply(rbac('ClusterRole', { name: 'tenon:tenant:acme' }, fields), DRY);
    for (const rule of [
      { apiGroups: [''], resources: ['secrets'], verbs: ['get'] },
      { apiGroups: [''], resources: ['namespaces'], verbs: ['create', 'delete'] },
      { nonResourceURLs: ['*'], verbs: ['get', 'list', 'watch'] },
    ]) {
      await expect(widened({ rules: [rule] })).rejects.toThrow('tenon-tenants-account');
    }
    await expect(widened({ aggregationRule: { clusterRoleSelectors: [{}] } })).rejects.toThrow(/aggregationRule|only/);
  });
});

describe("a Tenant's rules", () => {
  const pod = (...parts) => object('v1', 'Pod', { spec: podSpec(...parts) });
  const cronJob = (spec) =>
    object('batch/v1', 'CronJob', {
      spec: { schedule: '@daily', jobTemplate: { spec: { template: template({ ...spec, restartPolicy: 'Never' }) } } },
    });
  const claim = (spec, annotations) =>
    object(
      'v1',
      'PersistentVolumeClaim',
      { spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, ...spec } },
      { annotations },
    );
  const ingress = (host, spec, annotations) =>
    object(
      'networking.k8s.io/v1',
      'Ingress',
      { spec: { ingressClassName: 'public', rules: [{ host }], ...spec } },
      { annotations },
    );
  const image = (name) => podSpec({}, { image: name });

  test.each([
    ['a pod', pod()],
    ['an image under a listed path', deployment(image('ghcr.io/strict/app:1'))],
    ['a listed priority class', cronJob(podSpec({ priorityClassName: 'low' }))],
    ['a container port', pod({}, { ports: [{ containerPort: 80 }] })],
    ['a listed storage class', claim({ storageClassName: 'fast' })],
    ['a claim that awaits the default class', claim({})],
    ['a listed host', ingress('shop.example', { tls: [{ hosts: ['shop.example'] }, {}] })],
    ['a matching host', ingress('web.apps.example')],
    ['a ClusterIP Service', object('v1', 'Service', { spec: { ports: [{ port: 80 }] } })],
  ])('allow %s', async (_, manifest) => {
    await expect(strict.create(manifest, DRY)).resolves.toBeDefined();
  });

  test.each([
    ['no registry', deployment(image('nginx')), "image 'nginx'"],
    ['a look-alike registry', cronJob(image('registry.example.evil/app')), 'registry'],
    ['another path', deployment(image('ghcr.io/strictly/app')), 'registry'],
    ['an init container', pod({ initContainers: [{ name: 'init', image: 'docker.io/x' }] }), "image 'docker.io/x'"],
    ['a priority class', pod({ priorityClassName: 'high' }), "priority class 'high'"],
    [
      'the default account, unnamed',
      deployment(podSpec({ serviceAccountName: undefined })),
      "service account 'default'",
    ],
    [
      'the default account, by the old field',
      deployment(podSpec({ serviceAccountName: undefined, serviceAccount: 'default' })),
      "service account 'default'",
    ],
    ['a StatefulSet', { ...deployment(image('nginx')), kind: 'StatefulSet' }, "image 'nginx'"],
    ['a DaemonSet', { ...deployment(image('nginx')), kind: 'DaemonSet' }, "image 'nginx'"],
    ['a ReplicaSet', { ...deployment(image('nginx')), kind: 'ReplicaSet' }, "image 'nginx'"],
    ['a Job', object('batch/v1', 'Job', cronJob(image('nginx')).spec.jobTemplate), "image 'nginx'"],
    ['a host port', deployment(podSpec({}, { ports: [{ containerPort: 80, hostPort: 80 }] })), 'hostPort'],
    [
      "a port on the host's network",
      deployment(podSpec({ hostNetwork: true }, { ports: [{ containerPort: 80 }] })),
      'hostPort',
    ],
    [
      'a storage class',
      claim({ storageClassName: 'gold' }),
      "storage class 'gold' is not allowed for this tenant: use one of 'fast'",
    ],
    [
      'a storage class by annotation',
      claim({}, { 'volume.beta.kubernetes.io/storage-class': 'gold' }),
      "storage class 'gold'",
    ],
    ['a volume without a class', claim({ volumeName: 'static' }), "storage class ''"],
    ['no ingress class', ingress('shop.example', { ingressClassName: undefined }), "ingress class ''"],
    [
      'an ingress class by annotation',
      ingress('shop.example', { ingressClassName: undefined }, { 'kubernetes.io/ingress.class': 'internal' }),
      "'internal'",
    ],
    ['a host', ingress('bank.example'), "host 'bank.example'"],
    ['a host in TLS', ingress('shop.example', { tls: [{ hosts: ['bank.example'] }] }), "host 'bank.example'"],
    ['a listed wildcard', ingress('*.shop.example'), 'no wildcard'],
    ['a rule for every host', ingress(undefined), "host ''"],
  ])('refuse %s', async (_, manifest, text) => {
    await expect(strict.create(manifest, DRY)).rejects.toThrow(text);
  });

  test('bind no other tenant and no bypassed group, and judge only what an update adds', async () => {
    await soonAllows(alice, deployment(image('nginx'), { namespace: 'acme-dev' }));
    await cluster.apply(roleBinding('strict-dev', 'bypassed', [{ kind: 'Group', name: 'bypassed' }], 'edit'));
    const old = podSpec(
      { serviceAccountName: 'default' },
      { image: 'nginx', ports: [{ containerPort: 80, hostPort: 80 }] },
    );
    await soonAllows(cluster.as('anyone', ['bypassed']), deployment(old));
    await cluster
      .as('anyone', ['bypassed'])
      .create([deployment(old), ingress('bank.example'), claim({ storageClassName: 'gold' })]);
    for (const kind of ['Deployment', 'Ingress', 'PersistentVolumeClaim']) {
      await expect(strict.patch(kind, 'strict-dev/probe', { metadata: { labels: { a: 'b' } } })).resolves.toBeDefined();
    }
    const newImage = [{ op: 'replace', path: '/spec/template/spec/containers/0/image', value: 'redis' }];
    await expect(strict.patch('Deployment', 'strict-dev/probe', newImage)).rejects.toThrow("image 'redis'");
  });

  test('on node ports hold in every namespace but the privileged', async () => {
    const spec = { type: 'NodePort', ports: [{ port: 80 }] };
    const create = (namespace) => cluster.create(object('v1', 'Service', { spec }, { namespace }), DRY);
    await cluster.namespace('infra-edge');
    await expect(create('default')).rejects.toThrow('NodePort');
    await expect(create('infra-edge')).resolves.toBeDefined();
  });

  test('cover Routes', async () => {
    const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
    const versions = [{ name: 'v1', served: true, storage: true, schema }];
    await cluster.apply({
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: 'routes.route.openshift.io' },
      spec: { group: 'route.openshift.io', scope: 'Namespaced', names: { kind: 'Route', plural: 'routes' }, versions },
    });
    const route = (spec) => object('route.openshift.io/v1', 'Route', { spec });
    await soonAllows(cluster, route({ host: 'shop.example' }));
    await soonRefuses(cluster, route({ host: 'bank.example' }), "host 'bank.example'");
    await soonRefuses(cluster, route({ host: 'www.shop.example', wildcardPolicy: 'Subdomain' }), 'no wildcard');
  });

  test('cover debug containers', async () => {
    await strict.create(pod());
    const spec = { ephemeralContainers: [{ name: 'debug', image: 'busybox' }] };
    const attempt = cluster.patch('Pod', 'strict-dev/probe', { spec }, { subresource: 'ephemeralcontainers' });
    await expect(attempt).rejects.toThrow("image 'busybox'");
  });

  test('cannot be stored with an invalid expression', async () => {
    await expect(cluster.apply(tenant('bad', { hostValidationConfig: { allowedRegex: '(' } }))).rejects.toThrow('RE2');
    const spec = { accessControl: { privileged: { users: ['(?=x)'] } } };
    await expect(cluster.patch('IntegrationConfig', CONFIG, { spec })).rejects.toThrow('RE2');
  });
});
