import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { delimiter } from 'node:path';
import { networkSettings } from '../engine/helm/executables.ts';
import { startControlPlane, type ControlPlane } from './control-plane.ts';
import { freeAddress } from './loopback.ts';
import { toolPath } from './programs.ts';
import { quickstartFile, runQuickstart, THINGS_TO_TRY } from './quickstart.ts';
import { createOperator, installChart } from './tenon.ts';
import type { Server } from './workspace.ts';

export interface SandboxOptions {
  namespace: string;
  release: string;
  /** Files and `key=value` settings for the chart, as Helm takes them. */
  values: string[];
  set: string[];
  example: boolean;
  /** Stop once everything has started. */
  once: boolean;
  /** If not empty, runs this against the sandbox and then stops. */
  command: string[];
  env: NodeJS.ProcessEnv;
  print: (text: string) => void;
  report: (message: string) => void;
  signal: AbortSignal;
}

/** Runs a control plane with Tenon in it until `signal` aborts, and resolves with an exit status. */
export async function runSandbox(options: SandboxOptions): Promise<number> {
  const { env, print, report, signal } = options;
  const release = { name: options.release, namespace: options.namespace, webhookAddress: await freeAddress() };
  const files = [...(options.example ? [quickstartFile('values.yaml')] : []), ...options.values];
  const helmArgs = [...files.map((file) => `--values=${file}`), ...options.set.map((setting) => `--set=${setting}`)];
  const prepare = (starting: ControlPlane) => {
    report(`Installing the chart as ${release.name} in ${release.namespace}`);
    return installChart(starting, release, {}, helmArgs);
  };

  const plane = await startControlPlane({ env, report, prepare, signal });
  try {
    report('Starting the operator');
    const operator = await createOperator(plane, release, { env: networkSettings(env) });
    await operator.start();
    if (options.command.length > 0) {
      if (options.example) await runQuickstart(plane);
      return await runCommand(options.command, plane, options);
    }
    if (options.example) print(`\n${await runQuickstart(plane)}`);
    if (options.once) return 0;

    print(instructions(plane, operator, options));
    const servers = [plane.etcd, plane.apiServer, plane.controllerManager, operator];
    const ended = await Promise.race(servers.map((server) => server.exited().then(() => server)));
    if (!signal.aborted) throw ended.failure('stopped');
    return 0;
  } finally {
    await plane.stop();
  }
}

function instructions(plane: ControlPlane, operator: Server, { example }: SandboxOptions): string {
  return [
    'The sandbox is running. In another terminal:\n',
    `  export KUBECONFIG=${shellWord(plane.kubeconfig)} PATH=${shellWord(toolPath(plane.programs))}:"$PATH"\n`,
    ...(example ? [THINGS_TO_TRY] : []),
    `The operator's log is ${operator.logFile}`,
    'Press Ctrl-C to stop it and delete everything in it.',
  ].join('\n');
}

async function runCommand([program = '', ...args]: string[], plane: ControlPlane, { env, signal }: SandboxOptions) {
  // HELM_KUBEAPISERVER and its kin would outrank KUBECONFIG, and lead to the user's own cluster.
  const kept = Object.entries(env).filter(([name]) => !name.startsWith('HELM_KUBE'));
  const PATH = toolPath(plane.programs) + delimiter + (env.PATH ?? '');
  const childEnv = { ...Object.fromEntries(kept), KUBECONFIG: plane.kubeconfig, PATH };
  const child = spawn(program, args, { env: childEnv, stdio: 'inherit', signal });
  const [code, endedBy] = (await once(child, 'exit').catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'ENOENT' ? new Error(`cannot find the command ${program}`) : error;
  })) as [number | null, NodeJS.Signals];
  return code ?? 128 + constants.signals[endedBy];
}

function shellWord(text: string): string {
  return /^[\w./:-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
