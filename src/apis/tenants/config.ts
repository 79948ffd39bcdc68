import { Failure, messageOf } from '../../engine/failure.ts';
import type { Reader } from '../../engine/reader.ts';
import type { Settings } from '../../engine/settings.ts';
import { compileRegex } from '../../gotemplate/index.ts';
import { compileSelector } from '../../kube/selectors.ts';
import { CONFIG, CONFIG_NAME, unique } from './names.ts';
import type { ConfigSpec, IntegrationConfig } from './schema.ts';

export type Role = 'owner' | 'editor' | 'viewer';
export const ROLES: readonly Role[] = ['owner', 'editor', 'viewer'];
const DEFAULT_CLUSTER_ROLES = { owner: ['admin'], editor: ['edit'], viewer: ['view'] };
export const SYSTEM_PREFIX = 'kube-';

/** The IntegrationConfig, compiled. */
export interface Config {
  spec: ConfigSpec;
  isReserved(namespace: string): boolean;
  clusterRoles(role: Role, namespaceLabels: Record<string, string>): string[];
}

export async function readConfig(reader: Reader, settings: Settings): Promise<Config> {
  const ref = { ...CONFIG, namespace: settings.namespace, name: CONFIG_NAME };
  const stored = await reader.get<IntegrationConfig>(ref, { cache: 'kind', wake: 'spec' });
  return compileConfig(stored?.spec ?? {}, settings);
}

export function compileConfig(spec: ConfigSpec, settings: Settings): Config {
  const reserved = reservedNames(settings);
  const privileged = privilegedNamespaces(spec).map((source) =>
    checked('privileged.namespaces', () => compileRegex(source)),
  );
  const roles = spec.accessControl?.rbac?.tenantRoles;
  const custom = (roles?.custom ?? []).map(({ labelSelector, ...named }) => ({
    named,
    selects: labelSelector ? checked('rbac.tenantRoles.custom', () => compileSelector(labelSelector)) : () => false,
  }));
  return {
    spec,
    isReserved: (name) =>
      name.startsWith(SYSTEM_PREFIX) || reserved.includes(name) || privileged.some((regex) => regex.test(name)),
    clusterRoles(role, labels) {
      const matching = custom.filter(({ named, selects }) => named[role]?.clusterRoles && selects(labels));
      if (matching.length > 0) return unique(matching.flatMap(({ named }) => named[role]?.clusterRoles ?? []));
      return unique(roles?.default?.[role]?.clusterRoles ?? DEFAULT_CLUSTER_ROLES[role]);
    },
  };
}

function checked<Result>(field: string, compile: () => Result): Result {
  try {
    return compile();
  } catch (error) {
    throw new Failure('InvalidConfig', `${CONFIG_NAME}: spec.accessControl.${field}: ${messageOf(error)}`);
  }
}

export function reservedNames({ namespace, trustedNamespaces, onboarding }: Settings): string[] {
  return unique(['default', namespace, onboarding.operatorNamespace, ...trustedNamespaces]);
}

/** Without the empty expression, which would match every name. */
export function privilegedNamespaces(spec: ConfigSpec): string[] {
  return (spec.accessControl?.privileged?.namespaces ?? []).filter(Boolean);
}

/** Expressions for user names. One with no anchor must match the whole name, or `admin` would exempt `not-admin`. */
export function privilegedAccounts(spec: ConfigSpec, field: 'users' | 'serviceAccounts'): string[] {
  const sources = (spec.accessControl?.privileged?.[field] ?? []).filter(Boolean);
  return sources.map((source) => (/(^|[|()])\^|\$($|[|)])/.test(source) ? source : `^(?:${source})$`));
}
