import type { Client } from '../../kube/client.ts';
import type { Discovery } from '../../kube/discovery.ts';
import { isStatus } from '../../kube/errors.ts';
import { identityOf, refOf, type KubeObject, type ObjectRef, type Resource } from '../../kube/objects.ts';
import { OWNER_LABEL } from '../marks.ts';
import type { GetOptions } from '../reader.ts';
import { kindText } from '../record.ts';

interface Query {
  namespace?: string;
  labelSelector?: string;
  metadataOnly?: boolean;
}

/** Past this many reads of one kind, listing what Tenon rendered of it is cheaper. */
const MOST_SINGLE_READS = 10;

/** Reads a cluster as the user, each thing once. */
export class LiveCluster {
  readonly client: Client;
  readonly discovery: Discovery;
  /** Kinds that only the files define. They have no objects yet. */
  readonly notInstalled = new Set<Resource>();
  /** The first read that failed. It is the user's trouble, and must not pass for what the operator would meet. */
  trouble: unknown;
  readonly #lists = new Map<string, Promise<KubeObject[]>>();
  readonly #byIdentity = new WeakMap<KubeObject[], Map<string, KubeObject>>();
  readonly #objects = new Map<string, Promise<KubeObject | undefined>>();
  readonly #singleReads = new Map<Resource, number>();

  constructor(client: Client, discovery: Discovery) {
    this.client = client;
    this.discovery = discovery;
  }

  /** The same array each time. Only a list of metadata has managedFields. */
  list(resource: Resource, query: Query = {}): Promise<KubeObject[]> {
    return this.#noted(this.#list(resource, query));
  }

  get(resource: Resource, ref: ObjectRef, cache?: GetOptions['cache']): Promise<KubeObject | undefined> {
    const key = `${resource.apiVersion} ${identityOf(ref)}`;
    if (!this.#objects.has(key)) this.#objects.set(key, this.#noted(this.#get(resource, ref, cache)));
    return this.#objects.get(key)!;
  }

  /** An object's metadata. One list answers for its whole kind, so no request is made for the object itself. */
  metadata(resource: Resource, ref: ObjectRef): Promise<KubeObject | undefined> {
    const find = async () => {
      const listed =
        (await this.#ifAllowed(resource, { metadataOnly: true })) ??
        (await this.#ifAllowed(resource, { metadataOnly: true, namespace: ref.namespace }));
      return listed ? this.#find(listed, ref) : this.client.get(resource, ref, { metadataOnly: true });
    };
    return this.#noted(find());
  }

  /** The metadata of a whole kind, or if the user may not list that, of these namespaces. */
  async inventory(resource: Resource, namespaces: readonly string[]): Promise<KubeObject[][]> {
    const whole = namespaces.length > 0 && (await this.#noted(this.#ifAllowed(resource, { metadataOnly: true })));
    if (whole) return [whole];
    const places = namespaces.length > 0 && resource.namespaced ? namespaces : [undefined];
    return Promise.all(places.map((namespace) => this.list(resource, { metadataOnly: true, namespace })));
  }

  async #get(resource: Resource, ref: ObjectRef, cache: GetOptions['cache']): Promise<KubeObject | undefined> {
    if (this.notInstalled.has(resource)) return undefined;
    const reads = (this.#singleReads.get(resource) ?? 0) + 1;
    this.#singleReads.set(resource, reads);
    const wantsWhole = cache === 'kind' || this.#lists.has(keyOf(resource, {}));
    const whole = wantsWhole && (await this.#ifAllowed(resource, {}));
    if (whole) return this.#find(whole, ref);
    const wantsRendered = cache === 'rendered' || reads > MOST_SINGLE_READS;
    const rendered = wantsRendered && (await this.#ifAllowed(resource, { labelSelector: OWNER_LABEL }));
    const object = (rendered && this.#find(rendered, ref)) || (await this.client.get(resource, ref));
    delete object?.metadata.managedFields;
    return object;
  }

  #list(resource: Resource, query: Query): Promise<KubeObject[]> {
    const load = async () => {
      const items = this.notInstalled.has(resource) ? [] : (await this.client.list(resource, query)).items;
      if (!query.metadataOnly) for (const item of items) delete item.metadata.managedFields;
      return items;
    };
    const key = keyOf(resource, query);
    if (!this.#lists.has(key)) this.#lists.set(key, load());
    return this.#lists.get(key)!;
  }

  #ifAllowed(resource: Resource, query: Query): Promise<KubeObject[] | undefined> {
    return this.#list(resource, query).catch((error: unknown) => {
      if (isStatus(error, 403)) return undefined;
      throw error;
    });
  }

  #find(objects: KubeObject[], ref: ObjectRef): KubeObject | undefined {
    if (!this.#byIdentity.has(objects)) {
      this.#byIdentity.set(objects, new Map(objects.map((object) => [identityOf(refOf(object)), object])));
    }
    return this.#byIdentity.get(objects)!.get(identityOf(ref));
  }

  #noted<T>(read: Promise<T>): Promise<T> {
    return read.catch((error: unknown) => {
      this.trouble ??= error;
      throw error;
    });
  }
}

function keyOf(resource: Resource, { namespace = '', labelSelector = '', metadataOnly = false }: Query): string {
  return `${kindText(resource)} ${namespace} ${labelSelector} ${metadataOnly}`;
}
