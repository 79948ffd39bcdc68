import type { Limits } from '../gotemplate/index.ts';

export type ApiName = 'templates' | 'managedResources' | 'tenants' | 'onboarding';

/** What the chart stores, plus the release's own name and namespace. */
export interface Settings {
  namespace: string;
  release: string;
  /** Besides the release's own. */
  trustedNamespaces: string[];
  bypassedGroups: string[];
  impersonation: { enabled: boolean };
  /** A change that would delete more than `objects`, and more than `fraction` of what it affects, is held. */
  brake: { objects: number; fraction: number };
  renderLimits: Partial<Limits>;
  /** `helmRepositories` are the URLs, each with everything beneath it, that an untrusted Template may pull from. */
  templates: { enabled: boolean; helmRepositories: string[] };
  managedResources: { enabled: boolean };
  tenants: { enabled: boolean };
  onboarding: {
    enabled: boolean;
    operatorNamespace: string;
    controllerServiceAccount: string;
    restrictPodSecurity: boolean;
  };
}

export function defaultSettings(namespace: string, release: string): Settings {
  return {
    namespace,
    release,
    trustedNamespaces: [],
    bypassedGroups: ['system:masters'],
    impersonation: { enabled: false },
    brake: { objects: 50, fraction: 0.5 },
    renderLimits: {},
    templates: { enabled: true, helmRepositories: [] },
    managedResources: { enabled: true },
    tenants: { enabled: true },
    onboarding: {
      enabled: true,
      operatorNamespace: namespace,
      controllerServiceAccount: 'openbao-operator-controller',
      restrictPodSecurity: false,
    },
  };
}

const ACCOUNT_SUFFIXES: Record<ApiName, string> = {
  templates: 'template-operator-v2',
  managedResources: 'managed-resources',
  tenants: 'tenants',
  onboarding: 'provisioner',
};

export function serviceAccountUser(namespace: string, name: string): string {
  return `system:serviceaccount:${namespace}:${name}`;
}

/** The user that an API's reads and writes go out as. */
export function accountOf(settings: Settings, api: ApiName): string {
  return serviceAccountUser(settings.namespace, `${settings.release}-${ACCOUNT_SUFFIXES[api]}`);
}

/** Cluster-scoped owners, which have no namespace, are trusted. */
export function isTrusted(settings: Settings, namespace: string | undefined): boolean {
  return !namespace || namespace === settings.namespace || settings.trustedNamespaces.includes(namespace);
}
