import type { Client } from './client.ts';
import { ApiError, isStatus } from './errors.ts';
import { groupOf, type Resource } from './objects.ts';

export interface ServedResource extends Resource {
  singular: string;
  shortNames: string[];
  verbs: string[];
}

export interface Catalog {
  resources: ServedResource[];
  /** The apiVersions whose server did not answer the API server. */
  staleVersions: Set<string>;
}

interface GroupDiscovery {
  metadata?: { name?: string };
  versions?: {
    version: string;
    freshness?: string;
    resources?: {
      resource: string;
      responseKind?: { kind?: string };
      scope: string;
      singularResource?: string;
      shortNames?: string[];
      verbs?: string[];
    }[];
  }[];
}

interface ListedResource {
  name: string;
  kind: string;
  namespaced: boolean;
  singularName?: string;
  shortNames?: string[];
  verbs?: string[];
}

const AGGREGATED = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json';

/** All groups in two requests, which one broken group cannot fail. */
export async function fetchCatalog(client: Client): Promise<Catalog> {
  const catalog: Catalog = { resources: [], staleVersions: new Set() };
  const groups = await Promise.all(['/api', '/apis'].map((path) => fetchGroups(client, path)));
  for (const { metadata, versions } of groups.flat()) {
    const group = metadata?.name ?? '';
    for (const { version, freshness, resources } of versions ?? []) {
      const apiVersion = group ? `${group}/${version}` : version;
      if (freshness === 'Stale') {
        catalog.staleVersions.add(apiVersion);
        continue;
      }
      for (const { resource: name, responseKind, scope, singularResource, shortNames, verbs } of resources ?? []) {
        if (!responseKind?.kind) continue;
        const listed = { name, kind: responseKind.kind, namespaced: scope === 'Namespaced', shortNames, verbs };
        catalog.resources.push(served(apiVersion, { ...listed, singularName: singularResource }));
      }
    }
  }
  return catalog;
}

async function fetchGroups(client: Client, path: string): Promise<GroupDiscovery[]> {
  const { kind, items } = await client.request<{ kind?: string; items?: GroupDiscovery[] }>({
    path,
    accept: AGGREGATED,
  });
  if (kind === 'APIGroupDiscoveryList') return items ?? [];
  throw new Error(`the server has no aggregated discovery at ${path}: Kubernetes 1.30 or later is needed`);
}

/** The apiVersions of one group, the preferred first; none if there is no such group. */
export async function fetchVersions(client: Client, group: string): Promise<string[]> {
  if (!group) return ['v1'];
  const versions = await fetchField<{ groupVersion: string }>(client, `/apis/${group}`, 'versions');
  return versions.map(({ groupVersion }) => groupVersion);
}

/** The resources of one apiVersion; none if it is not served. */
export async function fetchGroupVersion(client: Client, apiVersion: string): Promise<ServedResource[]> {
  const path = `${groupOf(apiVersion) ? '/apis' : '/api'}/${apiVersion}`;
  const resources = await fetchField<ListedResource>(client, path, 'resources');
  return resources.filter(({ name }) => !name.includes('/')).map((listed) => served(apiVersion, listed));
}

async function fetchField<Item>(client: Client, path: string, field: string): Promise<Item[]> {
  let items: Item[] | null | undefined;
  try {
    items = (await client.request<Record<string, Item[] | null>>({ path }))[field];
  } catch (error) {
    if (isStatus(error, 404)) return [];
    if (!(error instanceof ApiError)) throw error;
    throw new Error(`discovery of ${path} failed: ${error.message}`, { cause: error });
  }
  if (items === undefined) throw new Error(`discovery of ${path} failed: the answer has no ${field}`);
  return items ?? [];
}

function served(apiVersion: string, listed: ListedResource): ServedResource {
  const { name, kind, namespaced, singularName, shortNames, verbs } = listed;
  return {
    apiVersion,
    kind,
    group: groupOf(apiVersion),
    plural: name,
    namespaced,
    singular: singularName || kind.toLowerCase(),
    shortNames: shortNames ?? [],
    verbs: verbs ?? [],
  };
}
