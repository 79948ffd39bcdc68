/**
 * An admission policy cannot read a Tenant, but it can ask the authorizer. So each Tenant has a ClusterRole whose
 * rules, on a resource that does not exist, state what the policies need to know. It is bound to the owners, and to
 * an account that does not exist, as which a policy can ask about every tenant. This file writes and asks them.
 */
import type { Settings } from '../../engine/settings.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { binding, limitedTo, role, type Subject } from '../../kube/rbac.ts';
import { ROLES, type Config } from './config.ts';
import { guardedKeys } from './guarded-keys.ts';
import { membersOf } from './members.ts';
import type { Member } from './membership.ts';
import { metadataOf } from './metadata.ts';
import { clusterRoleName, unique } from './names.ts';
import { cel } from './policies/policy.ts';
import type { Tenant } from './schema.ts';

const GROUP = 'tenon.dev';
const RESOURCE = 'tenancy';

/**
 * Each verb, and the names that it is granted on:
 * - `own`: `<tenant>`, and ANY_TENANT.
 * - `list-namespace`: `<namespace>` and `<tenant>/<namespace>`, for each that the Tenant lists.
 * - `set`: `<tenant>/<namespace, or nothing for any>/<labels|annotations>/<key>=<value>`, for guarded keys.
 * - `include`: `<tenant>/<User|Group|Namespace>/<name>`, for its members and namespaces.
 * - `use-quota`: the name of its Quota.
 */
type Verb = 'own' | 'list-namespace' | 'set' | 'include' | 'use-quota';

/** No Tenant can have this name. */
export const ANY_TENANT = '(any)';

const directoryAccount = ({ release }: Settings) => `${release}-tenant-directory`;

/** CEL: whether the caller is granted `verb` on the name that the expression `name` gives. */
export function callerMay(verb: Verb, name: string, authorizer = 'authorizer'): string {
  return `${authorizer}.group(${cel(GROUP)}).resource(${cel(RESOURCE)}).name(${name}).check(${cel(verb)}).allowed()`;
}

/** CEL: whether any Tenant grants it. */
export function anyTenantSays(verb: Verb, name: string, settings: Settings): string {
  const account = `authorizer.serviceAccount(${cel(settings.namespace)}, ${cel(directoryAccount(settings))})`;
  return callerMay(verb, name, account);
}

export interface FactSources {
  config: Config;
  settings: Settings;
  members: readonly Member[];
  /** Empty while the Tenant only reserves its names. */
  owners: Subject[];
}

export function factsOf(tenant: Tenant, { config, settings, members, owners }: FactSources): KubeObject[] {
  const { name } = tenant.metadata;
  const within = (facts: string[]) => facts.map((fact) => `${name}/${fact}`);
  const state = (verb: Verb, names: string[]) =>
    limitedTo(unique(names).sort(), { apiGroups: [GROUP], resources: [RESOURCE], verbs: [verb] });
  const listed = members.filter((member) => member.listed).map((member) => member.name);
  const people = ROLES.flatMap((kind) => membersOf(tenant, kind)).map((subject) => `${subject.kind}/${subject.name}`);

  const metadata = { name: clusterRoleName(tenant, settings) };
  const directory: Subject = {
    kind: 'ServiceAccount',
    namespace: settings.namespace,
    name: directoryAccount(settings),
  };
  return [
    role(metadata, [
      { apiGroups: [''], resources: ['namespaces'], verbs: ['create'] },
      ...state('own', [name, ANY_TENANT]),
      ...state('use-quota', tenant.spec ? [tenant.spec.quota] : []),
      ...state('list-namespace', [...listed, ...within(listed)]),
      ...state('set', within(guardedValues(tenant, config))),
      ...state('include', within([...people, ...members.map((member) => `Namespace/${member.name}`)])),
    ]),
    binding(metadata, { kind: 'ClusterRole', ...metadata }, [...owners, directory]),
  ];
}

function guardedValues(tenant: Tenant, config: Config): string[] {
  const keys = guardedKeys(config.spec);
  const specific = unique(
    tenant.spec?.namespaces?.metadata?.specific?.flatMap(({ namespaces }) => namespaces ?? []) ?? [],
  );
  return ['', ...specific].flatMap((name) => {
    const said = metadataOf(tenant, config, name ? { name, listed: false } : undefined);
    return (['labels', 'annotations'] as const).flatMap((field) =>
      keys[field]
        .filter((key) => Object.hasOwn(said[field], key))
        .map((key) => `${name}/${field}/${key}=${said[field][key]}`),
    );
  });
}
