import type { Settings } from '../../engine/settings.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { binding, limitedTo, role, type PolicyRule } from '../../kube/rbac.ts';
import { secretsOf, type OpenBaoCluster } from './clusters.ts';
import type { OpenBaoTenant } from './schema.ts';

const PREFIX = 'openbao-operator-tenant';
const MANAGE = ['create', 'delete', 'get', 'list', 'patch', 'update', 'watch'];
const READ = ['get', 'list', 'watch'];

const rule = (group: string, resources: string[], verbs = MANAGE): PolicyRule => ({
  apiGroups: [group],
  resources,
  verbs,
});
const withSubresources = (resource: string) => [resource, `${resource}/status`, `${resource}/finalizers`];

/** `npm run generate` copies these into the chart, whose policy lets the provisioner write no others. */
export const TENANT_RULES: readonly PolicyRule[] = [
  rule('openbao.org', withSubresources('openbaoclusters')),
  rule('openbao.org', withSubresources('openbaorestores')),
  rule('apps', ['statefulsets']),
  rule('apps', ['deployments']),
  rule('', ['services', 'configmaps', 'serviceaccounts', 'resourcequotas', 'limitranges']),
  rule('', ['events'], ['create', 'patch']),
  rule('events.k8s.io', ['events'], ['create', 'patch']),
  rule('', ['pods'], ['delete', 'get', 'list', 'patch', 'update', 'watch']),
  rule('', ['persistentvolumeclaims']),
  rule('batch', ['jobs']),
  rule('policy', ['poddisruptionbudgets']),
  rule('networking.k8s.io', ['ingresses', 'networkpolicies']),
  rule('gateway.networking.k8s.io', ['httproutes', 'tlsroutes', 'backendtlspolicies']),
  rule('rbac.authorization.k8s.io', ['roles', 'rolebindings']),
  rule('', ['endpoints'], READ),
  rule('discovery.k8s.io', ['endpointslices'], READ),
];

/** The Roles and RoleBindings that the OpenBao controller needs in `namespace`. */
export function grantIn(namespace: string, clusters: readonly OpenBaoCluster[], settings: Settings): KubeObject[] {
  const { operatorNamespace, controllerServiceAccount } = settings.onboarding;
  const grant = (name: string, bindingName: string, rules: readonly PolicyRule[]) => [
    role({ name, namespace }, rules),
    binding({ name: bindingName, namespace }, { kind: 'Role', name }, [
      { kind: 'ServiceAccount', name: controllerServiceAccount, namespace: operatorNamespace },
    ]),
  ];
  const grantSecrets = (access: string, rules: PolicyRule[]) =>
    grant(`${PREFIX}-secrets-${access}`, `${PREFIX}-secrets-${access}-rolebinding`, rules);

  const { read, written } = secretsOf(clusters);
  const reading = limitedTo(read, rule('', ['secrets'], ['get']));
  const writing = limitedTo(written, rule('', ['secrets'], ['delete', 'get', 'patch', 'update']));
  return [
    ...grant(`${PREFIX}-role`, `${PREFIX}-rolebinding`, TENANT_RULES),
    ...(reading.length > 0 ? grantSecrets('reader', reading) : []),
    ...(writing.length > 0 ? grantSecrets('writer', [rule('', ['secrets'], ['create']), ...writing]) : []),
  ];
}

export function limitsIn(namespace: string, { spec }: OpenBaoTenant): KubeObject[] {
  const object = (kind: string, name: string, content: object | undefined) =>
    content ? [{ apiVersion: 'v1', kind, metadata: { name: `${PREFIX}-${name}`, namespace }, spec: content }] : [];
  return [...object('ResourceQuota', 'quota', spec?.quota), ...object('LimitRange', 'limits', spec?.limitRange)];
}

/** The Pod Security labels that `namespace` still needs. Those that its Tenant has set stay, or the two would fight. */
export function podSecurityFor({ metadata: { name, labels = {} } }: KubeObject): KubeObject[] {
  const keys = ['enforce', 'audit', 'warn'].map((mode) => `pod-security.kubernetes.io/${mode}`);
  const open =
    'stakater.com/tenant' in labels ? keys.filter((key) => (labels[key] ?? 'restricted') === 'restricted') : keys;
  if (open.every((key) => labels[key] === 'restricted')) return [];
  const restricted = Object.fromEntries(open.map((key) => [key, 'restricted']));
  return [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels: restricted } }];
}
