import {
  printNode,
  type CommandNode,
  type Operand,
  type PipelineNode,
  type Site,
  type WordNode,
} from '../parse/nodes.ts';
import { RAW, type GoFunction } from '../functions/define.ts';
import { alwaysFits, literalValue, makesEmpty, type Input } from './arguments.ts';
import { compileCall, compileShortCircuit, lastSiteOf, type Call } from './call.ts';
import { compileFields, NO_ARGUMENTS, type FieldArguments } from './fields.ts';
import type { ErrorSite, Evaluate, Unit } from './unit.ts';

/** Commands that evaluate one another use the stack, so those of a longer pipeline run in a loop. */
const LONGEST_NESTED_PIPELINE = 8;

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
  const isInert = args === NO_ARGUMENTS && makesEmpty(node);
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

/** Whether nothing can happen in this command before it reads the piped value, so that it may evaluate that itself. */
function readsPipeFirst(unit: Unit, { operands: [first, ...written] }: CommandNode): boolean {
  if (first.kind !== 'function') return false;
  const { parameters, rest } = unit.dialect.findFunction(first.text) as GoFunction;
  const typeAt = (index: number) => parameters[index] ?? rest;
  const pipedType = written.length + 1 >= parameters.length ? typeAt(written.length) : undefined;
  return (
    pipedType !== undefined &&
    pipedType !== RAW &&
    written.every((operand, index) => alwaysFits(operand, typeAt(index)))
  );
}

type Piped = Pick<Call, 'pipedSlot' | 'previous'>;

/** `previousSite` is where Go stood before this command, which one error is reported at. */
function compileCommand(
  unit: Unit,
  node: CommandNode,
  piped: Piped,
  previousSite: ErrorSite,
  isPrinted: boolean,
): Input {
  const [first, ...rest] = node.operands;
  const args = () => ({ written: rest.map((operand) => compileOperand(unit, operand)), ...piped });
  unit.cost++;
  if (first.kind === 'function') return compileFunction(unit, first, node, args(), isPrinted);
  if ('fields' in first && first.fields.length > 0) return compileSelection(unit, first, args);

  const operand = compileOperand(unit, first);
  if (rest.length === 0 && piped.pipedSlot === undefined) return operand;
  if (first.kind === 'variable' && operand.slot === undefined) return operand;
  const site = first.kind === 'pipeline' ? previousSite : first;
  return { site, evaluate: unit.failing(site, `can't give argument to non-function ${printNode(first)}`) };
}

/** The value of a pipeline's commands. Whoever uses it must take a nil interface for no value. */
function compileCommands(unit: Unit, node: PipelineNode, isPrinted: boolean): Input {
  const [head, ...tail] = node.commands as [CommandNode, ...CommandNode[]];
  let last = compileCommand(unit, head, { pipedSlot: undefined }, node, isPrinted && tail.length === 0);
  if (tail.length === 0) return last;
  return unit.withTemporary((pipedSlot) => {
    const stages: Evaluate[] = [];
    for (const command of tail) {
      const previous = tail.length < LONGEST_NESTED_PIPELINE && readsPipeFirst(unit, command) ? last : undefined;
      if (previous === undefined) stages.push(last.evaluate);
      last = compileCommand(unit, command, { pipedSlot, previous }, last.site, isPrinted && command === tail.at(-1));
    }
    if (stages.length === 0) return last;
    const finish = last.evaluate;
    const evaluate: Evaluate = (run, slots) => {
      for (let index = 0; index < stages.length; index++)
        slots[pipedSlot] = (stages[index] as Evaluate)(run, slots) ?? undefined;
      return finish(run, slots);
    };
    return { site: last.site, evaluate };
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
  if (node.isAssignment) unit.writes.noteAssignment(targets);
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
