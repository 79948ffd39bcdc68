// Holds `tenon render` and the operator to the same result.
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { editRole } from '../../../src/engine/offline/edit-role.ts';
import { builtInResources } from '../../../src/engine/offline/kinds.ts';
import { identityOf, refOf } from '../../../src/kube/objects.ts';
import { tenon } from '../../cli/run.ts';
import { eventually, NAMESPACE, useTenon } from '../../support/cluster.ts';

const cluster = useTenon({ values: { trustedNamespaces: ['platform'] } });

const PATHS = {
  quickstart: ['examples/quickstart/template.yaml', 'examples/quickstart/teams.yaml'],
  'tenant-egress': ['examples/tenant-egress/sample.yaml', 'examples/tenant-egress'],
  onboarding: ['namespaces', 'central', 'self-service'].map((name) => `examples/onboarding/${name}.yaml`),
};
const paths = readdirSync('examples').flatMap((name) => PATHS[name] ?? `examples/${name}`);

/** The fields of `value` that a managedFields entry lists. */
function ownedFields(value, fields) {
  if (!Object.keys(fields).some((step) => step.startsWith('f:'))) return value;
  const owned = Object.entries(value).filter(([key]) => fields[`f:${key}`]);
  return Object.fromEntries(owned.map(([key, item]) => [key, ownedFields(item, fields[`f:${key}`])]));
}

/** Every value, with its path. */
const leaves = (value, path = '') =>
  typeof value === 'object'
    ? Object.entries(value).flatMap(([key, item]) => leaves(item, `${path}.${key}`))
    : `${path}=${value}`;

/** What depends on a UID, names the object, or is a default of the API server's. */
const NOT_COMPARED =
  /^\.(apiVersion|kind|metadata\.(name|namespace))=|\.ownerReferences\.|\/(owner|rendered|instance-uid)=|\.policyTypes\.0=Ingress/;
const comparable = (object) =>
  leaves(object)
    .filter((leaf) => !NOT_COMPARED.test(leaf))
    .sort();

async function renderedByOperator() {
  const kinds = (await cluster.discovery.all()).filter(({ verbs }) => verbs.includes('list'));
  const lists = await Promise.all(kinds.map((kind) => cluster.list(kind, { labelSelector: 'tenon.dev/owner' })));
  const entries = lists.flat().flatMap((object) => {
    if (object.metadata.annotations['tenon.dev/rendered'].includes('"by":"IntegrationConfig/')) return [];
    const { fieldsV1 } = object.metadata.managedFields.find(
      ({ manager, operation }) => manager === 'tenon' && operation === 'Apply',
    );
    return [[identityOf(refOf(object)), comparable(ownedFields(object, fieldsV1))]];
  });
  return Object.fromEntries(entries);
}

test('on every example, with only the rights that tenon rbac prints, the operator creates what render prints', async () => {
  const rights = await tenon(['rbac', '--name=least', ...paths]);
  await cluster.apply(rights.stdout);
  const inputs = await tenon(['render', '--trust=platform', '--all', '-o=json', ...paths]);
  const rendered = await tenon(['render', '--trust=platform', '-o=json', ...paths]);
  expect(rendered).toMatchObject({ status: 0, stderr: '' });
  expect(inputs.json().items.length).toBeGreaterThan(rendered.json().items.length);

  for (const path of paths) {
    const text =
      path === 'examples/tenant-egress'
        ? await cluster.helm(['template', 'tenant-egress', path, '--namespace', NAMESPACE])
        : await cluster.kubectl(['create', '--dry-run=client', '-o=yaml', '-f', path]);
    await cluster.apply(text.split(/^---$/m).filter((document) => !/^kind: ClusterRole/m.test(document)));
  }
  const expected = Object.fromEntries(
    rendered.json().items.map((object) => [identityOf(refOf(object)), comparable(object)]),
  );
  await eventually(async () => expect(await renderedByOperator()).toEqual(expected), { interval: 1000 });

  await cluster.settle();
  const { env } = cluster.plane;
  expect(await tenon(['diff'], { env })).toMatchObject({ status: 0, stdout: '', stderr: 'No changes.\n' });
  expect(await tenon(['status'], { env })).toMatchObject({ status: 0 });
});

test('the output of kubectl get renders as the files did, alone and over the cluster', async () => {
  const names = (result) => result.stdout.split('\n').filter((line) => line.includes('quota'));
  const exported = await cluster.kubectl(['get', 'mr,namespaces', '-o=yaml', '--show-managed-fields']);
  const expected = names(await tenon(['render', '-o=name', 'examples/quota-tiers']));
  expect(expected).toHaveLength(2);
  expect(names(await tenon(['render', '-o=name', '-'], { input: exported }))).toEqual(expected);
  const args = ['render', '--cluster', '-o=name', 'examples/quota-tiers/managed-resource.yaml'];
  expect((await tenon(args, { env: cluster.plane.env })).stdout).toBe(`${expected.join('\n')}\n`);
});

test("the built-in kinds and the edit role are the API server's", async () => {
  const served = await cluster.discovery.all();
  // The table is that of 1.34, where these reached v1.
  const isNew = ({ group, kind }) => group === 'resource.k8s.io' || kind === 'VolumeAttributesClass';
  const { minor } = await cluster.discovery.serverVersion();
  const expected = [...builtInResources()].filter((resource) => parseInt(minor) >= 34 || !isNew(resource));
  for (const resource of expected) expect(served).toContainEqual(expect.objectContaining(resource));

  const granted = ({ rules }, verb) =>
    served
      .filter(({ group, plural }) =>
        rules.some(
          (rule) => rule.apiGroups.includes(group) && rule.resources.includes(plural) && rule.verbs.includes(verb),
        ),
      )
      .map(({ group, plural }) => `${plural}.${group}`);
  const live = await cluster.get('ClusterRole', 'edit');
  for (const verb of ['list', 'create']) expect(granted(editRole([]), verb)).toEqual(granted(live, verb));
});
