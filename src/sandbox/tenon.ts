import { packagePath } from '../engine/package-path.ts';
import { ADMIN_GROUP, type ControlPlane } from './control-plane.ts';
import { answers, freeAddress } from './loopback.ts';
import { Server } from './workspace.ts';

export { packagePath };

export interface Release {
  name: string;
  namespace: string;
  /** Where the API server calls the webhooks, as `host:port`. */
  webhookAddress: string;
}

export interface OperatorOptions {
  /** Names the log file. */
  name?: string;
  /** By default, one with a token of the operator's ServiceAccount. */
  kubeconfig?: string;
  webhookAddress?: string;
  args?: string[];
  env?: NodeJS.ProcessEnv;
}

export type Operator = Server & { httpUrl: string; webhookAddress: string };

/** Installs or upgrades the chart, for an operator that runs outside the cluster. */
export async function installChart(plane: ControlPlane, release: Release, values: object = {}, args: string[] = []) {
  await plane.helm(
    [
      ...['upgrade', '--install', release.name, packagePath('chart'), '--values=-'],
      ...[`--namespace=${release.namespace}`, '--create-namespace'],
      `--set-string=webhook.url=https://${release.webhookAddress}`,
      ...args,
    ],
    { input: JSON.stringify({ bypassedGroups: ['system:masters', ADMIN_GROUP], ...values }) },
  );
}

export async function operatorToken(plane: ControlPlane, { name, namespace }: Release): Promise<string> {
  return (await plane.kubectl(['create', 'token', name, `--namespace=${namespace}`, '--duration=720h'])).trim();
}

/** The built operator as a child process, not yet started, with its ServiceAccount's rights and no more. */
export async function createOperator(
  plane: ControlPlane,
  release: Release,
  { name = 'tenon', kubeconfig, webhookAddress = release.webhookAddress, args = [], env }: OperatorOptions = {},
): Promise<Operator> {
  const httpAddress = await freeAddress();
  const httpUrl = `http://${httpAddress}`;
  kubeconfig ??= plane.writeKubeconfig(name, await operatorToken(plane, release));
  const command = {
    program: process.execPath,
    args: [
      ...[packagePath('dist/cli/main.js'), 'run', '--namespace', release.namespace, '--release', release.name],
      ...['--webhook-address', webhookAddress, '--http-address', httpAddress, ...args],
    ],
    env: { ...plane.env, KUBECONFIG: kubeconfig, ...env },
  };
  const server = new Server(plane.workspace, name, command, () => answers(`${httpUrl}/readyz`));
  return Object.assign(server, { httpUrl, webhookAddress });
}
