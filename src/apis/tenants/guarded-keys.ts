import { QUOTA_LABEL, TENANT_ANNOTATION, TENANT_LABEL, unique } from './names.ts';
import type { ConfigSpec, Metadata } from './schema.ts';

const NAME_LABEL = 'kubernetes.io/metadata.name';
const POD_SECURITY_LABELS = ['enforce', 'audit', 'warn'].flatMap((mode) => [
  `pod-security.kubernetes.io/${mode}`,
  `pod-security.kubernetes.io/${mode}-version`,
]);
const SCHEDULING_ANNOTATIONS = [
  'scheduler.alpha.kubernetes.io/node-selector',
  'scheduler.alpha.kubernetes.io/defaultTolerations',
  'scheduler.alpha.kubernetes.io/tolerationsWhitelist',
  'openshift.io/node-selector',
];

/** Owners can never set a key that starts with one of these: Tenon's own, and those of OpenShift's pod security. */
export const CLOSED_PREFIXES = [
  'tenon.dev/',
  'openshift.io/sa.scc.',
  'openshift.io/run-level',
  'security.openshift.io/',
];

function roleSelectorTerms(spec: ConfigSpec): { key: string; values?: string[] }[] {
  return (spec.accessControl?.rbac?.tenantRoles?.custom ?? []).flatMap(({ labelSelector }) => [
    ...Object.entries(labelSelector?.matchLabels ?? {}).map(([key, value]) => ({ key, values: [value] })),
    ...(labelSelector?.matchExpressions ?? []),
  ]);
}

/** The keys of a namespace that owners can set only to what their Tenant says. */
export function guardedKeys(spec: ConfigSpec): Record<keyof Metadata, string[]> {
  const selecting = roleSelectorTerms(spec).map(({ key }) => key);
  return {
    labels: unique([QUOTA_LABEL, ...POD_SECURITY_LABELS, ...selecting]).filter(
      (key) => key !== NAME_LABEL && key !== TENANT_LABEL,
    ),
    annotations: [TENANT_ANNOTATION, ...SCHEDULING_ANNOTATIONS],
  };
}

/** Namespaces that a custom role selects by name. Creating one would choose the role, so owners may not. */
export function roleSelectingNames(spec: ConfigSpec): string[] {
  return roleSelectorTerms(spec).flatMap(({ key, values }) => (key === NAME_LABEL ? (values ?? []) : []));
}
