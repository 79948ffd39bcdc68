import { beforeAll, describe, expect, test } from 'vitest';
import { eventually, useTenon } from '../../support/cluster.ts';
import { annotate, configMap, configMapText, managedResource, secret, waitToMatch } from '../../support/manifests.ts';

const cluster = useTenon({
  grants: {
    'managed-resources': ['configmaps', 'secrets', 'serviceaccounts', 'clusterroles.rbac.authorization.k8s.io'],
  },
});
const MR = 'ManagedResource';
const NAME = '{{ .Namespace.Name }}';
const roleText = (name, labels = '') =>
  `---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "${name}", labels: {${labels}} } }\n`;
const has = (target, data) => waitToMatch(cluster, 'ConfigMap', target, { data });
const source = (name, type, watch, ref = {}) => ({
  name: 's',
  type,
  watch,
  ref: { name, namespace: 'default', ...ref },
});
const failsWith = async (name, text) =>
  eventually(async () =>
    expect((await cluster.waitForCondition(MR, name, 'Ready', 'False/ReconcileError')).message).toContain(text),
  );
const byLabel = (label) => ({
  namespaceSelector: { labelSelector: { matchExpressions: [{ key: label, operator: 'Exists' }] } },
});

async function install(...args) {
  await cluster.apply(managedResource(...args));
  await cluster.waitForCondition(MR, args[0], 'Ready', 'True/Synced');
}

beforeAll(() => Promise.all(['one', 'two'].map((name) => cluster.namespace(name))));

describe.concurrent('a ManagedResource', () => {
  test.for([
    [
      'namespaced',
      'ServiceAccount',
      (name) => `---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: ${name}}}\n`,
      (name) => `one/${name}`,
    ],
    ['clusterscoped', 'ClusterRole', (name) => roleText(`${name}-${NAME}`), (name) => `${name}-one`],
  ])('creates, adds and prunes %s objects', async ([name, kind, text, target]) => {
    await install(name, '^one$', text('first'));
    const { metadata } = await cluster.get(kind, target('first'));
    expect(metadata.ownerReferences).toMatchObject([{ kind: MR, name, controller: true, blockOwnerDeletion: true }]);
    expect((await cluster.get(MR, name)).status).toMatchObject({
      createdResources: [{ kind, name: metadata.name, uid: metadata.uid, triggerNamespace: 'one' }],
      conditions: [{ message: 'All resources synced successfully', observedGeneration: 1 }],
    });
    await install(name, '^one$', text('first') + text('second'));
    await install(name, '^one$', text('second'));
    expect(await cluster.get(kind, target('first'))).toBeUndefined();
    await cluster.delete(MR, name);
    await cluster.waitUntilGone(kind, target('second'));
  });

  test('reads the three data types, with binary Secrets intact', async () => {
    const binary = Buffer.from([0, 255, 254, 128]).toString('base64');
    await cluster.apply([
      configMap('default/plain', { key: 'text' }),
      { ...secret('default/binary', { word: 'clear' }), data: { binary } },
    ]);
    const data = [
      { ...source('plain', 'ConfigMap'), name: 'map' },
      { ...source('binary', 'Secret'), name: 'secret' },
      {
        ...source('view', 'KubernetesResource', false, {
          group: 'rbac.authorization.k8s.io',
          apiVersion: 'v1',
          kind: 'ClusterRole',
        }),
        name: 'role',
      },
      { ...source('absent', 'KubernetesResource', false, { apiVersion: 'v1', kind: 'ConfigMap' }), name: 'absent' },
    ];
    const values =
      'map: {{ .Data.map.key }}, word: {{ .Data.secret.word }}, binary: "{{ base64Encode .Data.secret.binary }}", role: {{ .Data.role.metadata.name }}, absent: "{{ .Data.absent }}"';
    await install('types', '^one$', configMapText('types', values), { data });
    await has('one/types', { map: 'text', word: 'clear', binary, role: 'view', absent: 'map[]' });
    const secretReads = cluster
      .requestsSince(0)
      .filter(({ resource, user }) => resource === 'secrets' && user === cluster.account('managed-resources'));
    expect(secretReads.filter(({ uri }) => !/fieldSelector=|labelSelector=|\/secrets\//.test(uri))).toEqual([]);
  });

  test('follows watched data, through a watch that outlives one of its users', async () => {
    const text = (name) => configMapText(name, 'v: "{{ .Data.s.v }}"');
    await cluster.apply(configMap('default/watched', { v: '1' }));
    for (const name of ['watch-a', 'watch-b'])
      await install(name, '^one$', text(name), { data: [source('watched', 'ConfigMap', true)] });
    await install('watch-a', '^one$', text('watch-a'), { data: [source('watched', 'ConfigMap', false)] });
    await cluster.apply(configMap('default/watched', { v: '2' }));
    await has('one/watch-b', { v: '2' });
    await cluster.patch('ConfigMap', 'one/watch-a', { data: { v: 'edited', theirs: 'x' } });
    await has('one/watch-a', { v: '1', theirs: 'x' });
    await cluster.apply(configMap('default/watched', { v: '3' }));
    await annotate(cluster, MR, 'watch-a', { 'kubensync.com/reconcile': 'now' });
    await has('one/watch-a', { v: '3' });
  });

  test.for([
    ['absent', undefined, 'not found'],
    ['keyless', {}, '<no value>'],
    ['rejected', { v: 'not a label' }, 'metadata.labels'],
  ])('recovers once unwatched data that failed it is mended: %s', async ([name, before, message]) => {
    if (before) await cluster.apply(configMap(`default/mend-${name}`, before));
    const text = configMapText(`mend-${name}`, '', 'labels: {v: "{{ .Data.s.v }}"}');
    await cluster.apply(
      managedResource(`mend-${name}`, '^one$', text, { data: [source(`mend-${name}`, 'ConfigMap')] }),
    );
    await failsWith(`mend-${name}`, message);
    await cluster.apply(configMap(`default/mend-${name}`, { v: 'mended' }));
    await cluster.waitForCondition(MR, `mend-${name}`);
  });

  test('is Ready with no namespace selected, unless its template or data could render for none', async () => {
    await install('nowhere', '^nowhere$', configMapText('x'));
    await cluster.apply(managedResource('nowhere', '^nowhere$', '{{ if }}'));
    await failsWith('nowhere', 'template: :1:');
    await cluster.apply(managedResource('nowhere', '^nowhere$', '', { data: [source('x', 'Pod')] }));
    await failsWith('nowhere', 'unsupported data type: Pod');
  });

  test('keeps listing what it may not delete, stays Ready, and tries again', async () => {
    await cluster.grant('managed-resources', 'limitranges', { verbs: ['get', 'list', 'watch', 'create', 'patch'] });
    await install('undeletable', '^one$', '{apiVersion: v1, kind: LimitRange, metadata: {name: undeletable}}');
    await install('undeletable', '^one$', '');
    expect((await cluster.get(MR, 'undeletable')).status.createdResources).toMatchObject([{ name: 'undeletable' }]);
    await cluster.grant('managed-resources', 'limitranges');
    await waitToMatch(cluster, MR, 'undeletable', { status: { createdCount: 0 } });
    expect(await cluster.get('LimitRange', 'one/undeletable')).toBeUndefined();
  });

  test('still owns a Secret that was replaced without its marks', async () => {
    await install(
      'replaced',
      '^one$',
      '{apiVersion: v1, kind: Secret, metadata: {name: replaced}, stringData: {a: b}}',
    );
    await cluster.update(secret('one/replaced', { a: 'edited' }));
    await waitToMatch(cluster, 'Secret', 'one/replaced', { data: { a: btoa('b') } });
    await cluster.delete(MR, 'replaced');
    await cluster.waitUntilGone('Secret', 'one/replaced');
  });

  test('selects by regex and labels, and removes what a namespace leaves behind wherever it is', async () => {
    await Promise.all([
      cluster.namespace('pick-a', { pick: '' }),
      cluster.namespace('pick-b'),
      cluster.namespace('other', { pick: '' }),
    ]);
    const text =
      configMapText('picked') + configMapText(`for-${NAME}`, '', 'namespace: two') + roleText(`picked-${NAME}`);
    await install('picked', undefined, text, {
      namespaceSelector: { regex: '^pick', ...byLabel('pick').namespaceSelector },
    });
    await install('bystander', '^pick-a$', configMapText('bystander'));
    expect(
      (await cluster.list('ConfigMap', { fieldSelector: 'metadata.name=picked' })).map(
        ({ metadata }) => metadata.namespace,
      ),
    ).toEqual(['pick-a']);
    await cluster.namespace('pick-b', { pick: '' });
    await cluster.waitFor('ClusterRole', 'picked-pick-b');
    await cluster.namespace('pick-a');
    for (const [kind, target] of [
      ['ConfigMap', 'pick-a/picked'],
      ['ConfigMap', 'two/for-pick-a'],
      ['ClusterRole', 'picked-pick-a'],
    ])
      await cluster.waitUntilGone(kind, target);
    await waitToMatch(cluster, MR, 'picked', { status: { createdCount: 3, namespaceCount: 1 } });
    expect(await cluster.get('ConfigMap', 'pick-a/bystander')).toBeDefined();
    await cluster.delete('Namespace', 'pick-b');
    await cluster.waitUntilGone('ConfigMap', 'two/for-pick-b');
    await waitToMatch(cluster, MR, 'picked', { status: { createdCount: 0, conditions: [{ status: 'True' }] } });
  });

  test('keeps a shared object until its last namespace leaves, and names two that disagree', async () => {
    for (const name of ['share-a', 'share-b']) await cluster.namespace(name, { share: 'same' });
    const text = (version) => roleText('shared', `value: {{ .Namespace.Labels.share }}, version: ${version}`);
    await install('shared', undefined, text('one'), byLabel('share'));
    const {
      metadata: { uid },
    } = await cluster.get('ClusterRole', 'shared');
    await install('shared', undefined, text('two'), byLabel('share'));
    await cluster.namespace('share-b', { share: 'different' });
    await failsWith('shared', 'rendered differently by namespaces share-a and share-b');
    await waitToMatch(cluster, 'ClusterRole', 'shared', { metadata: { labels: { value: 'same', version: 'two' } } });
    await cluster.namespace('share-a');
    await waitToMatch(cluster, 'ClusterRole', 'shared', { metadata: { uid, labels: { value: 'different' } } });
    await cluster.namespace('share-b');
    await cluster.waitUntilGone('ClusterRole', 'shared');
  });

  test('does not take newer unwatched data in a new namespace for a disagreement', async () => {
    await Promise.all([cluster.namespace('aged-a'), cluster.apply(configMap('default/aged', { v: 'old' }))]);
    await install('aged', '^aged-', roleText('aged', 'v: {{ .Data.s.v }}'), { data: [source('aged', 'ConfigMap')] });
    await install('aged-witness', '^aged-a$', configMapText('aged', 'v: {{ .Data.s.v }}'), {
      data: [source('aged', 'ConfigMap', true)],
    });
    await cluster.apply(configMap('default/aged', { v: 'new' }));
    await has('aged-a/aged', { v: 'new' });
    await cluster.namespace('aged-b');
    await waitToMatch(cluster, 'ClusterRole', 'aged', { metadata: { labels: { v: 'new' } } });
    await waitToMatch(cluster, MR, 'aged', { status: { namespaceCount: 2, failedCount: 0 } });
  });

  test('does not split a document at a PEM line', async () => {
    await install(
      'pem',
      '^one$',
      'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: pem}\ndata:\n  pem: |\n    -----BEGIN X-----\n    ---\n    -----END X-----\n',
    );
    await has('one/pem', { pem: '-----BEGIN X-----\n---\n-----END X-----\n' });
  });

  test('tracks what a partial apply made', async () => {
    await cluster.apply(managedResource('partial', '^one$', configMapText('partial') + configMapText('Not_Valid')));
    await failsWith('partial', 'Not_Valid');
    expect((await cluster.get(MR, 'partial')).status.createdResources).toMatchObject([{ name: 'partial' }]);
  });

  test.for([
    ['syntax', { literal: '{{ if }}' }, 'template: :1:'],
    ['field', { literal: '{{ .Namespace.Nope }}' }, "can't evaluate field Nope in type v1.Namespace"],
    ['no-value', { literal: configMapText('x', 'a: "{{ .Data.typo }}"') }, '.Data.typo'],
    ['kind', { literal: '{apiVersion: v1, kind: Nope, metadata: {name: x}}' }, 'Nope'],
    ['no-metadata', { literal: 'apiVersion: v1\nkind: ConfigMap' }, 'metadata'],
    ['scalar-metadata', { literal: 'apiVersion: v1\nkind: ConfigMap\nmetadata: x' }, 'metadata'],
    ['yaml', { literal: `${configMapText('x')}---\na: [CONTENT` }, 'document 2'],
    ['json-tail', { literal: '{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"x"}}\n{"CONTENT' }, 'document'],
    ['many', { literal: `{{ range until 1025 }}${configMapText('x{{ . }}')}{{ end }}` }, 'more than 1024 documents'],
    ['regex', { regex: '(' }, 'namespaceSelector.regex'],
    [
      'operator',
      { spec: { namespaceSelector: { labelSelector: { matchExpressions: [{ key: 'a', operator: 'Maybe' }] } } } },
      'Maybe',
    ],
    ['data-type', { spec: { data: [source('x', 'Pod')] } }, 'unsupported data type: Pod'],
    ['data-absent', { spec: { data: [source('absent', 'Secret')] } }, 'Secret default/absent not found'],
  ])(
    'names bad input, deletes nothing and recovers: %s',
    async ([name, { literal = '', regex = '^two$', spec }, message]) => {
      await install(name, '^two$', configMapText(name));
      const {
        metadata: { uid },
      } = await cluster.get('ConfigMap', `two/${name}`);
      await cluster.apply(managedResource(name, regex, literal, spec));
      await failsWith(name, message);
      const { status } = await cluster.get(MR, name);
      expect(JSON.stringify(status)).not.toContain('CONTENT');
      expect(status.createdResources).toMatchObject([{ uid }]);
      expect(await cluster.get('ConfigMap', 'two/x')).toBeUndefined();
      await install(name, '^two$', configMapText(name));
      expect((await cluster.get('ConfigMap', `two/${name}`)).metadata.uid).toBe(uid);
    },
  );

  test('serves the other namespaces past one whose annotation is not text, and recovers with it', async () => {
    await cluster.namespace('note-a', {}, { note: 'x\n  injected: y' });
    await cluster.namespace('note-b', {}, { note: 'fine' });
    await cluster.apply(
      managedResource(
        'notes',
        '^note-',
        'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: note}\ndata:\n  note: {{ .Namespace.Annotations.note }}\n',
      ),
    );
    await failsWith('notes', 'namespace note-a: ');
    await has('note-b/note', { note: 'fine' });
    expect((await cluster.get(MR, 'notes')).status.failures).toMatchObject([{ count: 1, namespaces: ['note-a'] }]);
    await cluster.namespace('note-a', {}, { note: 'mended' });
    await cluster.waitForCondition(MR, 'notes');
  });

  test('with avoidResourceUpdate neither changes, adopts nor repairs', async () => {
    await cluster.apply(configMap('one/avoid', { v: 'theirs' }));
    await install('avoid', '^(one|two)$', configMapText('avoid', 'v: ours'), { avoidResourceUpdate: true });
    await cluster.patch('ConfigMap', 'two/avoid', { data: { v: 'edited' } });
    await install('avoid', '^(one|two)$', configMapText('avoid', 'v: newer'), { avoidResourceUpdate: true });
    await has('two/avoid', { v: 'edited' });
    await cluster.delete(MR, 'avoid');
    await cluster.waitUntilGone('ConfigMap', 'two/avoid');
    expect((await has('one/avoid', { v: 'theirs' })).metadata.ownerReferences).toBeUndefined();
  });

  test('gives an adopted Secret no owner reference, and releases it', async () => {
    await cluster.apply(secret('one/theirs', { a: 'b' }));
    await install('adopter', '^one$', '{apiVersion: v1, kind: Secret, metadata: {name: theirs}, stringData: {c: d}}');
    expect((await cluster.get('Secret', 'one/theirs')).metadata.ownerReferences).toBeUndefined();
    await cluster.delete(MR, 'adopter');
    await cluster.waitUntilGone(MR, 'adopter');
    expect((await cluster.get('Secret', 'one/theirs')).data).toEqual({ a: btoa('b'), c: btoa('d') });
  });

  test('leaves its objects when it is deleted with --cascade=orphan', async () => {
    await install('orphaning', '^one$', configMapText('orphaned'));
    await cluster.delete(MR, 'orphaning', { propagation: 'Orphan' });
    await eventually(async () =>
      expect((await cluster.get('ConfigMap', 'one/orphaned')).metadata.labels).toBeUndefined(),
    );
  });
});

test('leaves what was orphaned while the operator was down', async () => {
  await install('unseen', '^one$', configMapText('unseen'));
  await cluster.operator.stop();
  // What the garbage collector does for --cascade=orphan, once it has learned of the kind.
  await cluster.delete(MR, 'unseen');
  await cluster.patch('ConfigMap', 'one/unseen', { metadata: { ownerReferences: null } });
  await cluster.operator.start();
  await cluster.waitUntilGone(MR, 'unseen');
  expect((await cluster.get('ConfigMap', 'one/unseen')).metadata).not.toHaveProperty('labels');
});

test("takes over kubensync's objects with their UIDs", async () => {
  await cluster.operator.stop();
  const {
    apiVersion,
    metadata: { uid },
  } = await cluster.apply(
    managedResource(
      'legacy',
      '^one$',
      `{apiVersion: v1, kind: Secret, metadata: {name: legacy}, stringData: {a: new}}`,
    ),
  );
  const ownerReferences = [{ apiVersion, kind: MR, name: 'legacy', uid, controller: true, blockOwnerDeletion: true }];
  const made = [];
  for (const object of [
    secret('one/legacy', { a: 'old', dropped: 'x' }, { ownerReferences }),
    configMap('two/legacy', {}, { ownerReferences }),
    configMap('two/skipped'),
  ]) {
    made.push(await cluster.create(object, { fieldManager: 'manager' }));
  }
  const createdResources = made.map(({ kind, metadata: { name, namespace, uid } }) => ({
    apiVersion: 'v1',
    kind,
    name,
    namespace,
    uid,
    triggerNamespace: namespace,
  }));
  await cluster.patch(MR, 'legacy', { status: { createdResources } }, { subresource: 'status' });
  await cluster.operator.start();
  await cluster.waitUntilGone('ConfigMap', 'two/legacy');
  const { metadata, data } = await cluster.get('Secret', 'one/legacy');
  expect([metadata.uid, metadata.ownerReferences, data]).toEqual([
    made[0].metadata.uid,
    ownerReferences,
    { a: btoa('new') },
  ]);
  expect(await cluster.get('ConfigMap', 'two/skipped')).toBeDefined();
});
