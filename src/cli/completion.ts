import type { Command, Option } from 'commander';

/** A zsh with no set-up of its own has not started its completion system. */
const BASH_STYLE_IN_ZSH = `(( $+functions[compdef] )) || { autoload -U compinit && compinit -i; }
autoload -U +X bashcompinit && bashcompinit
`;

const flagsOf = ({ short, long }: Option) => [short, long].filter((flag) => flag !== undefined);
const choicesOf = (command: Command) => command.registeredArguments.flatMap(({ argChoices = [] }) => argChoices);

/** The words that can follow an option, as shell text. Without any, the shell offers files. */
function valuesOf({ argChoices, long }: Option, substitute: (command: string) => string): string | undefined {
  if (long === '--context') return substitute('kubectl config get-contexts -o name 2>/dev/null');
  return argChoices?.join(' ');
}

export function completionScript(program: Command, shell: string): string {
  if (shell === 'fish') return fish(program);
  return `${shell === 'zsh' ? BASH_STYLE_IN_ZSH : ''}${bash(program)}`;
}

function bash({ commands }: Command): string {
  const afterOption = commands.flatMap((command) =>
    command.options.flatMap((option) => {
      const values = valuesOf(option, (text) => `$(${text})`);
      const patterns = flagsOf(option).map((flag) => `${command.name()}:${flag}:*`);
      return values ? `    ${patterns.join(' | ')}) words="${values}" ;;` : [];
    }),
  );
  const inCommand = commands.flatMap((command) => [
    `    ${command.name()}:*:-*) words="${[...command.options.flatMap(flagsOf), '--help'].join(' ')}" ;;`,
    ...(choicesOf(command).length > 0 ? [`    ${command.name()}:*) words="${choicesOf(command).join(' ')}" ;;`] : []),
  ]);
  return `_tenon() {
  local current=\${COMP_WORDS[COMP_CWORD]} words=
  case "\${COMP_WORDS[1]}:\${COMP_WORDS[COMP_CWORD-1]}:$current" in
${[...afterOption, ...inCommand].join('\n')}
  esac
  [ "$COMP_CWORD" -eq 1 ] && words="${commands.map((command) => command.name()).join(' ')} help"
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}
complete -o default -F _tenon tenon kubectl-tenon
`;
}

function fish({ commands }: Command): string {
  const quote = (text: string) => `'${text.replace(/['\\]/g, '\\$&')}'`;
  const lines = commands.flatMap((command) => {
    // Only the first word is the command: a later `test` is a folder.
    const within = `complete -c tenon -n 'contains -- ${command.name()} (commandline -opc)[2]'`;
    const options = command.options.map((option) => {
      const values = valuesOf(option, (text) => `(${text})`);
      const names = flagsOf(option).map((flag) => flag.replace(/^--/, '-l ').replace(/^-(?=\w$)/, '-s '));
      return [
        within,
        ...names,
        values ? `-x -a ${quote(values)}` : option.required && '-r',
        `-d ${quote(option.description)}`,
      ]
        .filter(Boolean)
        .join(' ');
    });
    return [
      `complete -c tenon -n __fish_use_subcommand -f -a ${command.name()} -d ${quote(command.summary() || command.description())}`,
      ...(choicesOf(command).length > 0 ? [`${within} -f -a ${quote(choicesOf(command).join(' '))}`] : []),
      ...options,
      `${within} -l help`,
    ];
  });
  return `${lines.join('\n')}\ncomplete -c kubectl-tenon -w tenon\n`;
}
