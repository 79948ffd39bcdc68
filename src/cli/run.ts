import { type Command, InvalidArgumentError, Option } from 'commander';
import type { RunOptions } from '../operator/process.ts';
import type { Address } from '../operator/servers.ts';
import { standardOutput } from './print.ts';

function parseAddress(text: string): Address {
  const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:]*)):(\d+)$/.exec(text) ?? [];
  if (!port || Number(port) > 65535) throw new InvalidArgumentError('Write HOST:PORT, or :PORT for every interface.');
  return { host: bracketed ?? (plain || undefined), port: Number(port) };
}

function addressOption(name: string, description: string, fallback: string): Option {
  return new Option(`--${name} <host:port>`, description)
    .argParser(parseAddress)
    .default(parseAddress(fallback), fallback);
}

export function addRunCommand(program: Command): void {
  program
    .command('run')
    .description('Run the operator, with the settings that the chart stored')
    .requiredOption('--namespace <namespace>', "the Helm release's namespace")
    .requiredOption('--release <name>', "the Helm release's name")
    .addOption(addressOption('webhook-address', 'where the admission webhooks listen', '127.0.0.1:9443'))
    .addOption(addressOption('http-address', 'where /healthz, /readyz and /metrics listen', '127.0.0.1:8080'))
    .addOption(new Option('--log-level <level>').choices(['debug', 'info', 'warn', 'error']).default('info'))
    .option('--kubeconfig <file>', "in place of KUBECONFIG or the pod's credentials")
    .option('--context <name>', 'the kubeconfig context to use')
    .action(async (options: RunOptions) => {
      const { runOperator } = await import('../operator/process.ts');
      standardOutput();
      await runOperator(options);
    });
}
