// The objects that scenarios write. Each has the label `bench`, which tells one side's objects from the other's.
export const CONFIG_MAP = { apiVersion: 'v1', kind: 'ConfigMap' };
export const SECRET = { apiVersion: 'v1', kind: 'Secret' };
export const NAMESPACE = { apiVersion: 'v1', kind: 'Namespace' };
export const CRD = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' };
export const MANAGED_RESOURCE = { apiVersion: 'automation.kubensync.com/v1alpha1', kind: 'ManagedResource' };

export const FLEET = { fleet: 'true' };
export const OBJECTS_PER_NAMESPACE = 3;

export const range = (length) => Array.from({ length }, (_, index) => index);
export const labelled = (id) => ({ labelSelector: `bench=${id}` });
export const namespace = (name, labels) => ({ ...NAMESPACE, metadata: { name, labels } });
export const documents = (objects) => objects.map((object) => `---\n${JSON.stringify(object)}\n`).join('');

/** The revision is a label as well as data, so that a watch on metadata can follow it. */
export function configMaps(id, namespace, revision, count = OBJECTS_PER_NAMESPACE) {
  return range(count).map((index) => ({
    ...CONFIG_MAP,
    metadata: { name: `${id}-${index}`, namespace, labels: { bench: id, revision } },
    data: { team: namespace, revision, contact: 'platform@example.com' },
  }));
}

export function managedResource(id, objects, data) {
  return {
    ...MANAGED_RESOURCE,
    metadata: { name: id, labels: { bench: id } },
    spec: {
      namespaceSelector: { labelSelector: { matchLabels: FLEET } },
      template: { literal: documents(objects), data },
    },
  };
}

export const fanOut = (id, revision, count) =>
  managedResource(id, configMaps(id, '{{ .Namespace.Name }}', revision, count));

/** Goals for `timeUntil`. */
export const written = (id, revision, count, kind = CONFIG_MAP) => ({
  kind,
  query: labelled(id),
  count,
  matches: ({ metadata }, type) => type !== 'DELETED' && metadata.labels.revision === revision,
});

export const deleted = (id, count) => ({
  kind: CONFIG_MAP,
  query: labelled(id),
  count,
  matches: (_, type) => type === 'DELETED',
});

export const isReady = ({ status }) =>
  status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True');
export const ready = (id, count, kind) => ({ kind, query: { ...labelled(id), whole: true }, count, matches: isReady });
