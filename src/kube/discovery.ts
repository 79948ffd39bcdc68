import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from './client.ts';
import { fetchCatalog, fetchGroupVersion, fetchVersions, type ServedResource } from './discovery-documents.ts';
import { UnknownKindError } from './errors.ts';
import { groupOf, type Kind, type Resource } from './objects.ts';

export { UnknownKindError, type ServedResource };

export interface ServerVersion {
  major: string;
  minor: string;
  gitVersion: string;
}

const REFRESH_INTERVAL_MS = 1000;
const CATALOG_LIFETIME_MS = 30_000;
const GROUP = /^(?:[a-z0-9][a-z0-9.-]{0,252})?$/;
const API_VERSION = /^(?:[a-z0-9][a-z0-9.-]{0,252}\/)?[a-z0-9][a-z0-9-]{0,62}$/;

/** Which kinds the cluster serves, and where. */
export class Discovery {
  readonly #client: Client;
  /** By group and kind, the preferred version first. */
  #kinds = new Map<string, ServedResource[]>();
  #staleVersions = new Set<string>();
  /** Searches under way or just failed, so that a thousand owners of one missing kind cost one. */
  readonly #searches = new Map<string, Promise<Resource>>();
  #nextRefresh?: Promise<void>;
  #lastRefresh?: Promise<unknown>;
  #refreshStartedAt = -Infinity;
  #loadedAt = -Infinity;
  #version?: Promise<ServerVersion>;

  constructor(client: Client) {
    this.#client = client;
  }

  /** Throws UnknownKindError only when the server says that it has no such kind. */
  async resolve({ apiVersion, kind }: Kind): Promise<Resource> {
    const group = groupOf(apiVersion);
    const known = this.#known(group, kind, apiVersion);
    if (known) return known;
    if (!API_VERSION.test(apiVersion)) throw new UnknownKindError(kind, JSON.stringify(apiVersion));
    return this.#sharedSearch(group, kind, apiVersion);
  }

  /** The kind in whichever version the server prefers. */
  async preferred(group: string, kind: string): Promise<Resource> {
    if (!GROUP.test(group)) throw new UnknownKindError(kind, JSON.stringify(group));
    return this.#known(group, kind) ?? this.#sharedSearch(group, kind);
  }

  /** Has the next question about this kind go to the server. */
  forget({ group, kind }: Resource): void {
    this.#kinds.delete(keyOf(group, kind));
    this.#loadedAt = -Infinity;
  }

  /** Every served version of every kind: the core group first, and a kind's preferred version before its others. */
  async all(): Promise<ServedResource[]> {
    if (performance.now() - this.#loadedAt > CATALOG_LIFETIME_MS) await this.#refresh();
    return [...this.#kinds.values()].flat();
  }

  serverVersion(): Promise<ServerVersion> {
    return (this.#version ??= this.#client.request<ServerVersion>({ path: '/version' }).then(
      (version) => {
        setTimeout(() => (this.#version = undefined), CATALOG_LIFETIME_MS).unref();
        return version;
      },
      (error: unknown) => {
        this.#version = undefined;
        throw error;
      },
    ));
  }

  #known(group: string, kind: string, apiVersion?: string): ServedResource | undefined {
    const versions = this.#kinds.get(keyOf(group, kind));
    return apiVersion === undefined ? versions?.[0] : versions?.find((served) => served.apiVersion === apiVersion);
  }

  #sharedSearch(group: string, kind: string, apiVersion?: string): Promise<Resource> {
    const key = JSON.stringify([group, kind, apiVersion]);
    let search = this.#searches.get(key);
    if (!search) {
      const drop = () => this.#searches.delete(key);
      search = this.#search(group, kind, apiVersion);
      search.then(drop, () => setTimeout(drop, REFRESH_INTERVAL_MS).unref());
      this.#searches.set(key, search);
    }
    return search;
  }

  async #search(group: string, kind: string, apiVersion?: string): Promise<Resource> {
    // A refresh that is already under way has usually been started for the same reason.
    await this.#lastRefresh;
    if (!this.#known(group, kind, apiVersion)) await this.#refresh();
    const known = this.#known(group, kind, apiVersion);
    if (known) return known;

    // The catalog lags behind a new CRD and a restarted server, so the group itself has the last word.
    for (const candidate of apiVersion ? [apiVersion] : await fetchVersions(this.#client, group)) {
      const found = (await fetchGroupVersion(this.#client, candidate)).find((served) => served.kind === kind);
      if (found) return addResource(this.#kinds, found);
    }
    for (const stale of this.#staleVersions) {
      if (apiVersion ? stale === apiVersion : groupOf(stale) === group) {
        throw new Error(`cannot tell whether ${stale} has the kind ${kind}: its APIService is not available`);
      }
    }
    throw new UnknownKindError(kind, apiVersion ?? group);
  }

  /** Resolves after a refresh that started after the call. */
  #refresh(): Promise<void> {
    return (this.#nextRefresh ??= (async () => {
      await this.#lastRefresh;
      const waitMs = this.#refreshStartedAt + REFRESH_INTERVAL_MS - performance.now();
      if (waitMs > 0) await sleep(waitMs);
      this.#nextRefresh = undefined;
      this.#refreshStartedAt = performance.now();
      const loading = this.#load();
      this.#lastRefresh = loading.catch(() => {});
      await loading;
    })());
  }

  async #load(): Promise<void> {
    const { resources, staleVersions } = await fetchCatalog(this.#client);
    const kinds = new Map<string, ServedResource[]>();
    for (const resource of resources) addResource(kinds, resource);
    for (const resource of [...this.#kinds.values()].flat()) {
      if (staleVersions.has(resource.apiVersion)) addResource(kinds, resource);
    }
    this.#kinds = kinds;
    this.#staleVersions = staleVersions;
    this.#loadedAt = performance.now();
  }
}

function keyOf(group: string, kind: string): string {
  return `${group}/${kind}`;
}

function addResource(kinds: Map<string, ServedResource[]>, resource: ServedResource): ServedResource {
  const key = keyOf(resource.group, resource.kind);
  const versions = kinds.get(key) ?? [];
  if (!versions.some(({ apiVersion }) => apiVersion === resource.apiVersion)) kinds.set(key, [...versions, resource]);
  return resource;
}
