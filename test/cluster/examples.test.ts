import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { eventually, NAMESPACE, useTenon } from '../support/cluster.ts';
import { waitToMatch } from '../support/manifests.ts';

const cluster = useTenon();

test.concurrent.for([
  ['pull-secrets', 'Secret', 'builds/registry', { data: { '.dockerconfigjson': btoa('{"auths":{}}') } }],
  ['network-policies', 'NetworkPolicy', 'storefront/default-ingress', { spec: { ingress: [{ from: { length: 2 } }] } }],
  ['quota-tiers', 'ResourceQuota', 'warehouse/tier', { spec: { hard: { 'requests.cpu': '32' } } }],
  ['rbac-from-label', 'RoleBinding', 'billing-live/team-view', { subjects: [{ name: 'billing' }] }],
])('the example %s works with the rights that it brings', async ([name, kind, target, fields]) => {
  await cluster.kubectl(['apply', '-f', `examples/${name}`]);
  await waitToMatch(cluster, kind, target, fields);
  await cluster.waitForCondition('ManagedResource', name);
});

test('the example tenants gives its Tenant namespaces and a sandbox', async () => {
  await cluster.kubectl(['apply', '-f', 'examples/tenants']);
  await cluster.waitForCondition('Tenant', 'checkout');
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  await waitToMatch(cluster, 'Namespace', 'checkout-live', { metadata: { labels } });
  const annotations = { 'example.com/user': 'lead@example.com' };
  await waitToMatch(cluster, 'Namespace', 'checkout-lead-example-sandbox', { metadata: { annotations } });
});

test('the example onboarding provisions both its targets', async () => {
  await cluster.kubectl(['apply', '-f', 'examples/onboarding']);
  await cluster.waitForCondition('OpenBaoTenant', 'ledger/openbao', 'Provisioned');
  await waitToMatch(cluster, 'ResourceQuota', 'payroll/openbao-operator-tenant-quota', {
    spec: { hard: { pods: '10' } },
  });
});

test('the commands of the extension how-to run as printed', async () => {
  const blocks = [...readFileSync('docs/extensions.md', 'utf8').matchAll(/```sh\n(.*?)```/gs)].map(
    ([, commands]) => commands,
  );
  const { stdout } = await promisify(execFile)('bash', ['-euc', blocks.join('')], { env: cluster.plane.env });
  expect(stdout).toContain('"everywhere" is not an IPv4 network');
  await eventually(async () => expect(await cluster.list('Template')).toEqual([]));
});

test('uninstalling an extension, RBAC and all, leaves nothing in Terminating', async () => {
  await cluster.kubectl(['apply', '-f', 'examples/tenant-egress/sample.yaml']);
  await cluster.helm(['install', 'tenant-egress', 'examples/tenant-egress', '--namespace', NAMESPACE]);
  await cluster.waitForCondition('TemplateInstance', `${NAMESPACE}/egress-for-maps`);
  await cluster.kubectl(['delete', 'clusterrole,clusterrolebinding', 'tenant-egress']);
  await cluster.helm(['uninstall', 'tenant-egress', '--namespace', NAMESPACE]);
  await eventually(async () =>
    expect([await cluster.list('Template'), await cluster.list('TemplateInstance')]).toEqual([[], []]),
  );
  await cluster.delete('NetworkPolicy', 'maps-dev/tenant-egress');
});
