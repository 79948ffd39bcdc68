// Turns a parse tree into closures. Template text never becomes JavaScript source.
import { formatV, printable } from '../fmt/print.ts';
import { once } from '../lazy.ts';
import { printNode, type ActionNode, type BranchNode, type Statement, type TemplateNode } from '../parse/nodes.ts';
import type { Source } from '../parse/source.ts';
import type { ActionSite, Body, Slots } from '../runtime/run.ts';
import { quote } from '../strconv/quote.ts';
import { FixedText } from '../values/byte-writer.ts';
import { toText } from '../values/bytes.ts';
import { isTrue } from '../values/compare.ts';
import { compilePipeline } from './pipeline.ts';
import { compileRange, type Execute } from './range.ts';
import { emitsStructure } from './structure.ts';
import { Unit, type Dialect } from './unit.ts';

/** `prefix` is the text before the action, which is written with it to save a step. */
function compileAction(unit: Unit, node: ActionNode, prefix: string): Execute {
  const { evaluateLoosely: evaluate, targets } = compilePipeline(unit, node.pipeline, prints(node));
  unit.writes.noteDeclaration(node.pipeline, targets);
  if (!prints(node)) return (run, slots) => void evaluate(run, slots);

  const site = once((): ActionSite => ({
    ...unit.source.locate(node.position),
    expression: toText(printNode(node.pipeline)),
  }));
  const structural = once(() => emitsStructure(node.pipeline, unit.dialect));
  const before = new FixedText(prefix);
  return (run, slots) => {
    try {
      run.output.addFixed(before);
      const start = run.output.length;
      const value = evaluate(run, slots);
      if (value == null) run.noValue ??= site();
      run.write(typeof value === 'string' ? value : formatV(printable(value), run));
      if (run.trace === undefined) return;
      const { line, column, expression } = site();
      run.traceAction({ start, end: run.output.length, line, column, expression, structural: structural() });
    } catch (error) {
      throw unit.positioned(error, node);
    }
  };
}

function compileBranch(unit: Unit, node: BranchNode): Execute {
  return unit.scoped(() => {
    const pipeline = compilePipeline(unit, node.pipeline);
    const dotSlot = node.kind === 'if' ? unit.dotSlot : unit.newSlot();
    const body = unit.scoped(() => compileList(unit, node.body), dotSlot);
    const otherwise = node.otherwise && compileList(unit, node.otherwise);
    if (node.kind === 'range') return compileRange(unit, node, { pipeline, dotSlot, body, otherwise });

    const evaluate = pipeline.evaluateLoosely;
    if (node.kind === 'if')
      return (run, slots) => (isTrue(evaluate(run, slots)) ? body(run, slots) : otherwise?.(run, slots));
    return (run, slots) =>
      isTrue((slots[dotSlot] = evaluate(run, slots))) ? body(run, slots) : otherwise?.(run, slots);
  });
}

function compileInvocation(unit: Unit, node: TemplateNode): Execute {
  const evaluate = node.pipeline && compilePipeline(unit, node.pipeline).evaluate;
  return (run, slots) => {
    const body = run.library.find(node.name) ?? unit.fail(run, node, `template ${quote(node.name)} not defined`);
    try {
      body(run, evaluate?.(run, slots));
    } catch (error) {
      throw unit.positioned(error, node);
    }
  };
}

function prints(node: Statement | undefined): boolean {
  return node?.kind === 'action' && node.pipeline.variables.length === 0;
}

function compileStatement(unit: Unit, node: Statement, previous: Statement | undefined): Execute {
  unit.cost++;
  switch (node.kind) {
    case 'text': {
      const text = new FixedText(node.text);
      return (run) => run.writeFixed(text);
    }
    case 'action':
      return compileAction(unit, node, previous?.kind === 'text' ? previous.text : '');
    case 'template':
      return compileInvocation(unit, node);
    case 'break':
    case 'continue':
      return () => node.kind;
    default:
      return compileBranch(unit, node);
  }
}

function compileList(unit: Unit, nodes: readonly Statement[]): Execute {
  const outerCost = unit.cost;
  const statements = nodes.flatMap((node, index) =>
    node.kind === 'text' && prints(nodes[index + 1]) ? [] : [compileStatement(unit, node, nodes[index - 1])],
  );
  // A node takes about half a step.
  const steps = (unit.cost - outerCost + 1) >> 1;
  unit.cost = outerCost;
  return (run, slots) => {
    run.step(steps);
    for (let index = 0; index < statements.length; index++) {
      const jump = (statements[index] as Execute)(run, slots);
      if (jump !== undefined) return jump;
    }
    return undefined;
  };
}

export function compileBody(source: Source, name: string, nodes: readonly Statement[], dialect: Dialect): Body {
  const unit = new Unit(source, name, dialect);
  const execute = compileList(unit, nodes);
  dialect.mayChangeData ||= unit.writes.mayReachData;
  const blank: Slots = Array.from({ length: unit.slotCount });
  return (run, dot) => {
    const slots = blank.slice();
    slots[Unit.ROOT_SLOT] = slots[Unit.DOT_SLOT] = dot;
    run.enter(slots);
    execute(run, slots);
    run.leave();
  };
}
