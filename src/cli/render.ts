import { failuresOf, toProblems } from './failures.ts';
import { printObjects, type DataFormat } from './output.ts';
import { formatProblems } from './problem.ts';
import { eachRendered, everyObject, noteGuesses, withSettled, type InputFlags } from './simulation.ts';
import { note, painterFor } from './terminal.ts';

export interface RenderFlags extends InputFlags {
  output: DataFormat | 'name';
  all?: boolean;
}

export function render(paths: string[], flags: RenderFlags): Promise<number> {
  return withSettled(paths, flags, async (settled, inputs) => {
    const all = flags.all ? everyObject(settled) : undefined;
    await printObjects(all ?? eachRendered(settled), flags.output);
    noteGuesses(
      settled,
      [...settled.placements.values()].map(({ wanted }) => wanted.resource),
    );
    const problems = toProblems(failuresOf(settled), inputs, settled);
    if (problems.length > 0) process.stderr.write(formatProblems(problems, painterFor(process.stderr)));
    else if ((all?.length ?? settled.placements.size) === 0) {
      note(
        'nothing is rendered. A Template needs a TemplateInstance, and a ManagedResource a Namespace that it selects',
      );
    }
    return problems.length > 0 ? 1 : 0;
  });
}
