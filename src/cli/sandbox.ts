import type { Command } from 'commander';
import type { SandboxOptions } from '../sandbox/sandbox.ts';
import { standardOutput } from './print.ts';

type Flags = Pick<SandboxOptions, 'namespace' | 'release'> & Partial<SandboxOptions> & { example: boolean };

const collect = (value: string, earlier: string[] = []) => [...earlier, value];

export function addSandboxCommand(program: Command): void {
  program
    .command('sandbox')
    .description('Run Tenon on a throwaway local control plane, with no Docker and none of your clusters')
    .argument('[command...]', 'after --, a command to run against the sandbox; its exit status is returned')
    .option('--once', 'stop after showing the example')
    .option('--no-example', 'start without the example and the rights that it grants')
    .option('-f, --values <file>', "values for Tenon's chart; can be repeated", collect)
    .option('--set <key=value>', "one value for Tenon's chart; can be repeated", collect)
    .option('--namespace <name>', 'the namespace to install into', 'tenon-system')
    .option('--release <name>', "the release's name, which begins its ServiceAccounts' names", 'tenon')
    .action(sandbox);
}

async function sandbox(command: string[], flags: Flags): Promise<void> {
  const { runSandbox } = await import('../sandbox/sandbox.ts');
  const { constants } = await import('node:os');
  standardOutput();
  const interruption = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => interruption.abort(name));
  const { signal } = interruption;
  const output = { print: console.log, report: console.error };
  try {
    const defaults = { values: [], set: [], once: false };
    process.exitCode = await runSandbox({ ...defaults, ...flags, ...output, command, env: process.env, signal });
  } catch (error) {
    if (!signal.aborted) throw error;
    process.exitCode = 128 + constants.signals[signal.reason as NodeJS.Signals];
  }
}
