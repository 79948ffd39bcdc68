import { destination, pino, stdTimeFunctions } from 'pino';
import { loadCredentials } from '../kube/credentials.ts';
import { Operator } from './operator.ts';
import type { Release } from './own-objects.ts';
import type { Address } from './servers.ts';
import { tuneV8 } from './v8-tuning.ts';

export interface RunOptions extends Release {
  webhookAddress: Address;
  httpAddress: Address;
  logLevel: string;
  kubeconfig?: string;
  context?: string;
}

/** Well inside a pod's 30 s of grace. Nothing is lost by not waiting: the next start picks up whatever was cut short. */
const SHUTDOWN_MS = 10_000;

/** Runs the operator as this process, until SIGTERM or SIGINT. */
export async function runOperator(options: RunOptions): Promise<void> {
  const { namespace, release, webhookAddress, httpAddress, logLevel, kubeconfig, context } = options;
  const { env } = process;
  tuneV8();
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
