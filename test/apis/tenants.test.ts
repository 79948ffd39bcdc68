import { expect, test } from 'vitest';
import { configController } from '../../src/apis/tenants/config-controller.ts';
import { compileConfig } from '../../src/apis/tenants/config.ts';
import { metadataOf } from '../../src/apis/tenants/metadata.ts';
import { defaultSettings } from '../../src/engine/settings.ts';

const settings = defaultSettings('tenon-system', 'tenon');
const layer = (value, keys) => ({ labels: Object.fromEntries([...keys].map((key) => [key, value])) });
const tenantWith = (metadata) => ({ metadata: { name: 'acme' }, spec: { quota: 'small', namespaces: { metadata } } });

test('each layer of metadata beats those below it, and none the membership label', () => {
  const config = compileConfig(
    { metadata: { namespaces: layer('all', 'abcde'), sandboxes: layer('sandboxes', 'bcde') } },
    settings,
  );
  const tenant = tenantWith({
    common: layer('common', 'cde'),
    sandbox: layer('sandbox', 'de'),
    specific: [{ namespaces: ['box'], ...layer('specific', ['e', 'stakater.com/tenant']) }],
  });
  const labelsOf = (member) => metadataOf(tenant, config, member).labels;
  const own = { 'stakater.com/tenant': 'acme', 'stakater.com/quota': 'small' };
  expect(labelsOf({ name: 'box', sandboxOf: 'anna' })).toEqual({
    a: 'all',
    b: 'sandboxes',
    c: 'common',
    d: 'sandbox',
    e: 'specific',
    ...own,
  });
  expect(labelsOf({ name: 'dev' })).toEqual({ a: 'all', b: 'all', c: 'common', d: 'common', e: 'common', ...own });
});

test.each([
  ['Anna_B', 'Anna_B'],
  ['anna@aurora.org', 'anna-aurora'],
  ['a$&b', 'a-b'],
])('the placeholder for %s is the name in an annotation, and %s in a label', (user, label) => {
  const values = { user: '{{ TENANT.USERNAME }}' };
  const tenant = tenantWith({ sandbox: { labels: values, annotations: values } });
  expect(metadataOf(tenant, compileConfig({}, settings), { name: 'box', sandboxOf: user })).toMatchObject({
    labels: { user: label },
    annotations: { user },
  });
});

test('custom roles replace the default of the roles that they name, and add up', () => {
  const custom = [
    { labelSelector: { matchLabels: { stage: 'live' } }, editor: { clusterRoles: ['view'] } },
    { labelSelector: { matchExpressions: [{ key: 'stage', operator: 'Exists' }] }, editor: { clusterRoles: ['logs'] } },
    { owner: { clusterRoles: ['cluster-admin'] } },
  ];
  const tenantRoles = { default: { viewer: { clusterRoles: ['audit'] } }, custom };
  const config = compileConfig({ accessControl: { rbac: { tenantRoles } } }, settings);
  const rolesIn = (labels) => ['owner', 'editor', 'viewer'].map((role) => config.clusterRoles(role, labels));
  expect(rolesIn({ stage: 'live' })).toEqual([['admin'], ['view', 'logs'], ['audit']]);
  expect(rolesIn({})).toEqual([['admin'], ['edit'], ['audit']]);
});

test('the Template operator is listed as not acted on while the Templates API is off', async () => {
  const owner = {
    metadata: { namespace: 'tenon-system', name: 'tenant-operator-config' },
    spec: { components: { templateOperatorV2: { mode: 'Managed' } } },
  };
  const off = { ...settings, templates: { enabled: false } };
  const { conditions } = await configController.status({ owner, settings: off, report: { units: [{}] } });
  expect(conditions[1].message).toContain('spec.components.templateOperatorV2');
});
