import type { CommandNode, Operand, PipelineNode } from '../parse/nodes.ts';
import type { Dialect } from './unit.ts';

/** Trimming anything but white space could strip the quotes that keep a scalar a scalar. */
function isHarmless(operand: Operand, parameterKind: string | undefined): boolean {
  return parameterKind !== 'string' || (operand.kind === 'string' && /^\s*$/.test(operand.value));
}

function commandsEmit(commands: readonly CommandNode[], dialect: Dialect): boolean {
  for (let index = commands.length - 1; index >= 0; index--) {
    const [first, ...written] = (commands[index] as CommandNode).operands;
    if (first.kind === 'pipeline') return emitsStructure(first, dialect);
    const callee = first.kind === 'function' ? dialect.findFunction(first.text) : undefined;
    if (callee?.structure !== 'keeps') return callee?.structure === 'emits';
    const subject = index === 0 ? written.pop() : undefined;
    if (!written.every((operand, place) => isHarmless(operand, callee.parameters[place]?.kind))) return false;
    if (subject?.kind === 'pipeline') return emitsStructure(subject, dialect);
  }
  return false;
}

/** Whether a pipeline's text comes from a function that is meant to write YAML or JSON structure. */
export function emitsStructure(pipeline: PipelineNode, dialect: Dialect): boolean {
  return commandsEmit(pipeline.commands, dialect);
}
