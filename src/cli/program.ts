// The author's commands and their options. Each command's code loads only when it runs.
import { readFileSync } from 'node:fs';
import { Argument, Command, Option } from 'commander';
import { packagePath } from '../engine/package-path.ts';
import { print, standardOutput } from './print.ts';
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

function withReleaseOptions(command: Command, canOverride = false): Command {
  command
    .optionsGroup("Tenon's install:")
    .option(
      '--release <name>',
      "its release's name (default: the cluster's, the one that the files' RBAC names, or tenon)",
    )
    .option('--release-namespace <name>', 'its namespace, which is trusted (default: likewise, or tenon-system)');
  if (!canOverride) return command;
  return command
    .option('--trust <namespace>', 'one more trusted namespace; can be repeated', collect)
    .option('--settings <file>', "the values that Tenon's chart is installed with");
}

function withInputs(command: Command): Command {
  return command
    .argument('[path...]', 'files, folders or charts; - is standard input')
    .optionsGroup('Inputs:')
    .option('-f, --filename <path>', 'the same as a path; can be repeated', collect)
    .option('-R, --recursive', 'read folders with their subfolders')
    .option('-n, --namespace <name>', 'for objects that name none, and for charts')
    .option('--values <file>', 'values for a chart; can be repeated', collect)
    .option('--set <key=value>', 'one value for a chart; can be repeated', collect);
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

export function createProgram(name: string, firstWord?: string): Command {
  const program = new Command(name)
    .description("Render Go templates into tenants' namespaces and keep them there")
    .version((JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as { version: string }).version)
    .configureOutput({ writeOut: (text) => void standardOutput().write(text) })
    .showHelpAfterError('(add --help for usage)')
    .exitOverride(({ exitCode }) => process.exit(exitCode && CANNOT_RUN));
  const add = (command: string, summary: string, more = '') =>
    program.command(command).summary(summary).description(`${summary}${more}`);
  const fromCluster = ['--cluster', 'take what the files lack from the live cluster'] as const;

  program.commandsGroup('On files:');
  withClusterOptions(
    withReleaseOptions(
      withInputs(
        add('render', 'Print what Tenon would create from some files', '. Exits with 1 if an owner fails.')
          .addOption(output('yaml', 'json', 'name'))
          .option('--all', 'print the given objects too, and every status'),
      ),
      true,
    ),
  )
    .option(...fromCluster)
    .action(runs(async () => (await import('./render.ts')).render));
  // Describing the other commands takes a millisecond, which a render has no use for.
  if (firstWord === 'render') return program;

  add('test', 'Run the cases in *.test.yaml files', '. Exits with 1 if one fails.')
    .argument('[path...]', 'test files, or folders to search (default: the current one)')
    .option('-f, --filename <path>', 'the same as a path; can be repeated', collect)
    .option('-t, --name <text>', 'only the cases whose name has this in it')
    .option('-u, --update', 'write the snapshots anew')
    .option('-w, --watch', 'run again whenever a file changes')
    .option('--junit <file>', 'also write a JUnit report')
    .action(runs(async () => (await import('./test.ts')).test));

  withInputs(
    add('lint', 'Find what would fail later', '. Exits with 1 if there is an error.')
      .addOption(output('text', 'yaml', 'json'))
      .option('--strict', 'count warnings as errors'),
  ).action(runs(async () => (await import('./lint.ts')).lint));

  withClusterOptions(
    withReleaseOptions(
      withInputs(
        add('rbac', 'Print the least ClusterRole and binding that some templates need')
          .addOption(output('yaml', 'json'))
          .option('--name <name>', "the ClusterRole's name (default: from the first template's)"),
      ),
      true,
    ),
  )
    .option(...fromCluster)
    .action(runs(async () => (await import('./rbac.ts')).rbac));

  program.commandsGroup('On a cluster:');
  const diffExits = ', and write nothing. With no files, show what is pending. Exits with 1 if anything differs.';
  withClusterOptions(
    withReleaseOptions(
      withInputs(
        add('diff', 'Show what Tenon would do if some files were applied', diffExits)
          .addOption(output('text', 'yaml', 'json'))
          .option('--all', 'name every namespace of a grouped change'),
      ),
      true,
    ),
  ).action(runs(async () => (await import('./diff.ts')).diff));

  withClusterOptions(
    withReleaseOptions(
      add('status', 'Show owners, their children and objects, failures first', '. Exits with 1 if one fails.')
        .argument('[owner]', 'KIND or KIND/NAME, such as mr/quota-tiers')
        .option('-n, --namespace <name>', 'only the owners in this namespace')
        .option('-A, --all-namespaces', 'the default')
        .addOption(output('text', 'yaml', 'json'))
        .option('--all', 'list every child and object, not the first few')
        .option('-w, --watch', 'print again whenever it changes'),
    ),
  ).action(runs(async () => (await import('./status.ts')).status));

  withClusterOptions(
    add('why', 'Say which owner and template made an object, and from what', '. Exits with 1 if Tenon did not.')
      .argument('<object>', 'KIND/NAME, or KIND')
      .argument('[name]', 'the name, after KIND')
      .option('-n, --namespace <name>', "the object's namespace")
      .addOption(output('text', 'yaml', 'json')),
  ).action(runs(async () => (await import('./why.ts')).why));

  program.commandsGroup('Other:').helpCommand(true);
  add(
    'completion',
    'Print a completion script for a shell',
    '. Load it with: source <(tenon completion bash), or in fish: tenon completion fish | source',
  )
    .addArgument(new Argument('<shell>').choices(['bash', 'zsh', 'fish']))
    .action(async (shell: string) => {
      await print((await import('./completion.ts')).completionScript(program, shell));
    });
  program.commandsGroup('The operator:');
  addRunCommand(program);
  addSandboxCommand(program);
  return program;
}
