// Direct forms of the calls that templates make most. Each handles the usual values, and leaves the rest to the function.
import { formatV } from '../fmt/print.ts';
import { builtinFunctions } from '../functions/builtins.ts';
import { comparisonFunctions } from '../functions/comparisons.ts';
import { defaultFunctions } from '../functions/defaults.ts';
import type { GoFunction } from '../functions/define.ts';
import { stringFunctions } from '../functions/strings.ts';
import type { Run } from '../runtime/run.ts';
import { quote, QUOTE_ESCAPES, SHORT_ENOUGH_TO_QUOTE } from '../strconv/quote.ts';
import { isAscii } from '../values/bytes.ts';
import { isTrue } from '../values/compare.ts';
import { GoMap } from '../values/map.ts';
import type { Value } from '../values/value.ts';
import type { Argument, Input } from './arguments.ts';
import type { Evaluate } from './unit.ts';

/** Calls the function itself, with arguments that are already read. */
type Invoke = (run: Run, ...values: unknown[]) => Value;

function indexing(container: Argument, key: Argument, { literal }: Input, invoke: Invoke): Evaluate {
  const isAsciiKey = literal?.kind === 'string' && isAscii(literal.value);
  return (run, slots) => {
    const map = container.read(run, slots);
    const name = key.read(run, slots);
    if (!(map instanceof GoMap) || typeof name !== 'string') return invoke(run, map, [name]);
    return (isAsciiKey ? map.getAscii(name) : map.get(name)) ?? invoke(run, map, [name]);
  };
}

function defaulting(fallback: Argument, given: Argument): Evaluate {
  return (run, slots) => {
    const value = given.read(run, slots) as Value;
    return isTrue(value) ? value : (fallback.read(run, slots) as Value);
  };
}

function comparing(first: Argument, second: Argument, invoke: Invoke): Evaluate {
  return (run, slots) => {
    const left = first.read(run, slots);
    const right = second.read(run, slots);
    return typeof left === 'string' && typeof right === 'string' ? left === right : invoke(run, left, [right]);
  };
}

function quoting(subject: Argument, isPrinted: boolean, invoke: Invoke): Evaluate {
  return (run, slots) => {
    const given = subject.read(run, slots) as Value;
    const value = typeof given === 'object' ? given : formatV(given, run);
    if (typeof value !== 'string' || value.length > SHORT_ENOUGH_TO_QUOTE) return invoke(run, [value]);
    run.step(value.length >> 5);
    if (isPrinted && run.output.addQuoted(value, QUOTE_ESCAPES)) return '';
    const quoted = quote(value);
    run.allocate(quoted.length);
    return quoted;
  };
}

function printingIndented(spaces: Argument, subject: Argument, onNewLine: boolean, invoke: Invoke): Evaluate {
  return (run, slots) => {
    const width = spaces.read(run, slots) as number;
    const text = subject.read(run, slots) as string;
    const start = run.output.length;
    if (!run.output.addIndented(text, width, onNewLine)) return invoke(run, width, text);
    run.step((run.output.length - start) >> 5);
    return '';
  };
}

export function shortcutFor(
  callee: GoFunction,
  inputs: readonly Input[],
  args: readonly Argument[],
  isPrinted: boolean,
  invoke: Invoke,
): Evaluate | undefined {
  const [first, second] = args as [Argument, Argument];
  if (args.length === 1 && callee === stringFunctions.quote) return quoting(first, isPrinted, invoke);
  if (args.length !== 2) return undefined;
  if (isPrinted && (callee === stringFunctions.indent || callee === stringFunctions.nindent))
    return printingIndented(first, second, callee === stringFunctions.nindent, invoke);
  if (callee === builtinFunctions.index) return indexing(first, second, inputs[1] as Input, invoke);
  if (callee === comparisonFunctions.eq) return comparing(first, second, invoke);
  return callee === defaultFunctions.default && inputs[0]?.isInert ? defaulting(first, second) : undefined;
}
