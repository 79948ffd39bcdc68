import {
  printNode,
  type CommandNode,
  type Operand,
  type PipelineNode,
  type Site,
  type WordNode,
} from '../parse/nodes.ts';
import type { GoFunction } from '../functions/define.ts';
import { literalValue, type Input } from './arguments.ts';
import { compileCall, compileShortCircuit, lastSiteOf, type Call } from './call.ts';
import { compileFields, NO_ARGUMENTS, type FieldArguments } from './fields.ts';
import type { ErrorSite, Evaluate, Unit } from './unit.ts';

function fromSlot(slot: number, site: Site): Input {
  return { slot, site, evaluate: (_, slots) => slots[slot] };
}

function compileVariable(unit: Unit, name: string, site: Site): Input {
  const slot = unit.lookUp(name);
  return slot === undefined
    ? { site, evaluate: unit.failing(site, `undefined variable: ${name}`) }
    : fromSlot(slot, site);
}

function compileFunction(unit: Unit, node: WordNode, site: Site, args: FieldArguments, isPrinted = false): Input {
  const callee = unit.dialect.findFunction(node.text) as GoFunction;
  const call: Call = { name: node.text, nameSite: node, site, isPrinted, ...args };
  if (node.text === 'and' || node.text === 'or')
    return { evaluate: compileShortCircuit(unit, callee, call), site: undefined };
  // Go names the first operand of `call` in its error. No value here is a function, so it always fails.
  const operand = site.kind === 'command' ? site.operands[1] : undefined;
  const named = node.text === 'call' ? describingOperand(callee, operand) : callee;
  const isInert = args === NO_ARGUMENTS && (node.text === 'dict' || node.text === 'list');
  return { evaluate: compileCall(unit, named, call), site: lastSiteOf(call), isInert };
}

function describingOperand(callee: GoFunction, operand: Operand | undefined): GoFunction {
  return {
    ...callee,
    call(value) {
      return callee.call.call(this, value, operand ? [printNode(operand)] : []);
    },
  };
}

function compileSelection(
  unit: Unit,
  node: Operand & { fields: readonly string[] },
  args: () => FieldArguments,
): Input {
  let receiver;
  if (node.kind === 'chain') receiver = compileOperand(unit, node.receiver);
  else receiver = node.kind === 'variable' ? compileVariable(unit, node.name, node) : fromSlot(unit.dotSlot, node);
  if (node.fields.length === 0) return receiver;
  const last = args();
  return {
    evaluate: compileFields(unit, node, receiver, last),
    site: lastSiteOf({ nameSite: receiver.site, ...last }),
  };
}

function compileOperand(unit: Unit, node: Operand): Input {
  unit.cost++;
  switch (node.kind) {
    case 'dot':
      return fromSlot(unit.dotSlot, node);
    case 'field':
    case 'variable':
    case 'chain':
      return compileSelection(unit, node, () => NO_ARGUMENTS);
    case 'function':
      return compileFunction(unit, node, node, NO_ARGUMENTS);
    case 'pipeline':
      return compilePipeline(unit, node);
    default: {
      const value = literalValue(node);
      const problem = node.kind === 'nil' ? 'nil is not a command' : `${node.text} overflows int`;
      if (value === undefined) return { literal: node, site: node, evaluate: unit.failing(node, problem) };
      return { literal: node, site: node, evaluate: () => value, isInert: true };
    }
  }
}

/** `previousSite` is where Go stood before this command, which one error is reported at. */
function compileCommand(
  unit: Unit,
  node: CommandNode,
  pipedSlot: number | undefined,
  previousSite: ErrorSite,
  isPrinted: boolean,
): Input {
  const [first, ...rest] = node.operands;
  const args = () => ({ written: rest.map((operand) => compileOperand(unit, operand)), pipedSlot });
  unit.cost++;
  if (first.kind === 'function') return compileFunction(unit, first, node, args(), isPrinted);
  if ('fields' in first && first.fields.length > 0) return compileSelection(unit, first, args);

  const operand = compileOperand(unit, first);
  if (rest.length === 0 && pipedSlot === undefined) return operand;
  if (first.kind === 'variable' && operand.slot === undefined) return operand;
  const site = first.kind === 'pipeline' ? previousSite : first;
  return { site, evaluate: unit.failing(site, `can't give argument to non-function ${printNode(first)}`) };
}

/** The value of a pipeline's commands. Whoever uses it must take a nil interface for no value. */
function compileCommands(unit: Unit, node: PipelineNode, isPrinted: boolean): Input {
  const [head, ...tail] = node.commands as [CommandNode, ...CommandNode[]];
  const { evaluate: first, site: firstSite } = compileCommand(
    unit,
    head,
    undefined,
    node,
    isPrinted && tail.length === 0,
  );
  if (tail.length === 0) return { site: firstSite, evaluate: first };
  return unit.withTemporary((piped) => {
    let site = firstSite;
    const stages = tail.map((command) => {
      const stage = compileCommand(unit, command, piped, site, isPrinted && command === tail.at(-1));
      site = stage.site;
      return stage.evaluate;
    });
    const last = stages.pop() as Evaluate;
    const evaluate: Evaluate = (run, slots) => {
      slots[piped] = first(run, slots) ?? undefined;
      for (let index = 0; index < stages.length; index++)
        slots[piped] = (stages[index] as Evaluate)(run, slots) ?? undefined;
      return last(run, slots);
    };
    return { site, evaluate };
  });
}

export interface CompiledPipeline extends Input {
  /** The slots of the variables that it declares or assigns. */
  readonly targets: readonly number[];
  /** A quicker `evaluate`, which may give `null` for no value. */
  readonly evaluateLoosely: Evaluate;
}

export function compilePipeline(unit: Unit, node: PipelineNode, isPrinted = false): CompiledPipeline {
  const { evaluate: commands, site } = compileCommands(unit, node, isPrinted);
  const unknown = node.isAssignment ? node.variables.find((name) => unit.lookUp(name) === undefined) : undefined;
  if (unknown !== undefined) {
    const fail = unit.failing(site, `undefined variable: ${unknown}`);
    const evaluate: Evaluate = (run, slots) => (commands(run, slots), fail(run));
    return { site, targets: [], evaluate, evaluateLoosely: evaluate };
  }
  const targets = node.variables.map((name) =>
    node.isAssignment ? (unit.lookUp(name) as number) : unit.declare(name),
  );
  if (targets.length === 0) {
    return { site, targets, evaluate: (run, slots) => commands(run, slots) ?? undefined, evaluateLoosely: commands };
  }
  const [first, second = first] = targets as [number, number?];
  const evaluate: Evaluate = (run, slots) => {
    const value = commands(run, slots) ?? undefined;
    slots[first] = slots[second] = value;
    slots[first + 1] = slots[second + 1] = false;
    return value;
  };
  return { site, targets, evaluate, evaluateLoosely: evaluate };
}
