import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { toError } from './errors.ts';
import { parseYaml } from './manifests.ts';
import { isRecord } from './objects.ts';

export interface ClusterEntry {
  server?: string;
  'certificate-authority'?: string;
  'certificate-authority-data'?: string;
  'insecure-skip-tls-verify'?: boolean;
  'tls-server-name'?: string;
  'proxy-url'?: string;
  extensions?: { name: string; extension: unknown }[] | null;
}

export interface ExecEntry {
  apiVersion?: string;
  command?: string;
  args?: string[] | null;
  env?: { name: string; value: string }[] | null;
  installHint?: string;
  interactiveMode?: 'Never' | 'IfAvailable' | 'Always';
  provideClusterInfo?: boolean;
}

export interface UserEntry {
  token?: string;
  tokenFile?: string;
  username?: string;
  password?: string;
  'client-certificate'?: string;
  'client-certificate-data'?: string;
  'client-key'?: string;
  'client-key-data'?: string;
  as?: string;
  'as-uid'?: string;
  'as-groups'?: string[];
  'as-user-extra'?: Record<string, string[]>;
  exec?: ExecEntry;
  'auth-provider'?: { name?: string };
}

interface ContextEntry {
  cluster?: string;
  user?: string;
  namespace?: string;
}

/** An entry, with the directory that its relative paths start from. */
export type Located<Entry> = Entry & { directory: string };

export interface KubeContext {
  cluster: Located<ClusterEntry>;
  user: Located<UserEntry>;
  namespace?: string;
}

interface KubeconfigFile {
  path: string;
  content: Record<string, unknown>;
}

/** Merges files as kubectl does: missing ones are skipped, and the first to define a name wins. */
export async function readContext(paths: string[], contextName?: string): Promise<KubeContext> {
  const files = (await Promise.all(paths.map(readKubeconfig))).filter((file) => file !== undefined);
  const where = paths.join(', ');
  if (files.length === 0) throw new Error(`there is no kubeconfig at ${where}: set KUBECONFIG to your cluster's`);

  const name = contextName || files.map(({ content }) => content['current-context']).find(Boolean);
  if (typeof name !== 'string') {
    throw new Error(`${where} has no current-context: choose one with "kubectl config use-context"`);
  }
  const find = <Entry>(section: string, wanted = ''): Located<Entry> => {
    for (const { path, content } of files) {
      const entries = content[`${section}s`];
      const found = Array.isArray(entries) && entries.filter(isRecord).find((entry) => entry.name === wanted);
      if (found) return { ...(found[section] as Entry), directory: dirname(resolve(path)) };
    }
    throw new Error(`${where} has no ${section} named "${wanted}": see "kubectl config get-${section}s"`);
  };
  const { cluster, user, namespace, directory } = find<ContextEntry>('context', name);
  return {
    cluster: find<ClusterEntry>('cluster', cluster),
    user: user ? find<UserEntry>('user', user) : { directory },
    namespace,
  };
}

async function readKubeconfig(path: string): Promise<KubeconfigFile | undefined> {
  try {
    const content = parseYaml(await readFile(path, 'utf8')) ?? {};
    if (isRecord(content)) return { path, content };
    throw new Error('it is not a YAML mapping');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    // Later lines of a YAML error quote the file, which holds secrets.
    // eslint-disable-next-line preserve-caught-error
    throw new Error(`cannot read the kubeconfig ${path}: ${toError(error).message.split('\n')[0]}`);
  }
}
