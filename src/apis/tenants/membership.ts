import { digest } from '../../engine/digest.ts';
import type { Index, Reader } from '../../engine/reader.ts';
import { type KubeObject, NAMESPACE, NAMESPACE_NAME } from '../../kube/objects.ts';
import type { Config } from './config.ts';
import { sandboxUsers, slugOf } from './members.ts';
import { SANDBOX_ANNOTATION, TENANT, TENANT_LABEL, tenantOf, unique } from './names.ts';
import type { Tenant } from './schema.ts';

/** One of a tenant's namespaces. */
export interface Member {
  name: string;
  /** The spec asks for it, so it is made if missing. Otherwise only its label makes it a member. */
  listed: boolean;
  sandboxOf?: string;
  live?: KubeObject;
}

export interface Problem {
  reason: string;
  message: string;
}

export interface Membership {
  members: Member[];
  /** Why listed namespaces are not members. */
  problems: Problem[];
}

const LONGEST_NAME = 63;
const SANDBOX_SUFFIX = '-sandbox';
const HASH_LENGTH = 6;

const byTenant: Index<KubeObject> = (namespace) => {
  const tenant = tenantOf(namespace);
  return tenant ? [tenant] : [];
};
const byWantedName: Index<Tenant> = (tenant) => [
  ...listedNames(tenant),
  ...sandboxUsers(tenant).map((user) => plainSandboxName(tenant, user)),
];

export function namespacesOf(reader: Reader, { metadata }: Tenant): Promise<readonly KubeObject[]> {
  return reader.list(NAMESPACE, { index: { by: byTenant, value: metadata.name } });
}

function listedNames({ metadata, spec }: Tenant): string[] {
  const prefixed = (spec?.namespaces?.withTenantPrefix ?? []).map((name) => `${metadata.name}-${name}`);
  return unique([...prefixed, ...(spec?.namespaces?.withoutTenantPrefix ?? [])]);
}

function plainSandboxName({ metadata }: Tenant, user: string): string {
  return `${metadata.name}-${slugOf(user)}${SANDBOX_SUFFIX}`;
}

const sandboxUserOf = ({ metadata }: KubeObject) => metadata.annotations?.[SANDBOX_ANNOTATION];

/** Users by sandbox name. A user keeps the sandbox they have; a name that is taken or too long gets a hash. */
function sandboxes(tenant: Tenant, listed: string[], existing: readonly KubeObject[]): Map<string, string> {
  const owned = existing.filter(sandboxUserOf);
  const current = new Map(owned.map((namespace) => [sandboxUserOf(namespace), namespace.metadata.name]));
  const taken = new Set([...listed, ...owned.map(({ metadata }) => metadata.name)]);
  const users = new Map<string, string>();
  for (const user of sandboxUsers(tenant)) {
    let name = plainSandboxName(tenant, user);
    if (taken.has(name) || name.length > LONGEST_NAME) {
      const suffix = `-${digest([tenant.metadata.name, user]).slice(0, HASH_LENGTH)}${SANDBOX_SUFFIX}`;
      name = name.slice(0, Math.min(name.length - SANDBOX_SUFFIX.length, LONGEST_NAME - suffix.length)) + suffix;
    }
    name = current.get(user) ?? name;
    taken.add(name);
    users.set(name, user);
  }
  return users;
}

export async function resolveMembership(tenant: Tenant, reader: Reader, config: Config): Promise<Membership> {
  const existing = await namespacesOf(reader, tenant);
  const own = new Map(existing.map((namespace) => [namespace.metadata.name, namespace]));
  const listed = listedNames(tenant);
  const sandboxUser = sandboxes(tenant, listed, existing);
  const wanted = new Set([...listed, ...sandboxUser.keys()]);
  const membership: Membership = { members: [], problems: [] };

  for (const name of wanted) {
    const live = own.get(name);
    const problem = objectionToName(name, config) ?? (live ? terminating(live) : await rivalFor(name, tenant, reader));
    if (problem) membership.problems.push({ ...problem, message: `namespace ${name} ${problem.message}` });
    else membership.members.push({ name, listed: true, sandboxOf: sandboxUser.get(name), live });
  }
  for (const [name, live] of own) {
    if (wanted.has(name) || !live.metadata.labels?.[TENANT_LABEL] || terminating(live) || config.isReserved(name))
      continue;
    membership.members.push({ name, listed: false, sandboxOf: sandboxUserOf(live), live });
  }
  return membership;
}

function objectionToName(name: string, config: Config): Problem | undefined {
  if (!NAMESPACE_NAME.test(name)) {
    return {
      reason: 'InvalidNamespace',
      message: `must be at most ${LONGEST_NAME} lower-case letters, digits and dashes`,
    };
  }
  if (!config.isReserved(name)) return undefined;
  return {
    reason: 'NamespaceReserved',
    message: 'is reserved as a system, trusted or privileged name; choose another',
  };
}

function terminating({ metadata }: KubeObject): Problem | undefined {
  if (!metadata.deletionTimestamp) return undefined;
  return { reason: 'NamespaceTerminating', message: 'is being deleted, and will be made again once it is gone' };
}

/** Whoever has the namespace keeps it. While nobody does, it goes to the oldest Tenant that lists it. */
async function rivalFor(name: string, tenant: Tenant, reader: Reader): Promise<Problem | undefined> {
  const conflict = (message: string) => ({ reason: 'NamespaceConflict', message });
  const live = await reader.get({ ...NAMESPACE, name }, { cache: 'kind' });
  if (live) {
    const objection = objectionToTaking(tenant, live);
    return objection ? conflict(`already exists: ${objection}`) : undefined;
  }
  const rivals = await reader.list(TENANT, { index: { by: byWantedName, value: name }, wake: 'spec' });
  const first = rivals.find((rival) => !rival.metadata.deletionTimestamp && seniority(rival) < seniority(tenant));
  return first && conflict(`is also listed by Tenant ${first.metadata.name}, which came first; choose another name`);
}

/** A Tenant in a file has no creation time, and comes last. */
function seniority({ metadata }: Tenant): string {
  return `${metadata.creationTimestamp ?? 'not yet'} ${metadata.name}`;
}

export function objectionToTaking({ metadata }: Tenant, namespace: KubeObject): string | undefined {
  const holder = tenantOf(namespace);
  if (holder === metadata.name) return undefined;
  if (holder) return `it belongs to Tenant ${holder}; choose another name`;
  return `an administrator can hand it over with the label ${TENANT_LABEL}=${metadata.name}`;
}
