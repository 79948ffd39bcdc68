import { FunctionError } from '../errors.ts';
import type { Context } from '../runtime/context.ts';
import type { GoType } from '../values/types.ts';
import type { MaybeValue, Value } from '../values/value.ts';

/** The parameter of a built-in function, which unlike `interface {}` tells a missing value from nil. */
export const RAW: GoType<MaybeValue> = { name: 'reflect.Value', kind: 'interface' };

/** A last parameter that takes any number of arguments, as Go's `...T`. The function receives one array. */
export interface Variadic<Argument = unknown> {
  readonly each: GoType<Argument>;
}

export function variadic<Argument>(each: GoType<Argument>): Variadic<Argument> {
  return { each };
}

type ArgumentOf<Parameter> =
  Parameter extends Variadic<infer Argument> ? Argument[] : Parameter extends GoType<infer Argument> ? Argument : never;

type Arguments<Parameters extends readonly unknown[]> = {
  -readonly [Index in keyof Parameters]: ArgumentOf<Parameters[Index]>;
};

export interface Traits {
  /** For tracing: it `emits` YAML or JSON structure, or `keeps` the structure of its last argument. */
  readonly structure?: 'emits' | 'keeps';
  /** It returns an argument or a part of one, so its result is not charged as new memory. */
  readonly borrows?: boolean;
  /** It writes to the one `dict` among its parameters, or may write to `any` that it can reach. */
  readonly changes?: 'dict' | 'any';
}

export const BORROWS: Traits = { borrows: true };

export interface GoFunction extends Traits {
  readonly parameters: readonly GoType[];
  readonly rest: GoType | undefined;
  readonly call: (this: Context, ...args: unknown[]) => Value;
}

export type FunctionTable = Readonly<Record<string, GoFunction>>;

/**
 * Declares a function by its Go parameter types. Arguments are counted and checked, with Go's messages, before
 * `call` runs. A plain string, bool, integer or float64 parameter arrives unwrapped (a named type such as
 * time.Duration arrives as its bigint); a nil map or slice arrives as an empty one with `isNil` set.
 *
 *     repeat: define([INT, STRING], function (count, text) {
 *       if (count < 0) throw new FunctionError('strings: negative Repeat count');
 *       this.reserve(count * text.length);
 *       return text.repeat(count);
 *     })
 */
export function define<const Parameters extends readonly (GoType | Variadic)[]>(
  parameters: Parameters,
  call: (this: Context, ...args: Arguments<Parameters>) => Value,
  traits?: Traits,
): GoFunction {
  const last = parameters.at(-1);
  const rest = last !== undefined && 'each' in last ? last.each : undefined;
  return {
    parameters: (rest ? parameters.slice(0, -1) : parameters) as readonly GoType[],
    rest,
    call: call as unknown as GoFunction['call'],
    structure: traits?.structure,
    borrows: traits?.borrows,
    changes: traits?.changes,
  };
}

/** The twin of a `must` function: it returns a fallback where that one fails. */
export function ignoringErrors(strict: GoFunction, fallback: () => Value): GoFunction {
  return {
    ...strict,
    call(...args) {
      try {
        return strict.call.apply(this, args);
      } catch (error) {
        if (error instanceof FunctionError) return fallback();
        throw error;
      }
    },
  };
}
