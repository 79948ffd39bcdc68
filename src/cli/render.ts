import { currentOf, type Settled } from '../engine/offline/settle.ts';
import { identityOf, refOf, type KubeObject } from '../kube/objects.ts';
import { failuresOf, toProblems } from './failures.ts';
import { printObjects, type DataFormat } from './output.ts';
import { formatProblems } from './problem.ts';
import { presentable, renderedObjects, withSettled, type InputFlags } from './simulation.ts';
import { note, painterFor } from './terminal.ts';

export interface RenderFlags extends InputFlags {
  output: DataFormat | 'name';
  all?: boolean;
}

export function render(paths: string[], flags: RenderFlags): Promise<number> {
  return withSettled(paths, flags, async (settled, inputs) => {
    const objects = flags.all ? everything(settled) : renderedObjects(settled);
    await printObjects(objects, flags.output);
    noteGuesses(settled);
    const problems = toProblems(failuresOf(settled), inputs, settled);
    if (problems.length > 0) process.stderr.write(formatProblems(problems, painterFor(process.stderr)));
    else if (objects.length === 0) {
      note(
        'nothing is rendered. A Template needs a TemplateInstance, and a ManagedResource a Namespace that it selects',
      );
    }
    return problems.length > 0 ? 1 : 0;
  });
}

function everything(settled: Settled): KubeObject[] {
  const given = [...settled.given].filter(([key]) => !settled.removals.has(key)).map(([, object]) => object);
  const rendered = renderedObjects(settled).filter((object) => !settled.given.has(identityOf(refOf(object))));
  return [...given, ...rendered].map((object) => presentable(currentOf(settled, object)));
}

export function noteGuesses({ world, placements }: Settled): void {
  if (world.guessed.size === 0) return;
  for (const resource of new Set([...placements.values()].map(({ wanted }) => wanted.resource))) {
    if (!world.guessed.has(resource)) continue;
    const { kind, apiVersion, plural, namespaced } = resource;
    const guess = `${namespaced ? 'namespaced' : 'cluster-scoped'}, with the plural ${plural}`;
    note(`took ${kind} (${apiVersion}) to be ${guess}. To be sure, give its CRD too, or use --cluster`);
  }
}
