// What one seed's user wants, as plain state, and the manifests that say so. Every name starts with the seed's id.
import { quota, tenant } from '../cluster/tenants/fixture.ts';
import { NAMESPACE } from '../support/cluster.ts';
import { ANYWHERE, configMap, configMapText, declare, instance, managedResource } from '../support/manifests.ts';
import { secret, template } from '../support/manifests.ts';

export const WIDGET = { apiVersion: 'faults.example.com/v1', kind: 'Widget' };
const OPENBAO = 'openbao.org/v1alpha1';

function crd({ apiVersion, kind }) {
  const [group, version] = apiVersion.split('/');
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: version, served: true, storage: true, schema }];
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope: 'Namespaced', names: { kind, plural }, versions },
  };
}

export const WIDGET_CRD = crd(WIDGET);
export const CRDS = [WIDGET_CRD, crd({ apiVersion: OPENBAO, kind: 'OpenBaoCluster' })];

/** Every Secret value starts with this. */
export const SECRET_MARK = 'hush!';

export const newSpace = () => ({ selected: true, keys: ['k1', 'k2'], colour: 'red', token: 0 });

/** The spaces `home` and `a` are never deleted, and `home` is always selected. */
export const newWorld = (seed) => ({
  id: `s${seed}`,
  /** Makes names and values that were never used before. */
  counter: 0,
  spaces: { home: newSpace(), a: newSpace(), b: newSpace() },
  app: { version: 0, mode: 'revert', widgets: true, optional: true },
  instances: { 'a/main': { template: 'app', suffix: 'x' }, 'b/web': { template: 'app', suffix: 'x' } },
  fleet: { version: 0 },
  managed: { version: 0, widgets: true },
  tenant: { number: 0, purge: seed % 2 === 0, listed: ['dev'], editors: ['ann'], selected: false, cpu: 1 },
  /** The names of deleted Tenants, each with whether it purged. */
  formerTenants: {},
  /** By the space whose editor asks, or `central`. */
  requests: { a: { target: 'a', cpu: 1 } },
  vault: { selfInit: false },
  /** Mistakes in force: `app` and `managed` name a kind of mistake, and `token` a space whose Secret is missing. */
  mistakes: {},
});

export const tenantName = ({ id, tenant }) => `${id}-t${tenant.number}`;

export function inputsOf(world) {
  return [...spaces(world), ...templates(world), ...managed(world), ...tenancy(world), ...onboarding(world)];
}

const selection = ({ id }) => ({ [`faults.example.com/${id}`]: 'selected' });

function spaces(world) {
  return Object.entries(world.spaces).flatMap(([space, { selected, keys, colour, token }]) => {
    const name = `${world.id}-${space}`;
    return [
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels: selected ? selection(world) : {} } },
      configMap(`${name}/settings`, { keys: keys.join(), colour }),
      ...(world.mistakes.token === space ? [] : [secret(`${name}/token`, { value: `${SECRET_MARK}${name}-${token}` })]),
    ];
  });
}

const secretText = (name, value, metadata = '') =>
  `---\n{apiVersion: v1, kind: Secret, metadata: {name: "${name}", ${metadata}}, type: Opaque, data: {value: "${value}"}}\n`;

const widgetText = (name, version) =>
  `---\n{apiVersion: ${WIDGET.apiVersion}, kind: Widget, metadata: {name: "${name}"}, spec: {version: v${version}}}\n`;

/** Each comes first in its template, and all but `syntax` would quote the Secret in their errors. */
export const MISTAKES = {
  syntax: () => '{{ if }}',
  failure: (token) => `{{ fail ${token} }}`,
  yaml: (token) => `---\n[{{ ${token} }}: {\n`,
  refused: (token) => configMapText('refused', '', `labels: { token: "{{ ${token} }}" }`),
};

function appText({ app: { version, widgets, optional }, mistakes }) {
  const data = `version: v${version}, colour: "{{ $.parameters.colour }}"${optional ? ', optional: set' : ''}`;
  return [
    MISTAKES[mistakes.app]?.('.parameters.token'),
    '{{ range splitList "," .parameters.keys | compact }}\n',
    configMapText('{{ $.instance.name }}-{{ . }}', data),
    '{{ end }}\n',
    configMapText('{{ .instance.name }}-{{ .parameters.suffix }}', `version: v${version}`),
    secretText('{{ .instance.name }}-token', '{{ b64enc .parameters.token }}'),
    widgets ? widgetText('{{ .instance.name }}', version) : '',
  ].join('');
}

/** A parent with one child for each selected namespace, and one object that is to be released and never deleted. */
function fleetText({ id, fleet }) {
  const child = instance(`${NAMESPACE}/leaf-{{ . }}`, `${NAMESPACE}/${id}-leaf`, {
    target: '{{ . }}',
    version: `v${fleet?.version ?? 0}`,
  });
  const orphan = `namespace: ${id}-home, annotations: { templates.v2.stakater.com/deletion-policy: Orphan }`;
  const children = `{{ range .parameters.spaces }}\n---\n${JSON.stringify(child)}\n{{ end }}\n`;
  return children + configMapText('kept-orphan', 'version: v0', orphan);
}

function templates(world) {
  const { id, app, fleet } = world;
  const trusted = (name) => `${NAMESPACE}/${id}-${name}`;
  const setting = (key) => ({ valueFrom: { configMapKeyRef: { name: 'settings', key } } });
  const token = { valueFrom: { secretKeyRef: { name: 'token', key: 'value' } } };
  const objectFieldRef = {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    namespaceSelector: { matchLabels: selection(world) },
    jsonPath: ".items[?(@.metadata.name=='settings')].metadata.namespace",
  };
  const leaf = configMapText('leaf', 'version: "{{ .parameters.version }}"', 'namespace: "{{ .parameters.target }}"');
  return [
    template(trusted('app'), appText(world), {
      ...ANYWHERE,
      ...declare('keys', 'colour', 'token', 'suffix'),
      sync: { mode: app.mode },
    }),
    template(trusted('frozen'), configMapText('frozen', 'version: v0'), { ...ANYWHERE, sync: { mode: 'off' } }),
    template(trusted('leaf'), leaf, declare('target', 'version')),
    template(trusted('fleet'), fleetText(world), { parameters: [{ name: 'spaces', type: 'array' }] }),
    ...(fleet ? [instance(trusted('fleet'), undefined, { spaces: { valueFrom: { objectFieldRef } } })] : []),
    ...Object.entries(world.instances).map(([target, { template, suffix }]) => {
      const parameters = template === 'app' ? { keys: setting('keys'), colour: setting('colour'), token, suffix } : {};
      return instance(`${id}-${target}`, trusted(template), parameters);
    }),
  ];
}

function managed(world) {
  const { id, managed, mistakes } = world;
  if (!managed) return [];
  const namespace = `${id}-home`;
  const literal = [
    MISTAKES[mistakes.managed]?.('.Data.token.value'),
    '{{ range splitList "," .Data.settings.keys | compact }}\n',
    configMapText('managed-{{ . }}', `version: v${managed.version}, space: "{{ $.Namespace.Name }}"`),
    '{{ end }}\n',
    configMapText('shared', `version: v${managed.version}`, `namespace: ${namespace}`),
    secretText('registry', '{{ base64Encode .Data.token.value }}'),
    managed.widgets ? widgetText('managed', managed.version) : '',
  ].join('');
  const data = [
    { name: 'settings', type: 'ConfigMap', ref: { namespace, name: 'settings' }, watch: true },
    { name: 'token', type: 'Secret', ref: { namespace, name: 'token' }, watch: true },
  ];
  const namespaceSelector = { labelSelector: { matchLabels: selection(world) } };
  return [managedResource(`${id}-managed`, undefined, literal, { data, namespaceSelector })];
}

function tenancy(world) {
  if (!world.tenant) return [];
  const { purge, listed, editors, selected, cpu } = world.tenant;
  const name = tenantName(world);
  return [
    quota(name, { 'requests.cpu': String(cpu) }),
    tenant(name, {
      quota: name,
      accessControl: { owners: { users: [`${name}-owner`] }, editors: { users: editors } },
      namespaces: {
        withTenantPrefix: listed,
        onDeletePurgeNamespaces: purge,
        metadata: selected ? { common: { labels: selection(world) } } : undefined,
      },
    }),
  ];
}

function onboarding({ id, requests, vault }) {
  const object = (kind, namespace, spec) => ({ apiVersion: OPENBAO, kind, metadata: { namespace, name: id }, spec });
  const home = `${id}-home`;
  return [
    ...Object.entries(requests).map(([asker, { target, cpu }]) =>
      object('OpenBaoTenant', asker === 'central' ? NAMESPACE : `${id}-${asker}`, {
        targetNamespace: `${id}-${target}`,
        quota: cpu ? { hard: { 'limits.cpu': String(cpu) } } : undefined,
      }),
    ),
    ...(vault
      ? [
          object('OpenBaoTenant', home, { targetNamespace: home }),
          object('OpenBaoCluster', home, { selfInit: { enabled: vault.selfInit } }),
        ]
      : []),
  ];
}
