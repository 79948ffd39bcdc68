import { expect, test } from 'vitest';
import { configMap, managed, template, tenon } from './run.ts';

const rbac = (...input) => tenon(['rbac', '-o=json', '-'], { input });
const rulesOf = ({ json }) =>
  json().items[0].rules.map(({ resources, resourceNames = '*', verbs }) => `${resources} ${resourceNames} ${verbs}`);
const WRITE = 'get,list,watch,create,patch,delete';

test('every branch counts with no namespace to render, and reads are limited by name', async () => {
  const literal = `${configMap('c')}{{ if false }}\n---\napiVersion: apps/v1\n{{- if .x }}\nkind: Deployment\n{{- else }}\nkind: StatefulSet\n{{- end }}
metadata: {name: "{{ .Namespace.Name }}"}\n{{ end }}\n---\napiVersion: rbac.authorization.k8s.io/v1\nkind: RoleBinding\nroleRef:\n  kind: ClusterRole\n  name: view`;
  const result = await rbac(
    managed('m', literal, [{ name: 's', type: 'Secret', ref: { name: 'db', namespace: 'default' } }]),
  );
  expect(rulesOf(result)).toEqual([
    `configmaps * ${WRITE}`,
    'secrets db get,list,watch',
    `deployments,statefulsets * ${WRITE}`,
    `rolebindings * ${WRITE}`,
    'clusterroles view bind',
  ]);
  expect(result.json().items[1].subjects).toEqual([
    { kind: 'ServiceAccount', name: 'tenon-managed-resources', namespace: 'tenon-system' },
  ]);
  expect(result.stderr).toBe('');
});

test('a computed kind is not guessed', async () => {
  const { json, stderr } = await rbac(
    template('t', 'apiVersion: v1\nkind: {{ .parameters.kind }}', { parameters: [{ name: 'kind' }] }),
  );
  expect(json().items).toEqual([]);
  expect(stderr).toContain('computes a kind');
});
