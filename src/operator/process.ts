import { setFlagsFromString } from 'node:v8';
import { destination, pino, stdTimeFunctions } from 'pino';
import { loadCredentials } from '../kube/credentials.ts';
import { Operator } from './operator.ts';
import type { Release } from './own-objects.ts';
import type { Address } from './servers.ts';

export interface RunOptions extends Release {
  webhookAddress: Address;
  httpAddress: Address;
  logLevel: string;
  kubeconfig?: string;
  context?: string;
}

/** Well inside a pod's 30 s of grace. Nothing is lost by not waiting: the next start picks up whatever was cut short. */
const SHUTDOWN_MS = 10_000;

const V8_FLAGS = [
  // On a large machine V8 lets garbage grow to three times what is live, which a pod's memory limit would count.
  '--heap-growing-percent=20',
  // Work comes in bursts of a few seconds, in which collecting and compiling took a third of the CPU time.
  '--no-parallel-scavenge',
  '--semi-space-growth-factor=16',
  '--no-allocation-site-pretenuring',
  '--max-inlined-bytecode-size-cumulative=200',
];

/** Runs the operator as this process, until SIGTERM or SIGINT. */
export async function runOperator(options: RunOptions): Promise<void> {
  const { namespace, release, webhookAddress, httpAddress, logLevel, kubeconfig, context } = options;
  const { env } = process;
  for (const flag of V8_FLAGS) setFlagsFromString(flag);
  const log = pino(
    { level: logLevel, base: null, timestamp: stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } },
    destination({ sync: false }),
  );
  const credentials = await loadCredentials({ kubeconfig, context, env });
  const operator = new Operator({
    release: { namespace, release },
    credentials,
    webhookAddress,
    httpAddress,
    log,
    env,
  });
  const signalled = new Promise((resolve) => process.once('SIGTERM', resolve).once('SIGINT', resolve));
  try {
    await Promise.race([operator.start(), signalled]);
    log.info({ signal: await signalled }, 'Stopping');
  } finally {
    setTimeout(() => {
      log.error({}, 'Did not stop in time');
      process.exit(1);
    }, SHUTDOWN_MS).unref();
    await operator.stop();
  }
}
