import { readFile } from 'node:fs/promises';
import { isIPv6 } from 'node:net';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { toError } from './errors.ts';
import { runExecPlugin } from './exec-plugin.ts';
import { bearer, FILE_LIFETIME_MS, IdentitySource, type Identity } from './identity.ts';
import { readContext, type ClusterEntry, type KubeContext, type Located, type UserEntry } from './kubeconfig.ts';
import { chooseProxy, parseAddress } from './proxy.ts';

export interface Credentials {
  /** May have a path, which goes before every request's. */
  server: URL;
  /** The context's or the pod's namespace, else `default`. */
  namespace: string;
  ca?: string;
  serverName?: string;
  insecure: boolean;
  proxy?: URL;
  /** Headers for the kubeconfig's own `as` fields. */
  impersonation: Record<string, string | string[]>;
  identity: IdentitySource;
}

export interface CredentialOptions {
  /** The path of one file, in place of `KUBECONFIG`. */
  kubeconfig?: string;
  context?: string;
  env: NodeJS.ProcessEnv;
  serviceAccountDirectory?: string;
}

const SERVICE_ACCOUNT_DIRECTORY = '/var/run/secrets/kubernetes.io/serviceaccount';

/** Uses the first of: `kubeconfig`, `KUBECONFIG`, the pod's ServiceAccount, `~/.kube/config`. */
export async function loadCredentials(options: CredentialOptions): Promise<Credentials> {
  const { env } = options;
  const { cluster, user, namespace } = await findContext(options);
  if (!cluster.server) throw new Error("the kubeconfig's cluster has no server");
  const server = parseAddress(cluster.server, ['https', 'http'], "the kubeconfig's server");
  const ca = await readPem(cluster, 'certificate-authority');
  const insecure = cluster['insecure-skip-tls-verify'] === true;
  if (ca && insecure) {
    throw new Error('the kubeconfig has both a certificate-authority and insecure-skip-tls-verify: remove one');
  }

  const loadIdentity = async (): Promise<Identity> => {
    // Like kubectl, never send a secret in the clear.
    if (server.protocol === 'http:') return { expiresAt: Infinity };
    const identity = await readIdentity(user);
    if (!user.exec || identity.authorization || identity.cert) return identity;
    const described = { ...cluster, 'certificate-authority-data': ca && Buffer.from(ca).toString('base64') };
    return runExecPlugin({ ...user.exec, directory: user.directory }, described, env);
  };
  const identity = new IdentitySource(loadIdentity);
  await identity.load();
  return {
    server,
    namespace: namespace || 'default',
    ca,
    serverName: cluster['tls-server-name'] || undefined,
    insecure,
    proxy: chooseProxy(server, cluster['proxy-url'], env),
    impersonation: impersonationHeaders(user),
    identity,
  };
}

async function findContext(options: CredentialOptions): Promise<KubeContext> {
  const { kubeconfig, context, env, serviceAccountDirectory: directory = SERVICE_ACCOUNT_DIRECTORY } = options;
  const paths = kubeconfig ? [kubeconfig] : (env.KUBECONFIG ?? '').split(delimiter).filter(Boolean);
  if (paths.length > 0) return readContext(paths, context);

  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  if (context || !host || !port) return readContext([join(env.HOME ?? homedir(), '.kube', 'config')], context);
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  return {
    cluster: { server, 'certificate-authority': 'ca.crt', directory },
    user: { tokenFile: 'token', directory },
    namespace: (await readReferenced(directory, 'namespace', "the ServiceAccount's namespace")).trim(),
  };
}

async function readIdentity(user: Located<UserEntry>): Promise<Identity> {
  if (user['auth-provider']) {
    throw new Error(`the kubeconfig uses the auth-provider "${user['auth-provider'].name}": change to an exec plugin`);
  }
  const token = user.tokenFile ? await readReferenced(user.directory, user.tokenFile, 'the token file') : user.token;
  const basic = user.username && `Basic ${Buffer.from(`${user.username}:${user.password ?? ''}`).toString('base64')}`;
  const cert = await readPem(user, 'client-certificate');
  const key = await readPem(user, 'client-key');
  if (cert && !key) throw new Error("the kubeconfig's user has a client-certificate but no client-key");
  return { authorization: bearer(token) ?? basic, cert, key, expiresAt: Date.now() + FILE_LIFETIME_MS };
}

type PemField = 'certificate-authority' | 'client-certificate' | 'client-key';

async function readPem(entry: Located<ClusterEntry & UserEntry>, field: PemField): Promise<string | undefined> {
  const data = entry[`${field}-data`];
  const path = entry[field];
  if (data) return Buffer.from(data, 'base64').toString();
  return path ? readReferenced(entry.directory, path, `the ${field}`) : undefined;
}

async function readReferenced(directory: string, path: string, what: string): Promise<string> {
  try {
    return await readFile(resolve(directory, path), 'utf8');
  } catch (error) {
    throw new Error(`cannot read ${what}: ${toError(error).message}`, { cause: error });
  }
}

function impersonationHeaders(user: UserEntry): Credentials['impersonation'] {
  const headers: Credentials['impersonation'] = {};
  if (user.as) headers['impersonate-user'] = impersonated(user.as);
  if (user['as-uid']) headers['impersonate-uid'] = impersonated(user['as-uid']);
  if (user['as-groups']?.length) headers['impersonate-group'] = user['as-groups'].map(impersonated);
  for (const [key, values] of Object.entries(user['as-user-extra'] ?? {})) {
    headers[`impersonate-extra-${encodeURIComponent(key).toLowerCase()}`] = values.map(impersonated);
  }
  return headers;
}

/** A header that is empty, or dropped as malformed, would leave the request with our own rights. */
export function impersonated(name: string): string {
  if (/^[\x20-\x7e]+$/.test(name) && name === name.trim()) return name;
  throw new Error(`cannot impersonate ${JSON.stringify(name)}: a name is printable ASCII, with no space at its ends`);
}
