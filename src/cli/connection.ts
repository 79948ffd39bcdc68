import { LiveCluster } from '../engine/offline/live-cluster.ts';
import type { Settings } from '../engine/settings.ts';
import { Client } from '../kube/client.ts';
import { loadCredentials } from '../kube/credentials.ts';
import { Discovery } from '../kube/discovery.ts';
import { isStatus } from '../kube/errors.ts';
import { CONFIG_MAPS, ownObject, SECRETS, secretValue, type Release } from '../operator/own-objects.ts';
import { parseSettings } from '../operator/stored-settings.ts';
import { InputError } from './problem.ts';
import { adjusted, DEFAULT_RELEASE, type ReleaseFlags } from './release.ts';

export interface ClusterFlags {
  kubeconfig?: string;
  context?: string;
  namespace?: string;
}

export interface Connection {
  client: Client;
  discovery: Discovery;
  /** The one asked for, or the context's. */
  namespace: string;
}

export interface Installation {
  cluster: LiveCluster;
  settings: Settings;
  /** Undefined if the user may not read it. */
  secretKey: string | undefined;
}

const SETTINGS_SUFFIX = '-settings';

export async function withCluster<T>(flags: ClusterFlags, work: (connection: Connection) => Promise<T>): Promise<T> {
  const credentials = await loadCredentials({ kubeconfig: flags.kubeconfig, context: flags.context, env: process.env });
  const client = new Client(credentials);
  try {
    return await work({
      client,
      discovery: new Discovery(client),
      namespace: flags.namespace ?? credentials.namespace,
    });
  } finally {
    client.close();
  }
}

export function unlessForbidden<T>(read: Promise<T>): Promise<T | undefined> {
  return read.catch((error: unknown) => {
    if (isStatus(error, 403)) return undefined;
    throw error;
  });
}

/** The cluster's Tenon, with the settings that it runs by. */
export async function findInstallation({ client, discovery }: Connection, flags: ReleaseFlags): Promise<Installation> {
  const release = await findRelease(client, flags);
  const [stored, key] = await Promise.all([
    client.get(CONFIG_MAPS, ownObject(release, 'settings')).catch((error: unknown) => {
      if (!isStatus(error, 403)) throw error;
      const advice = 'Ask for that right, or check --release and --release-namespace. tenon render needs no cluster';
      throw new InputError([{ message: `cannot read Tenon's settings: ${error.message}`, advice }]);
    }),
    unlessForbidden(client.get(SECRETS, ownObject(release, 'key'))),
  ]);
  if (!stored) {
    const advice = 'Check --context, or name the release with --release and --release-namespace';
    throw new InputError([{ message: 'found no Tenon in this cluster', advice }]);
  }
  const settings = adjusted(parseSettings(stored, release), flags);
  return { cluster: new LiveCluster(client, discovery), settings, secretKey: secretValue(key, 'key') || undefined };
}

async function findRelease(client: Client, { release, releaseNamespace }: ReleaseFlags): Promise<Release> {
  const query = { namespace: releaseNamespace, labelSelector: 'app.kubernetes.io/name=tenon', metadataOnly: true };
  const releases = ((await unlessForbidden(client.list(CONFIG_MAPS, query)))?.items ?? [])
    .filter(
      ({ metadata: { name, labels } }) =>
        name === `${release ?? labels?.['app.kubernetes.io/instance']}${SETTINGS_SUFFIX}`,
    )
    .map(({ metadata }) => ({
      namespace: metadata.namespace!,
      release: metadata.name.slice(0, -SETTINGS_SUFFIX.length),
    }));
  if (releases.length > 1) {
    const names = releases.map((found) => `${found.namespace}/${found.release}`).join(', ');
    throw new InputError([
      { message: `found several releases: ${names}`, advice: 'Choose with --release and --release-namespace' },
    ]);
  }
  return (
    releases[0] ?? {
      namespace: releaseNamespace ?? DEFAULT_RELEASE.namespace,
      release: release ?? DEFAULT_RELEASE.release,
    }
  );
}
