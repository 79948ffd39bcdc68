// Fits operands to Go parameter types. Whatever can be settled without the values is settled when compiling.
import { RAW } from '../functions/define.ts';
import type { NumberNode, Operand } from '../parse/nodes.ts';
import type { Run, Slots } from '../runtime/run.ts';
import { interned } from '../values/bytes.ts';
import { GoMap } from '../values/map.ts';
import { ANY, BOOL, DICT, INT, isSigned, isUnsigned, STRING, type GoType } from '../values/types.ts';
import { Complex, Float, intOf, Pointer, Scalar, typeOf, type MaybeValue, type Value } from '../values/value.ts';
import { zeroOf } from '../values/zero.ts';
import type { ErrorSite, Evaluate, Unit } from './unit.ts';

/** A compiled operand, before it meets a parameter type. */
export interface Input {
  readonly evaluate: Evaluate;
  /** Where Go reports a value of the wrong type: the last node that it evaluated. */
  readonly site: ErrorSite;
  /** Set when the value can be read straight from a slot. */
  readonly slot?: number;
  readonly literal?: Operand;
  /** It cannot fail or change anything, so it need not be evaluated unless it is used. */
  readonly isInert?: boolean;
  /** It is the previous command of a pipeline, whose nil interface counts as no value. */
  readonly isPiped?: boolean;
}

// The quick tests that let the usual value of a parameter through unconverted.
const [ALWAYS, NEVER, SHORT_STRING, SMALL_VALUE, SMALL_OR_MISSING, SAFE_INT, BOOLEAN, DICTIONARY] = [
  0, 1, 2, 3, 4, 5, 6, 7,
];
const TESTS = new Map<GoType, number>([
  [STRING, SHORT_STRING],
  [ANY, SMALL_VALUE],
  [RAW, SMALL_OR_MISSING],
  [INT, SAFE_INT],
  [BOOL, BOOLEAN],
  [DICT, DICTIONARY],
]);

/** Passing a longer string is charged, since the function probably reads it. */
const FREE_LENGTH = 128;

function passes(test: number, value: unknown): boolean {
  if (typeof value === 'string') return test !== NEVER && test <= SMALL_OR_MISSING && value.length < FREE_LENGTH;
  if (test === SMALL_VALUE) return value !== undefined;
  if (test === DICTIONARY) return value instanceof GoMap && value.type === DICT;
  if (test === SAFE_INT) return typeof value === 'number';
  return test === BOOLEAN ? typeof value === 'boolean' : test === ALWAYS || test === SMALL_OR_MISSING;
}

/** Produces one argument of a call. Constants and variables are read in place, which saves a call for each. */
export class Argument {
  readonly #evaluate: ((run: Run, slots: Slots) => unknown) | undefined;
  readonly #constant: unknown;
  readonly #slot: number;
  readonly #test: number;
  readonly #convert: ((value: MaybeValue, run: Run) => unknown) | undefined;

  constructor(
    from: { evaluate?: (run: Run, slots: Slots) => unknown; slot?: number; constant?: unknown },
    test = ALWAYS,
    convert?: (value: MaybeValue, run: Run) => unknown,
  ) {
    this.#evaluate = from.evaluate;
    this.#constant = from.constant;
    this.#slot = from.slot ?? -1;
    this.#test = test;
    this.#convert = convert;
  }

  read(run: Run, slots: Slots): unknown {
    if (this.#evaluate === undefined) return this.#constant;
    const value = this.#slot >= 0 ? slots[this.#slot] : this.#evaluate(run, slots);
    return this.#convert === undefined || passes(this.#test, value) ? value : this.#convert(value as MaybeValue, run);
  }
}

function canBeNil(type: GoType): boolean {
  return ['interface', 'map', 'slice', 'ptr'].includes(type.kind);
}

/** What a function receives for a value of exactly this type. */
function unwrapped(value: Value, type: GoType): unknown {
  if (value instanceof Float) return value.value;
  if (!(value instanceof Scalar)) return value;
  return type.name === INT.name ? Number(value.value) : value.value;
}

function converter(unit: Unit, { site, isPiped }: Input, type: GoType): (value: MaybeValue, run: Run) => unknown {
  if (type.kind === 'interface') {
    return (value, run) => {
      if (typeof value === 'string') run.step(value.length >> 8);
      return type === RAW ? value : (value ?? null);
    };
  }
  return (value, run) => {
    if (value === undefined || (value === null && isPiped))
      return canBeNil(type) ? zeroOf(type) : unit.fail(run, site, `invalid value; expected ${type.name}`);
    if (typeof value === 'string') run.step(value.length >> 4);
    const actual = value === null ? ANY : typeOf(value);
    if (actual.name === type.name) return unwrapped(value, type);
    if (!(value instanceof Pointer) || actual.elem?.name !== type.name) {
      return unit.fail(run, site, `wrong type for value; expected ${type.name}; got ${actual.name}`);
    }
    return unwrapped(value.target ?? unit.fail(run, site, `dereference of nil pointer of type ${actual.name}`), type);
  };
}

/** The value of a number where no type is asked for, or undefined if it overflows an int. */
function idealConstant({ text, int, float, complex }: NumberNode): Value | undefined {
  if (complex) return new Complex(...complex);
  const looksFloat = /^0[xX]/.test(text) ? /[pP]/.test(text) : text[0] !== "'" && /[.eEpP]/.test(text);
  if (looksFloat && float !== undefined) return new Float(float);
  return int === undefined ? undefined : intOf(int);
}

/** The name that Go gives to what a type needs, and the literal read as that, if it can be. */
function readLiteral(literal: Operand, type: GoType): [expected: string, constant: unknown] | undefined {
  const number = literal.kind === 'number' ? literal : undefined;
  if (type.kind === 'string') return ['string', literal.kind === 'string' ? interned(literal.value) : undefined];
  if (type.kind === 'bool') return ['bool', literal.kind === 'bool' ? literal.text === 'true' : undefined];
  if (type.kind === 'float64') return ['float', number?.float];
  if (isUnsigned(type.kind)) {
    return ['unsigned integer', number?.uint && BigInt.asUintN(Number(type.kind.slice(4)) || 64, number.uint)];
  }
  if (!isSigned(type.kind)) return undefined;
  return ['integer', type.name === INT.name && number?.int !== undefined ? Number(number.int) : number?.int];
}

function bindLiteral(unit: Unit, input: Input, literal: Operand & { text: string }, type: GoType): Argument {
  const failing = (problem: string) => new Argument({ evaluate: unit.failing(literal, problem) });
  if (literal.kind === 'nil') {
    if (!canBeNil(type)) return failing(`cannot assign nil to ${type.name}`);
    return new Argument({ constant: type === RAW ? undefined : zeroOf(type) });
  }
  const reading = type.kind === 'interface' ? undefined : readLiteral(literal, type);
  if (literal.kind === 'string') unit.cost += literal.value.length >> 5;
  if (reading) {
    const [expected, constant] = reading;
    return constant === undefined ? failing(`expected ${expected}; found ${literal.text}`) : new Argument({ constant });
  }
  if (type.kind !== 'interface') return failing(`can't handle ${literal.text} for arg of type ${type.name}`);
  const constant = literalValue(literal);
  return new Argument(constant === undefined ? input : { constant });
}

export function literalValue(literal: Operand): Value | undefined {
  if (literal.kind === 'number') return idealConstant(literal);
  if (literal.kind === 'string') return interned(literal.value);
  return literal.kind === 'bool' ? literal.text === 'true' : undefined;
}

/** Whether this operand is sure to fit the type, and has no effect, so that it may be evaluated out of turn. */
export function alwaysFits(operand: Operand, type: GoType | undefined): boolean {
  if (operand.kind === 'string') return type === STRING || type === ANY;
  if (operand.kind === 'number') return type === INT && operand.int !== undefined;
  return type === ANY && makesEmpty(operand);
}

/** `dict` or `list`, as an operand. */
export function makesEmpty(operand: Operand): boolean {
  return operand.kind === 'function' && (operand.text === 'dict' || operand.text === 'list');
}

export function bind(unit: Unit, input: Input, type: GoType): Argument {
  if (input.literal && 'text' in input.literal) return bindLiteral(unit, input, input.literal, type);
  return new Argument(input, TESTS.get(type) ?? NEVER, converter(unit, input, type));
}

/** The array that a variadic parameter receives. */
export function readAll(parts: readonly Argument[], run: Run, slots: Slots): unknown[] {
  if (parts.length === 0) return [];
  const first = (parts[0] as Argument).read(run, slots);
  if (parts.length === 1) return [first];
  const values = new Array<unknown>(parts.length);
  values[0] = first;
  for (let index = 1; index < parts.length; index++) values[index] = (parts[index] as Argument).read(run, slots);
  return values;
}
