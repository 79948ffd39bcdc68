import type { GoFunction } from '../functions/define.ts';
import type { Site } from '../parse/nodes.ts';
import { CONTAINER_BYTES, ITEM_BYTES } from '../runtime/budget.ts';
import type { Run, Slots } from '../runtime/run.ts';
import { isTrue } from '../values/compare.ts';
import { GoMap } from '../values/map.ts';
import type { GoType } from '../values/types.ts';
import { Slice, type MaybeValue, type Value } from '../values/value.ts';
import { bind, gather, type Argument, type Input } from './arguments.ts';
import type { ErrorSite, Evaluate, Unit } from './unit.ts';

export interface Call {
  readonly name: string;
  /** Where a wrong number of arguments is reported. */
  readonly nameSite: ErrorSite;
  /** Where the function's own error is reported. */
  readonly site: Site;
  readonly written: readonly Input[];
  /** The slot that holds the previous command's value. */
  readonly pipedSlot: number | undefined;
}

/** The last node that Go evaluates in a call. */
export function lastSiteOf({ nameSite, written }: Pick<Call, 'nameSite' | 'written'>): ErrorSite {
  return written.length > 0 ? written.at(-1)?.site : nameSite;
}

function inputsOf(call: Call): readonly Input[] {
  const slot = call.pipedSlot;
  if (slot === undefined) return call.written;
  return [...call.written, { slot, evaluate: (_, slots) => slots[slot], site: lastSiteOf(call) }];
}

function arityProblem({ parameters, rest }: GoFunction, call: Call): string | undefined {
  const count = inputsOf(call).length;
  if (rest ? count >= parameters.length : count === parameters.length) return undefined;
  const counts = rest
    ? `at least ${parameters.length} got ${call.written.length}`
    : `${parameters.length} got ${count}`;
  return `wrong number of args for ${call.name}: want ${counts}`;
}

function charged(run: Run, result: Value): Value {
  if (typeof result === 'string') run.allocate(result.length);
  else if (result instanceof Slice) run.allocate(CONTAINER_BYTES + result.length * ITEM_BYTES);
  else if (result instanceof GoMap) run.allocate(CONTAINER_BYTES + result.size * 2 * ITEM_BYTES);
  else if (typeof result === 'object') run.allocate(CONTAINER_BYTES);
  return result;
}

export function compileCall(unit: Unit, callee: GoFunction, call: Call): Evaluate {
  const problem = arityProblem(callee, call);
  if (problem !== undefined) return unit.failing(call.nameSite, problem);

  const { parameters, rest, borrows, call: implementation } = callee;
  const args = inputsOf(call).map((input, index) => bind(unit, input, parameters[index] ?? (rest as GoType)));
  if (rest) args.push(gather(args.splice(parameters.length)));
  const [first, second, third] = args as [Argument, Argument, Argument];
  const count = args.length;

  return (run: Run, slots: Slots) => {
    try {
      let result;
      if (count === 1) result = implementation.call(run, first.read(run, slots));
      else if (count === 2) result = implementation.call(run, first.read(run, slots), second.read(run, slots));
      else if (count === 3) {
        result = implementation.call(run, first.read(run, slots), second.read(run, slots), third.read(run, slots));
      } else
        result = implementation.apply(
          run,
          args.map((argument) => argument.read(run, slots)),
        );
      return borrows ? result : charged(run, result);
    } catch (error) {
      throw unit.positioned(error, call.site, call.name);
    }
  };
}

/** `and` and `or` evaluate only as many operands as they need. */
export function compileShortCircuit(unit: Unit, callee: GoFunction, call: Call): Evaluate {
  const problem = arityProblem(callee, call);
  if (problem !== undefined) return unit.failing(call.nameSite, problem);

  const stopsAt = call.name === 'or';
  const operands = inputsOf(call).map((input) => ({
    site: input.site,
    argument: bind(unit, input, callee.rest as GoType),
  }));
  return (run, slots) => {
    let value: MaybeValue;
    for (const { site, argument } of operands) {
      value = argument.read(run, slots) as MaybeValue;
      if (site !== undefined) run.lastOperand = site;
      if (isTrue(value) === stopsAt) break;
    }
    return value;
  };
}
