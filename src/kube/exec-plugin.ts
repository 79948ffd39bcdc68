import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { basename, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { isatty } from 'node:tty';
import { toError } from './errors.ts';
import { bearer, type Identity } from './identity.ts';
import type { ClusterEntry, ExecEntry, Located } from './kubeconfig.ts';

interface ExecStatus {
  token?: string;
  clientCertificateData?: string;
  clientKeyData?: string;
  expirationTimestamp?: string;
}

/** Long enough for a login in a browser. */
const PLUGIN_TIMEOUT_MS = 300_000;
const CLUSTER_EXTENSION = 'client.authentication.k8s.io/exec';

/** Runs a kubeconfig's credential plugin, such as `aws eks get-token`. */
export async function runExecPlugin(
  exec: Located<ExecEntry>,
  cluster: ClusterEntry,
  env: NodeJS.ProcessEnv,
): Promise<Identity> {
  try {
    const status = readStatus(await run(exec, cluster, env));
    return {
      authorization: bearer(status.token),
      cert: status.clientCertificateData,
      key: status.clientKeyData,
      expiresAt: Date.parse(status.expirationTimestamp ?? '') || Infinity,
    };
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    const problem = isMissing ? `is not installed. ${exec.installHint ?? ''}` : `failed: ${toError(error).message}`;
    throw new Error(`the kubeconfig's credential plugin "${exec.command}" ${problem}`.trim(), { cause: error });
  }
}

async function run(exec: Located<ExecEntry>, cluster: ClusterEntry, env: NodeJS.ProcessEnv): Promise<string> {
  const { command, apiVersion, interactiveMode } = exec;
  if (!command || !apiVersion) throw new Error('it needs both a command and an apiVersion');
  const interactive = interactiveMode !== 'Never' && isatty(0);
  if (interactiveMode === 'Always' && !interactive) throw new Error('it needs a terminal');

  const spec = { interactive, cluster: exec.provideClusterInfo ? describeCluster(cluster) : undefined };
  const child = spawn(basename(command) === command ? command : resolve(exec.directory, command), exec.args ?? [], {
    env: {
      ...env,
      ...Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, value])),
      KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion, kind: 'ExecCredential', spec }),
    },
    stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
    signal: AbortSignal.timeout(PLUGIN_TIMEOUT_MS),
  });
  const [output] = await Promise.all([text(child.stdout), once(child, 'close')]);
  if (child.exitCode !== 0) throw new Error(`it exited with ${child.exitCode ?? child.signalCode}`);
  return output;
}

function describeCluster(cluster: ClusterEntry): object {
  return {
    server: cluster.server,
    'tls-server-name': cluster['tls-server-name'],
    'insecure-skip-tls-verify': cluster['insecure-skip-tls-verify'],
    'certificate-authority-data': cluster['certificate-authority-data'],
    'proxy-url': cluster['proxy-url'],
    config: cluster.extensions?.find(({ name }) => name === CLUSTER_EXTENSION)?.extension,
  };
}

function readStatus(output: string): ExecStatus {
  let status: ExecStatus | undefined;
  try {
    ({ status } = JSON.parse(output) as { status?: ExecStatus });
  } catch {
    // The parser's own message would quote the output, which may hold a token.
    throw new Error('it did not print an ExecCredential as JSON');
  }
  if (status?.token || (status?.clientCertificateData && status.clientKeyData)) return status;
  throw new Error('it printed neither a token nor a certificate with its key');
}
