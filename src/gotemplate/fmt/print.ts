// Go's fmt.Sprint family. Each tries the common cases before it builds a Printer.
import type { Budget } from '../runtime/budget.ts';
import { quoteWithin } from '../strconv/quote.ts';
import { Float, Pointer, stringOf, type MaybeValue, type Value } from '../values/value.ts';
import { methodOf } from '../values/reflect.ts';
import { Printer } from './printer.ts';
import { FormatReader } from './printf.ts';

export const NO_VALUE = '<no value>';

/** Go's `%v`. */
export function formatV(value: Value, budget: Budget): string {
  if (typeof value === 'string') return value;
  if (typeof value !== 'object') return `${value}`;
  if (value instanceof Float) {
    // In this range JavaScript's shortest form is Go's.
    const magnitude = Math.abs(value.value);
    if (magnitude >= 1e-4 && magnitude < 1e6) return `${value.value}`;
  }
  const printer = new Printer(budget);
  printer.print(value, { verb: 'v' });
  return printer.toString();
}

/** What an action prints in place of a value: it follows a pointer, unless that has a String method. */
export function printable(value: MaybeValue): Value {
  if (value == null) return NO_VALUE;
  return value instanceof Pointer && value.target !== null && !methodOf(value, 'String') ? value.target : value;
}

/** Prints each value, with `between` deciding what separates it from the one before. */
function printAll(args: readonly Value[], budget: Budget, between: (index: number) => string): string {
  let result = '';
  for (let index = 0; index < args.length; index++) {
    result += (index > 0 ? between(index) : '') + formatV(args[index] as Value, budget);
    budget.reserve(result.length);
  }
  return result;
}

/** A space goes between two values when neither is a string. */
export function sprint(args: readonly Value[], budget: Budget): string {
  return printAll(args, budget, (index) =>
    (stringOf(args[index - 1]) ?? stringOf(args[index])) === undefined ? ' ' : '',
  );
}

export function sprintSpaced(args: readonly Value[], budget: Budget): string {
  return printAll(args, budget, () => ' ');
}

function simpleDirective(verb: string | undefined, value: MaybeValue, budget: Budget): string | undefined {
  if (typeof value === 'string') {
    if (verb === 's' || verb === 'v') return value;
    return verb === 'q' ? quoteWithin(value, budget) : undefined;
  }
  const isInteger = typeof value === 'number' || typeof value === 'bigint';
  return isInteger && (verb === 'd' || verb === 'v') ? `${value}` : undefined;
}

export function sprintf(format: string, args: readonly Value[], budget: Budget): string {
  let result = '';
  let copied = 0;
  let used = 0;
  for (let percent = format.indexOf('%'); percent >= 0; percent = format.indexOf('%', copied)) {
    const text = simpleDirective(format[percent + 1], args[used++], budget);
    if (text === undefined) break;
    result += format.slice(copied, percent) + text;
    budget.reserve(result.length);
    copied = percent + 2;
  }
  if (used === args.length && !format.includes('%', copied)) return result + format.slice(copied);
  budget.step(10 + format.length);
  return new FormatReader(format, args, budget).run();
}
