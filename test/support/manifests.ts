// Builders for the manifests that the Template and ManagedResource tests apply.
import { expect } from 'vitest';
import { eventually } from './api.ts';

export const PREFIX = 'templates.v2.stakater.com';
const apiVersion = `${PREFIX}/v2alpha1`;

const place = (target) => {
  const [namespace, name] = target.split('/');
  return { namespace, name };
};

/** In `revert` mode unless `spec` says otherwise. */
export const template = (target, gotemplate, spec = {}, metadata = {}) => ({
  apiVersion,
  kind: 'Template',
  metadata: { ...place(target), ...metadata },
  spec: { gotemplate, sync: { mode: 'revert' }, ...spec },
});

/** `parameters` maps a name to a literal, or to the rest of its entry. */
export const instance = (target, templateTarget = target, parameters = {}, spec = {}, metadata = {}) => ({
  apiVersion,
  kind: 'TemplateInstance',
  metadata: { ...place(target), ...metadata },
  spec: {
    templateRef: place(templateTarget),
    parameters: Object.entries(parameters).map(([name, value]) =>
      typeof value === 'string' ? { name, value } : { name, ...value },
    ),
    ...spec,
  },
});

export const declare = (...names) => ({ parameters: names.map((name) => ({ name })) });
export const ANYWHERE = { targetNamespaces: { explicit: { allow: { literal: ['*'] } } } };

export const managedResource = (name, regex, literal, { data, ...spec } = {}, metadata = {}) => ({
  apiVersion: 'automation.kubensync.com/v1alpha1',
  kind: 'ManagedResource',
  metadata: { name, ...metadata },
  spec: { namespaceSelector: { regex }, template: { literal, data }, ...spec },
});

/** One YAML document, as template text. `metadata` is more of its flow mapping. */
export const configMapText = (name, data = '', metadata = '') =>
  `---\napiVersion: v1\nkind: ConfigMap\nmetadata: { name: "${name}", ${metadata} }\ndata: { ${data} }\n`;

export const configMap = (target, data = {}, metadata = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { ...place(target), ...metadata },
  data,
});
export const secret = (target, stringData = {}, metadata = {}) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { ...place(target), ...metadata },
  stringData,
});

/** Waits until the object has at least these fields, and returns it. */
export const waitToMatch = (cluster, kind, target, fields, options) =>
  eventually(async () => {
    const object = await cluster.get(kind, target);
    expect(object).toMatchObject(fields);
    return object;
  }, options);

export const annotate = (cluster, kind, target, annotations) =>
  cluster.patch(kind, target, { metadata: { annotations } });
