import { FunctionError } from '../../errors.ts';
import { ZERO_TIME } from '../../time/instant.ts';
import { TIME, timeValue } from '../../time/types.ts';
import { ANY, type GoType } from '../../values/types.ts';
import { Scalar, typeName, type Value } from '../../values/value.ts';
import { zeroOf } from '../../values/zero.ts';
import { define, variadic, type GoFunction } from '../define.ts';

const PANIC = /^(?:runtime error: |reflect[.:]|hash of unhashable )/;

function argumentOf(value: Value, type: GoType, isRest: boolean): unknown {
  if (type === ANY) return value;
  if (value === null) return type === TIME ? timeValue(ZERO_TIME) : zeroOf(type);
  const found = typeName(value);
  if (found === type.name) return value instanceof Scalar ? Number(value.value) : value;
  const use = `${found} as type ${type.name}`;
  throw new FunctionError(isRest ? `reflect: cannot use ${use} in Call` : `reflect: Call using ${use}`);
}

/**
 * Sprout wraps a function in order to log a deprecation notice, and templates can tell. The wrapper takes any
 * arguments, so a missing value becomes an empty one, and wrong arguments and panics have other messages.
 */
export function withNotice(inner: GoFunction): GoFunction {
  const { parameters, rest } = inner;
  return define(
    [variadic(ANY)],
    function (values) {
      if (!rest && values.length !== parameters.length) {
        const counts = `expected ${parameters.length}, got ${values.length}`;
        throw new FunctionError(
          `cannot safecall function: number of arguments does not match function's input arity: ${counts}`,
        );
      }
      try {
        if (values.length < parameters.length) throw new FunctionError('reflect: Call with too few input arguments');
        const args = parameters.map((type, index) => argumentOf(values[index] as Value, type, false));
        if (rest) args.push(values.slice(parameters.length).map((value) => argumentOf(value, rest, true)));
        return inner.call.apply(this, args);
      } catch (error) {
        if (!(error instanceof FunctionError && PANIC.test(error.message))) throw error;
        throw new FunctionError(`cannot safecall function: recovered from a panic: ${error.message}`);
      }
    },
    inner,
  );
}
