import { NAMESPACE } from '../../support/cluster.ts';

const apiVersion = 'templates.v2.stakater.com/v2alpha1';

const CONFIG_MAP = `
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .instance.name }}}
data: {fixed: rendered, free: rendered, password: {{ randAlphaNum 16 | quote }}}`;

/** A trusted Template that any namespace may use. By default it renders a ConfigMap named after the instance. */
export const template = (name, sync, gotemplate = CONFIG_MAP) => ({
  apiVersion,
  kind: 'Template',
  metadata: { namespace: NAMESPACE, name },
  spec: { gotemplate, sync, targetNamespaces: { explicit: { allow: { literal: ['*'] } } } },
});

export const instance = (name, templateName, namespace = 'default') => ({
  apiVersion,
  kind: 'TemplateInstance',
  metadata: { namespace, name },
  spec: { templateRef: { namespace: NAMESPACE, name: templateName } },
});

export const managedResource = (name) => ({
  apiVersion: 'automation.kubensync.com/v1alpha1',
  kind: 'ManagedResource',
  metadata: { name },
  spec: {
    namespaceSelector: { regex: '^default$' },
    template: { literal: `{apiVersion: v1, kind: ConfigMap, metadata: {name: ${name}, namespace: default}}` },
  },
});

export const GRANTS = { 'template-operator-v2': ['configmaps'], 'managed-resources': ['configmaps'] };
export const DENIED = 'modifications to enforced fields are not allowed';

export const edit = (cluster, target, options) =>
  cluster.patch('ConfigMap', target, { data: { fixed: 'edited' } }, options);

export async function metric(operator, series) {
  const lines = (await (await fetch(`${operator.httpUrl}/metrics`)).text()).split('\n');
  return Number(lines.find((line) => line.startsWith(`${series} `))?.slice(series.length));
}
