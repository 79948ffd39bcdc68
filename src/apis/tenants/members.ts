import { RBAC_GROUP, type Subject } from '../../kube/rbac.ts';
import type { Role } from './config.ts';
import { unique } from './names.ts';
import type { Tenant } from './schema.ts';

export function membersOf({ spec }: Tenant, role: Role): Subject[] {
  const members = spec?.accessControl?.[`${role}s`];
  if (!members) return [];
  const subjects = (kind: Subject['kind'], names: string[] | undefined) =>
    unique(names ?? [])
      .filter(Boolean)
      .map((name) => ({ kind, apiGroup: RBAC_GROUP, name }));
  return [...subjects('User', members.users), ...subjects('Group', members.groups)];
}

/** The users who get a sandbox, in order of name. */
export function sandboxUsers(tenant: Tenant): string[] {
  if (!tenant.spec?.namespaces?.sandboxes?.enabled) return [];
  const members = [...membersOf(tenant, 'owner'), ...membersOf(tenant, 'editor')];
  return unique(members.filter(({ kind }) => kind === 'User').map(({ name }) => name)).sort();
}

/** `Anna@aurora.org` gives `anna-aurora`. */
export function slugOf(user: string): string {
  const withoutTopDomain = user.toLowerCase().replace(/(@[^@]+)\.[^.@]+$/, '$1');
  return withoutTopDomain.replace(/[^a-z0-9]+/g, '-').replace(/^-|-$/g, '');
}
