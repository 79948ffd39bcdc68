import type { Kind, KubeObject, LabelSelector, ObjectRef, Resource } from '../kube/objects.ts';

/** Who a read or write goes out as, and how far it may reach. */
export interface Authority {
  /** The user to impersonate; absent for the operator's own account. */
  account?: string;
  /** Only namespaced objects in this namespace. */
  namespace?: string;
  /** Only kinds that the `edit` ClusterRole covers. */
  editKindsOnly?: boolean;
}

export interface ReadOptions {
  /**
   * Which changes run the caller again. `spec` skips those that touch only `status`.
   * A value read with `never` is also kept as it was while drift is repaired, and wakes only a unit that has failed.
   * The default is `any`.
   */
  wake?: 'any' | 'spec' | 'never';
}

export interface GetOptions extends ReadOptions {
  /**
   * What is cached to answer: only that object (the default), its whole kind, or all of its kind that Tenon rendered.
   * Namespaces and Tenon's own kinds are best read with `kind`.
   */
  cache?: 'object' | 'kind' | 'rendered';
  /** A resourceVersion that the answer must have reached, for an object that was just written. */
  notOlderThan?: string;
  /** Ask the API server now; nothing is cached or watched. */
  live?: boolean;
}

/** The values that an object is filed under. Declare it once: the index is kept per function. */
export type Index<T extends KubeObject> = (object: T) => readonly string[];

export interface ListOptions<T extends KubeObject> extends ReadOptions {
  namespace?: string;
  /** Fill one cache for the whole cluster even though `namespace` is given. */
  cache?: 'kind';
  /** A label selector that the API server applies, so that nothing else is cached. One watch per distinct text. */
  within?: string;
  /** Applied in memory. Only changes to objects that match, or did, wake the caller. */
  selector?: LabelSelector;
  /** Costs only the objects filed under `value`, and only they wake the caller. */
  index?: { by: Index<T>; value: string };
}

/**
 * What an API sees of the cluster. Results are shared: never change them. They have no `managedFields`.
 * Anything short of a complete answer rejects with a Failure, whose reason is one of the engine's.
 */
export interface Reader {
  resolve(kind: Kind): Promise<Resource>;
  get<T extends KubeObject = KubeObject>(ref: ObjectRef, options?: GetOptions): Promise<T | undefined>;
  /** Sorted by namespace, then name. */
  list<T extends KubeObject = KubeObject>(kind: Kind, options?: ListOptions<T>): Promise<readonly T[]>;
  as(authority: Authority): Reader;
}
