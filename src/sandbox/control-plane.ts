import { execFile } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { answers, freeAddress, LOOPBACK } from './loopback.ts';
import { findPrograms, toolPath, type ProgramOptions, type Programs } from './programs.ts';
import { Server, Workspace } from './workspace.ts';

/** The administrator is in this group and not in system:masters, as on kubeadm and kind. */
export const ADMIN_GROUP = 'kubeadm:cluster-admins';

const CONTROLLERS = ['namespace', 'garbagecollector', 'clusterrole-aggregation', 'resourcequota', 'serviceaccount'];

export interface ControlPlaneOptions extends ProgramOptions {
  /** Records, in `auditLog`, the requests of this namespace's ServiceAccounts. */
  auditNamespace?: string;
  /** For kube-controller-manager; with none, it is not started. */
  controllers?: string[];
  apiServerFlags?: Record<string, string>;
  etcdFlags?: Record<string, string>;
  /** Runs before the controllers start. The garbage collector is slow to learn of kinds that are added later. */
  prepare?: (plane: ControlPlane) => Promise<void>;
  keepFiles?: boolean;
}

/** Runs a program as the administrator, and resolves with its output or rejects with its error text. */
export type Runner = (args: string[], options?: { input?: string }) => Promise<string>;

export interface ControlPlane {
  url: string;
  /** The path of the administrator's kubeconfig. */
  kubeconfig: string;
  /** The API server's certificate, which is also what clients trust, and its key. */
  certificateFile: string;
  keyFile: string;
  auditLog: string;
  programs: Programs;
  /** An environment in which kubectl and helm see this control plane and nothing of the user's. */
  env: NodeJS.ProcessEnv;
  workspace: Workspace;
  etcd: Server;
  apiServer: Server;
  controllerManager: Server;
  kubectl: Runner;
  helm: Runner;
  /** Writes a kubeconfig and returns its path. */
  writeKubeconfig(name: string, token: string, server?: string): string;
  stop(): Promise<void>;
}

/** Starts etcd, kube-apiserver and kube-controller-manager on loopback, with no nodes. */
export async function startControlPlane(options: ControlPlaneOptions = {}): Promise<ControlPlane> {
  const programs = await findPrograms(options);
  options.signal?.throwIfAborted();
  const workspace = new Workspace(options);
  options.signal?.addEventListener('abort', () => void workspace.close());
  try {
    const plane = await configure(workspace, programs, options);
    options.report?.('Starting etcd, kube-apiserver and kube-controller-manager');
    await plane.etcd.start();
    await plane.apiServer.start();
    await plane.kubectl([
      `--kubeconfig=${join(workspace.directory, 'root.kubeconfig')}`,
      ...['create', 'clusterrolebinding', ADMIN_GROUP, '--clusterrole=cluster-admin', `--group=${ADMIN_GROUP}`],
    ]);
    await options.prepare?.(plane);
    if (options.controllers?.length !== 0) await plane.controllerManager.start();
    return plane;
  } catch (error) {
    await workspace.close();
    throw error;
  }
}

async function configure(workspace: Workspace, programs: Programs, options: ControlPlaneOptions) {
  const { directory } = workspace;
  const write = (name: string, content: string | Buffer) => {
    writeFileSync(join(directory, name), content, { mode: 0o600 });
    return join(directory, name);
  };
  const etcdUrl = `http://${await freeAddress()}`;
  const peerUrl = `http://${await freeAddress()}`;
  const url = `https://${await freeAddress()}`;
  const [adminToken, rootToken] = [randomUUID(), randomUUID()];
  // The API server issues this certificate itself, on its first start.
  const certificateFile = join(directory, 'apiserver.crt');
  const auditLog = join(directory, 'audit.log');
  const writeKubeconfig = (name: string, token: string, server = url) =>
    write(`${name}.kubeconfig`, kubeconfigText(server, certificateFile, token));
  const kubeconfig = writeKubeconfig('admin', adminToken);
  const path = [toolPath(programs), (options.env ?? process.env).PATH].filter(Boolean).join(delimiter);
  const env = { PATH: path, HOME: directory, TMPDIR: directory, KUBECONFIG: kubeconfig };

  const server = (name: keyof Programs, flags: Record<string, string>, isReady: () => Promise<boolean>) => {
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    return new Server(workspace, name, { program: programs[name], args, env }, isReady);
  };
  const apiAnswers = async (path: string, expected?: string) =>
    answers(
      url + path,
      { ca: readFileSync(certificateFile), headers: { authorization: `Bearer ${rootToken}` } },
      expected,
    );

  const etcdFlags = {
    'data-dir': join(directory, 'etcd'),
    'unsafe-no-fsync': 'true',
    'listen-client-urls': etcdUrl,
    'advertise-client-urls': etcdUrl,
    'listen-peer-urls': peerUrl,
    'initial-advertise-peer-urls': peerUrl,
    'initial-cluster': `default=${peerUrl}`,
    ...options.etcdFlags,
  };
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'prime256v1' });
  const signingKey = write('service-accounts.key', privateKey.export({ type: 'sec1', format: 'pem' }));
  const apiServerFlags = {
    'etcd-servers': etcdUrl,
    'bind-address': LOOPBACK,
    'advertise-address': LOOPBACK,
    'secure-port': new URL(url).port,
    'cert-dir': directory,
    'endpoint-reconciler-type': 'none',
    'service-cluster-ip-range': '127.77.0.0/16',
    'authorization-mode': 'RBAC',
    'token-auth-file': write(
      'tokens.csv',
      `${adminToken},kubernetes-admin,1,${ADMIN_GROUP}\n${rootToken},root,2,system:masters\n`,
    ),
    'service-account-issuer': url,
    'service-account-key-file': signingKey,
    'service-account-signing-key-file': signingKey,
    ...(options.auditNamespace && {
      'audit-policy-file': write('audit-policy.json', auditPolicyText(options.auditNamespace)),
      'audit-log-path': auditLog,
      'audit-log-maxsize': '10000',
    }),
    ...options.apiServerFlags,
  };
  const controllers = options.controllers ?? CONTROLLERS;
  const controllerFlags = {
    kubeconfig: writeKubeconfig('root', rootToken),
    controllers: controllers.join(','),
    'leader-elect': 'false',
    'secure-port': '0',
    'use-service-account-credentials': 'true',
    'kube-api-qps': '500',
    'kube-api-burst': '1000',
  };
  // `admin` is empty until aggregation has carried the rules of `view` through `edit`.
  const rolesAggregated = async () =>
    !controllers.includes('clusterrole-aggregation') ||
    apiAnswers('/apis/rbac.authorization.k8s.io/v1/clusterroles/admin', '"pods/log"');

  return {
    url,
    kubeconfig,
    certificateFile,
    keyFile: join(directory, 'apiserver.key'),
    auditLog,
    programs,
    env,
    workspace,
    etcd: server('etcd', etcdFlags, () => answers(`${etcdUrl}/health`)),
    apiServer: server('kube-apiserver', apiServerFlags, () => apiAnswers('/readyz')),
    controllerManager: server('kube-controller-manager', controllerFlags, rolesAggregated),
    kubectl: runner(programs.kubectl, env, options.signal),
    helm: runner(programs.helm, env, options.signal),
    writeKubeconfig,
    stop: () => workspace.close(),
  } satisfies ControlPlane;
}

function runner(program: string, env: NodeJS.ProcessEnv, signal?: AbortSignal): Runner {
  return (args, { input } = {}) =>
    new Promise((resolve, reject) => {
      const child = execFile(program, args, { env, signal, maxBuffer: 256 << 20 }, (error, stdout, stderr) => {
        if (error) reject(new Error((stderr.trim() || stdout.trim() || error.message).replace(/^error: /i, '')));
        else resolve(stdout);
      });
      // A program that fails before reading its input says why itself.
      child.stdin?.on('error', () => {}).end(input);
    });
}

function kubeconfigText(server: string, certificateFile: string, token: string): string {
  const name = 'tenon-sandbox';
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    clusters: [{ name, cluster: { server, 'certificate-authority': certificateFile } }],
    users: [{ name, user: { token } }],
    contexts: [{ name, context: { cluster: name, user: name } }],
  });
}

function auditPolicyText(namespace: string): string {
  return JSON.stringify({
    apiVersion: 'audit.k8s.io/v1',
    kind: 'Policy',
    omitStages: ['RequestReceived'],
    rules: [{ level: 'Metadata', userGroups: [`system:serviceaccounts:${namespace}`] }],
  });
}
