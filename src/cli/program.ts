// The author's commands and their options. Each command's code loads only when it runs.
import { Command, Option } from 'commander';
import { addRunCommand } from './run.ts';
import { addSandboxCommand } from './sandbox.ts';

/** As with diff(1), 1 is an answer: something differs or failed. This is for a command that could not give one. */
export const CANNOT_RUN = 2;

const collect = (value: string, earlier: string[] = []) => [...earlier, value];
const output = (...formats: string[]) =>
  new Option('-o, --output <format>', 'the output format').choices(formats).default(formats[0]);

function withClusterOptions(command: Command): Command {
  return command
    .optionsGroup('Cluster:')
    .option('--kubeconfig <file>', 'in place of KUBECONFIG')
    .option('--context <name>', 'the kubeconfig context to use');
}

function withReleaseOptions(command: Command): Command {
  return command
    .optionsGroup("Tenon's install:")
    .option(
      '--release <name>',
      "its release's name (default: the cluster's, the one that the files' RBAC names, or tenon)",
    )
    .option('--release-namespace <name>', 'its namespace, which is trusted (default: likewise, or tenon-system)');
}

function withInputs(command: Command): Command {
  command
    .argument('[path...]', 'files, folders or charts; - is standard input')
    .optionsGroup('Inputs:')
    .option('-f, --filename <path>', 'the same as a path; can be repeated', collect)
    .option('-R, --recursive', 'read folders with their subfolders')
    .option('-n, --namespace <name>', 'for objects that name none, and for charts')
    .option('--values <file>', 'values for a chart; can be repeated', collect)
    .option('--set <key=value>', 'one value for a chart; can be repeated', collect);
  return withReleaseOptions(command)
    .option('--trust <namespace>', 'one more trusted namespace; can be repeated', collect)
    .option('--settings <file>', "the values that Tenon's chart is installed with");
}

/** Runs a command whose result is the exit status. */
function runs<Args extends unknown[]>(load: () => Promise<(...args: Args) => Promise<number>>) {
  return async (...args: unknown[]) => {
    try {
      process.exitCode = await (await load())(...(args as Args));
    } catch (error) {
      process.exitCode = CANNOT_RUN;
      throw error;
    }
  };
}

export function createProgram(name: string): Command {
  const program = new Command(name)
    .description("Render Go templates into tenants' namespaces and keep them there")
    .showHelpAfterError('(add --help for usage)')
    .exitOverride(({ exitCode }) => process.exit(exitCode && CANNOT_RUN));
  const add = (command: string, summary: string, more = '') =>
    program.command(command).summary(summary).description(`${summary}${more}`);
  const fromCluster = ['--cluster', 'take what the files lack from the live cluster'] as const;

  program.commandsGroup('On files:');
  withClusterOptions(
    withInputs(
      add('render', 'Print what Tenon would create from some files', '. Exits with 1 if an owner fails.')
        .addOption(output('yaml', 'json', 'name'))
        .option('--all', 'print the given objects too, and every status'),
    ),
  )
    .option(...fromCluster)
    .action(runs(async () => (await import('./render.ts')).render));

  program.commandsGroup('The operator:');
  addRunCommand(program);
  addSandboxCommand(program);
  return program;
}
