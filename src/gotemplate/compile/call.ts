import type { GoFunction } from '../functions/define.ts';
import type { Site } from '../parse/nodes.ts';
import { CONTAINER_BYTES, EMPTY_BYTES, ITEM_BYTES } from '../runtime/budget.ts';
import type { Run } from '../runtime/run.ts';
import { isTrue } from '../values/compare.ts';
import { GoMap } from '../values/map.ts';
import type { GoType } from '../values/types.ts';
import { Slice, type MaybeValue, type Value } from '../values/value.ts';
import { bind, readAll, type Argument, type Input } from './arguments.ts';
import { shortcutFor } from './shortcuts.ts';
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
  /** The previous command itself, when this call is to evaluate it in place of reading that slot. */
  readonly previous?: Input;
  /** Its result goes straight to the output, so it may write that itself and return the empty string. */
  readonly isPrinted?: boolean;
}

/** The last node that Go evaluates in a call. */
export function lastSiteOf({ nameSite, written }: Pick<Call, 'nameSite' | 'written'>): ErrorSite {
  return written.length > 0 ? written.at(-1)?.site : nameSite;
}

function inputsOf(call: Call): readonly Input[] {
  const slot = call.pipedSlot;
  if (slot === undefined) return call.written;
  const from: Omit<Input, 'site'> = call.previous ?? { slot, evaluate: (_, slots) => slots[slot] };
  return [...call.written, { slot: from.slot, evaluate: from.evaluate, site: lastSiteOf(call), isPiped: true }];
}

function arityProblem({ parameters, rest }: GoFunction, call: Call): string | undefined {
  const count = inputsOf(call).length;
  if (rest ? count >= parameters.length : count === parameters.length) return undefined;
  const counts = rest
    ? `at least ${parameters.length} got ${call.written.length}`
    : `${parameters.length} got ${count}`;
  return `wrong number of args for ${call.name}: want ${counts}`;
}

function sizeOf(value: Value): number {
  const items = value instanceof Slice ? value.length : value instanceof GoMap ? value.size * 2 : undefined;
  return items === 0 ? EMPTY_BYTES : CONTAINER_BYTES + (items ?? 0) * ITEM_BYTES;
}

function charged(run: Run, result: Value, borrows: boolean | undefined): Value {
  if (borrows === true) return result;
  if (typeof result === 'string') run.allocate(result.length);
  else if (typeof result === 'object') run.allocate(sizeOf(result));
  return result;
}

export function compileCall(unit: Unit, callee: GoFunction, call: Call): Evaluate {
  const problem = arityProblem(callee, call);
  if (problem !== undefined) return unit.failing(call.nameSite, problem);

  const { parameters, rest, borrows, call: implementation } = callee;
  const inputs = inputsOf(call);
  unit.writes.noteCall(callee, inputs);
  const args = inputs.map((input, index) => bind(unit, input, parameters[index] ?? (rest as GoType)));
  const failure = (error: unknown) => unit.positioned(error, call.site, call.name);
  const shortcut = shortcutFor(callee, inputs, args, call.isPrinted === true, (run, ...values) => {
    try {
      return charged(run, implementation.apply(run, values), borrows);
    } catch (error) {
      throw failure(error);
    }
  });
  if (shortcut) return shortcut;

  const extra = args.splice(parameters.length);
  const [first, second, third] = args as [Argument, Argument, Argument];
  // One closure for each usual shape keeps each small enough for V8 to inline the reading of its arguments.
  if (!rest && args.length === 1) {
    return (run, slots) => {
      try {
        return charged(run, implementation.call(run, first.read(run, slots)), borrows);
      } catch (error) {
        throw failure(error);
      }
    };
  }
  if (!rest && args.length === 2) {
    return (run, slots) => {
      try {
        return charged(run, implementation.call(run, first.read(run, slots), second.read(run, slots)), borrows);
      } catch (error) {
        throw failure(error);
      }
    };
  }
  if (!rest && args.length === 3) {
    return (run, slots) => {
      try {
        const result = implementation.call(
          run,
          first.read(run, slots),
          second.read(run, slots),
          third.read(run, slots),
        );
        return charged(run, result, borrows);
      } catch (error) {
        throw failure(error);
      }
    };
  }
  return (run, slots) => {
    try {
      let result;
      if (rest && args.length === 0) result = implementation.call(run, readAll(extra, run, slots));
      else if (rest && args.length === 1)
        result = implementation.call(run, first.read(run, slots), readAll(extra, run, slots));
      else {
        const values = readAll(args, run, slots);
        if (rest) values.push(readAll(extra, run, slots));
        result = implementation.apply(run, values);
      }
      return charged(run, result, borrows);
    } catch (error) {
      throw failure(error);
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
