import type { Kind, KubeObject, ObjectRef, Resource } from '../kube/objects.ts';
import { explainRead, READ_VERBS } from './explain.ts';
import { Failure, Reason } from './failure.ts';
import type { Authority, GetOptions, ListOptions, Reader } from './reader.ts';

/** Where a Reader's answers come from: watch caches, files, or both. It checks no authority. */
export interface Backend {
  resolve(kind: Kind): Promise<Resource>;
  /** `account` is the user to read as; undefined for the process's own. */
  get(
    resource: Resource,
    ref: ObjectRef,
    account: string | undefined,
    options: GetOptions,
  ): Promise<KubeObject | undefined>;
  list(
    resource: Resource,
    account: string | undefined,
    options: ListOptions<KubeObject>,
  ): Promise<readonly KubeObject[]>;
}

interface PolicyRule {
  apiGroups?: string[];
  resources?: string[];
  resourceNames?: string[];
  verbs?: string[];
}

export const EDIT_ROLE = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', name: 'edit' };
const VERBS = { read: READ_VERBS, write: ['create', 'patch', 'delete'] };
const LIFT = "An administrator lifts this by adding the namespace to the chart's trustedNamespaces";

/** Rejects with a Failure unless the authority reaches objects of the resource at that place. */
export async function authorise(
  backend: Backend,
  authority: Authority,
  access: keyof typeof VERBS,
  resource: Resource,
  { namespace, name }: { namespace?: string; name?: string },
): Promise<void> {
  const home = authority.namespace;
  const readsOwnNamespace = access === 'read' && isNamespaceKind(resource) && name === home;
  if (home !== undefined && !readsOwnNamespace && !(resource.namespaced && namespace === home)) {
    const what = `${resource.kind}${name ? ` ${name}` : ''}`;
    const where = resource.namespaced && namespace ? `in namespace ${namespace}` : 'at cluster scope';
    const rule = `namespace ${home} is not trusted, so its instances may only ${access} objects in their own namespace`;
    throw new Failure(Reason.Refused, `refused to ${access} ${what} ${where}: ${rule}. ${LIFT}`);
  }
  if (authority.editKindsOnly && !(await editAllows(backend, resource, VERBS[access]))) {
    const rule = `a Template outside the trusted namespaces may only ${access} kinds that the edit ClusterRole may`;
    throw new Failure(
      Reason.Refused,
      `refused to ${access} ${resource.kind}: ${rule}. ${LIFT}, or by aggregating the kind to edit`,
    );
  }
}

export function isNamespaceKind({ apiVersion, kind }: Kind): boolean {
  return apiVersion === 'v1' && kind === 'Namespace';
}

async function editAllows(backend: Backend, { group, plural }: Resource, verbs: string[]): Promise<boolean> {
  const role = await createReader(backend, {}).get(EDIT_ROLE);
  const has = (list: string[] = [], item: string) => list.includes(item) || list.includes('*');
  const rules = ((role?.rules ?? []) as PolicyRule[]).filter(
    (rule) => has(rule.apiGroups, group) && has(rule.resources, plural) && !rule.resourceNames?.length,
  );
  return verbs.every((verb) => rules.some((rule) => has(rule.verbs, verb)));
}

/** The one place where reads meet the trust rules, for the operator and the CLI alike. */
export function createReader(backend: Backend, authority: Authority): Reader {
  const confined = authority.namespace !== undefined || authority.editKindsOnly;
  return {
    as: (other) => createReader(backend, other),
    resolve: (kind) => backend.resolve(kind).catch(rethrowExplained),
    async get<T extends KubeObject>(ref: ObjectRef, options: GetOptions = {}) {
      try {
        const resource = await backend.resolve(ref);
        if (!ref.name || (resource.namespaced && !ref.namespace)) {
          throw new Failure(
            Reason.InvalidObject,
            `reading one ${ref.kind} needs its ${ref.name ? 'namespace' : 'name'}`,
          );
        }
        const placed = resource.namespaced ? ref : { ...ref, namespace: undefined };
        if (confined) await authorise(backend, authority, 'read', resource, placed);
        return (await backend.get(resource, placed, authority.account, options)) as T | undefined;
      } catch (error) {
        throw explainRead(error);
      }
    },
    async list<T extends KubeObject>(kind: Kind, options: ListOptions<T> = {}) {
      try {
        const resource = await backend.resolve(kind);
        const placed = { ...options, namespace: (resource.namespaced && options.namespace) || undefined };
        if (confined) await authorise(backend, authority, 'read', resource, placed);
        return (await backend.list(resource, authority.account, placed as ListOptions<KubeObject>)) as readonly T[];
      } catch (error) {
        throw explainRead(error);
      }
    },
  };
}

function rethrowExplained(error: unknown): never {
  throw explainRead(error);
}
