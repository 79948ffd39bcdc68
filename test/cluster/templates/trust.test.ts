import { beforeAll, describe, expect, test } from 'vitest';
import { eventually, NAMESPACE as HOME, useTenon } from '../../support/cluster.ts';
import {
  annotate,
  ANYWHERE,
  configMap,
  configMapText,
  declare,
  instance,
  PREFIX,
  secret,
  template,
  waitToMatch,
} from '../../support/manifests.ts';

const cluster = useTenon({
  values: { impersonation: { enabled: true }, trustedNamespaces: ['platform'] },
  grants: { 'template-operator-v2': ['configmaps', 'secrets', 'resourcequotas', 'namespaces'] },
});
const TI = 'TemplateInstance';
const QUOTA = '{apiVersion: v1, kind: ResourceQuota, metadata: {name: "{{ .instance.name }}"}}';
const named = configMapText('{{ .instance.name }}', 'value: {{ index .parameters "p" | default "" | quote }}');
const fromSecret = (namespace) => ({
  p: { valueFrom: { secretKeyRef: { namespace, name: 'private', key: 'key' } }, defaultValue: 'fallback' },
});
const refused = async (target, type, text) =>
  expect((await cluster.waitForCondition(TI, target, type, 'False')).message).toContain(text);

beforeAll(async () => {
  for (const name of ['platform', 'red', 'blue']) await cluster.namespace(name);
  await cluster.apply([
    secret('blue/private', { key: 'hunter2' }),
    template('platform/named', named, { ...ANYWHERE, ...declare('p') }),
  ]);
});

describe.concurrent('the trust table', () => {
  test('a trusted instance reads and writes what the account may', async () => {
    await cluster.apply([
      template('platform/wide', configMapText('wide', 'value: {{ .parameters.p }}', 'namespace: red'), declare('p')),
      instance('platform/wide', undefined, fromSecret('blue')),
    ]);
    await waitToMatch(cluster, 'ConfigMap', 'red/wide', { data: { value: 'hunter2' } });
  });

  test.for([
    ['read-other', fromSecret('blue')],
    ['list-all', { p: { valueFrom: { objectFieldRef: { apiVersion: 'v1', kind: 'Secret', jsonPath: '.items' } } } }],
    [
      'read-cluster',
      {
        p: {
          valueFrom: { objectFieldRef: { apiVersion: 'v1', kind: 'Namespace', namespace: 'red', jsonPath: '.items' } },
        },
      },
    ],
    [
      'select',
      {
        p: {
          valueFrom: {
            objectFieldRef: {
              apiVersion: 'v1',
              kind: 'Secret',
              namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'blue' } },
              jsonPath: '.items',
            },
          },
        },
      },
    ],
  ])('an untrusted instance reads only its own namespace: %s', async ([name, parameters]) => {
    await cluster.apply(instance(`red/${name}`, 'platform/named', parameters));
    await refused(`red/${name}`, 'ParametersValid', 'trustedNamespaces');
  });

  test.for([
    ['other', configMapText('planted', '', 'namespace: blue')],
    ['cluster', '{apiVersion: v1, kind: Namespace, metadata: {name: planted, namespace: red}}'],
  ])('an untrusted instance writes only its own namespace: %s', async ([name, text]) => {
    await cluster.apply([
      template(`platform/${name}`, `${configMapText(name)}---\n${text}`, ANYWHERE),
      instance(`red/${name}`, `platform/${name}`),
    ]);
    await refused(`red/${name}`, 'Applied', 'trustedNamespaces');
    expect(await cluster.get('ConfigMap', `red/${name}`)).toBeUndefined();
  });

  test('only a trusted Template goes beyond the kinds of the edit role', async () => {
    await cluster.apply([
      template('platform/quota', QUOTA, ANYWHERE),
      instance('red/given', 'platform/quota'),
      template('red/taken', QUOTA),
      instance('red/taken'),
    ]);
    await cluster.waitFor('ResourceQuota', 'red/given');
    await refused('red/taken', 'Applied', 'edit ClusterRole');
  });

  test('a trusted instance refuses an untrusted Template', async () => {
    await cluster.apply([template('red/bait', named, ANYWHERE), instance(`${HOME}/bait`, 'red/bait')]);
    await refused(`${HOME}/bait`, 'Ready', 'not trusted');
  });

  test('an untrusted instance adopts only an object that names it', async () => {
    await cluster.apply([
      configMap('red/existing', { value: 'theirs' }),
      instance('red/existing', 'platform/named', { p: 'ours' }),
    ]);
    await refused('red/existing', 'Applied', `${PREFIX}/instance-ref=red/existing`);
    await annotate(cluster, 'ConfigMap', 'red/existing', { [`${PREFIX}/instance-ref`]: 'red/existing' });
    await waitToMatch(cluster, 'ConfigMap', 'red/existing', { data: { value: 'ours' } });
  });

  test('an untrusted instance repairs its object after a replace has taken every mark off', async () => {
    await cluster.apply(instance('red/replaced', 'platform/named', { p: 'ours' }));
    await cluster.waitForCondition(TI, 'red/replaced');
    await cluster.update(configMap('red/replaced', { value: 'edited' }));
    await waitToMatch(cluster, 'ConfigMap', 'red/replaced', { data: { value: 'ours' } });
  });

  test('an untrusted instance loses a conflict with a trusted one, though it came first', async () => {
    await cluster.apply(instance('red/squat', 'platform/named', { p: 'tenant' }));
    await cluster.waitForCondition(TI, 'red/squat');
    await cluster.apply([
      template('platform/squat', configMapText('squat', 'value: platform', 'namespace: red')),
      instance('platform/squat'),
    ]);
    await waitToMatch(cluster, 'ConfigMap', 'red/squat', { data: { value: 'platform' } });
    await refused('red/squat', 'Applied', 'TemplateInstance platform/squat');
  });

  test("an untrusted instance cannot keep a trusted owner's object alive by failing to take it over", async () => {
    const text = (type) =>
      `{apiVersion: v1, kind: Secret, type: a.example/${type}, metadata: {name: revoked, namespace: red}}`;
    await cluster.apply([template('platform/revoked', text('granted')), instance('platform/revoked')]);
    await cluster.waitForCondition(TI, 'platform/revoked');
    await cluster.apply([template('red/revoked', text('own')), instance('red/revoked')]);
    await refused('red/revoked', 'Applied', 'conflict');
    await cluster.delete(TI, 'platform/revoked');
    await waitToMatch(cluster, 'Secret', 'red/revoked', { type: 'a.example/own' });
  });

  test('forged marks do not keep an object from a trusted owner', async () => {
    await cluster.apply([template('platform/bystander', QUOTA), instance('platform/bystander')]);
    await cluster.waitForCondition(TI, 'platform/bystander');
    const {
      metadata: { uid },
    } = await cluster.get(TI, 'platform/bystander');
    const marks = JSON.stringify({
      v: 1,
      uid,
      by: 'TemplateInstance/platform/bystander',
      on: '/ConfigMap/red/forged',
      hash: '',
    });
    await cluster.apply(configMap('red/forged', {}, { annotations: { 'tenon.dev/rendered': marks } }));
    await cluster.apply([
      template('platform/forged', configMapText('forged', 'value: platform', 'namespace: red')),
      instance('platform/forged'),
    ]);
    await waitToMatch(cluster, 'ConfigMap', 'red/forged', { data: { value: 'platform' } });
  });

  test("a tenant's text stays text, unless the Template allows raw output", async () => {
    const text = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: text\ndata:\n  value: {{ .parameters.p }}\n';
    const spec = { ...ANYWHERE, ...declare('p') };
    await cluster.apply([
      template('platform/text', text, spec),
      instance('red/text', 'platform/text', { p: 'a\n  injected: b' }),
    ]);
    await refused('red/text', 'Rendered', '.parameters.p');
    await cluster.apply(template('platform/text', text, spec, { annotations: { 'tenon.dev/raw-output': 'true' } }));
    await waitToMatch(cluster, 'ConfigMap', 'red/text', { data: { injected: 'b' } });
  });

  test('an untrusted Template pulls charts only from listed repositories', async () => {
    const helm = { chart: { repository: { url: 'http://127.0.0.1:1', name: 'chart', version: '1.0.0' } } };
    await cluster.apply([template('red/chart', undefined, { helm }), instance('red/chart')]);
    await refused('red/chart', 'Rendered', 'templates.helmRepositories');
  });
});

describe.concurrent('targetNamespaces', () => {
  test.for([
    ['omitted', undefined, false],
    ['listed', { explicit: { allow: { literal: ['red'] } } }, true],
    ['unlisted', { explicit: { allow: { literal: ['blue'] } } }, false],
    ['star-first', { explicit: { allow: { literal: ['*'] }, deny: { literal: ['red'] } } }, true],
    ['denied', { explicit: { deny: { literal: ['red'] } } }, false],
    ['not-denied', { explicit: { deny: { literal: ['blue'] } } }, true],
    ['empty', { explicit: {} }, true],
    [
      'either',
      {
        explicit: { allow: { literal: ['blue'] } },
        selector: { matchLabels: { 'kubernetes.io/metadata.name': 'red' } },
      },
      true,
    ],
  ])('%s', async ([name, targetNamespaces, permitted]) => {
    await cluster.apply([
      template(`platform/${name}`, '', { targetNamespaces }),
      instance(`red/${name}`, `platform/${name}`),
    ]);
    const { message } = await cluster.waitForCondition(
      TI,
      `red/${name}`,
      'TargetNamespaceAllowed',
      permitted ? 'True' : 'False/NamespaceNotPermitted',
    );
    if (!permitted)
      expect(message).toBe(
        `Namespace red is not permitted to instantiate Template platform/${name}. Check Template's targetNamespaces configuration`,
      );
  });

  test("is checked again when the namespace's labels change", async () => {
    await cluster.namespace('green');
    await cluster.apply([
      template('platform/labelled', named, { targetNamespaces: { selector: { matchLabels: { ok: 'yes' } } } }),
      instance('green/labelled', 'platform/labelled'),
    ]);
    for (const [labels, status] of [
      [{}, 'False'],
      [{ ok: 'yes' }, 'True'],
      [{}, 'False'],
    ]) {
      await cluster.namespace('green', labels);
      await cluster.waitForCondition(TI, 'green/labelled', 'TargetNamespaceAllowed', status);
    }
    expect(await cluster.get('ConfigMap', 'green/labelled')).toBeDefined();
  });
});

describe.concurrent('serviceAccountRef', () => {
  const account = (name) => ({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace: 'red', name } });
  const bind = (name, namespace) => ({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'RoleBinding',
    metadata: { namespace, name },
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'edit' },
    subjects: [{ kind: 'ServiceAccount', namespace: 'red', name }],
  });

  test('reads as that account, anywhere it may', async () => {
    await cluster.apply(
      instance(
        'red/reader',
        'platform/named',
        { p: { valueFrom: fromSecret('blue').p.valueFrom } },
        { serviceAccountRef: { name: 'reader' } },
      ),
    );
    await cluster.waitForCondition(TI, 'red/reader', 'ParametersValid', 'False/ServiceAccountNotFound');
    await cluster.apply(account('reader'));
    await cluster.waitForCondition(TI, 'red/reader', 'ParametersValid', 'False/ParameterAccessDenied');
    await cluster.apply(bind('reader', 'blue'));
    await waitToMatch(cluster, 'ConfigMap', 'red/reader', { data: { value: 'hunter2' } });
  });

  test("writes and tears down as that account for a tenant's own Template", async () => {
    const text = (value) => configMapText('delegated', `value: ${value}`, 'namespace: blue');
    const strict = { sync: { mode: 'strict' } };
    await cluster.apply([
      account('writer'),
      bind('writer', 'blue'),
      template('red/writer', text('one'), strict),
      instance('red/writer', undefined, {}, { serviceAccountRef: { name: 'writer' } }),
    ]);
    await cluster.waitFor('ConfigMap', 'blue/delegated');
    await cluster.apply(template('red/writer', text('two'), strict));
    await waitToMatch(cluster, 'ConfigMap', 'blue/delegated', { data: { value: 'two' } });
    await cluster.delete(TI, 'red/writer');
    await cluster.waitUntilGone('ConfigMap', 'blue/delegated');
    const users = cluster
      .writesSince(0)
      .filter(({ name }) => name === 'delegated')
      .map(({ user }) => user);
    expect(new Set(users)).toEqual(new Set(['system:serviceaccount:red:writer']));
  });
});

describe.concurrent('teardown', () => {
  test('works with a namespaced Role', async () => {
    await cluster.grant('template-operator-v2', 'serviceaccounts', { namespace: 'blue' });
    await cluster.apply([
      template('platform/local', '{apiVersion: v1, kind: ServiceAccount, metadata: {name: local, namespace: blue}}'),
      instance('platform/local'),
    ]);
    await cluster.waitForCondition(TI, 'platform/local');
    await cluster.delete(TI, 'platform/local');
    await cluster.waitUntilGone('ServiceAccount', 'blue/local');
  });

  test('ends when its RBAC is gone, and names what it left', async () => {
    const revoke = await cluster.grant('template-operator-v2', 'limitranges');
    await cluster.apply([
      template('platform/left', '{apiVersion: v1, kind: LimitRange, metadata: {name: left}}'),
      instance('platform/left'),
    ]);
    await cluster.waitForCondition(TI, 'platform/left');
    await revoke();
    await eventually(() =>
      expect(cluster.as(cluster.account('template-operator-v2')).list('LimitRange')).rejects.toThrow('forbidden'),
    );
    await cluster.delete(TI, 'platform/left');
    await cluster.waitUntilGone(TI, 'platform/left');
    const events = await cluster.list({ apiVersion: 'v1', kind: 'Event' }, { fieldSelector: 'reason=LeftBehind' });
    expect(events).toMatchObject([{ message: expect.stringContaining('LimitRange platform/left') }]);
  });

  test('lets a namespace go with a strict instance and its Template inside', async () => {
    await cluster.namespace('doomed');
    await cluster.apply([template('doomed/all', named, { sync: { mode: 'strict' } }), instance('doomed/all')]);
    await cluster.waitForCondition(TI, 'doomed/all');
    await cluster.delete('Namespace', 'doomed');
    await cluster.waitUntilGone('Namespace', 'doomed', { timeout: 60_000 });
  });
});
