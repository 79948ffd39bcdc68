import type { FunctionTable } from '../functions/define.ts';
import type { GoType } from './types.ts';

/** A type whose methods refer to the type itself. */
export function withMethods<Argument>(
  type: GoType<Argument>,
  methodsOf: (type: GoType<Argument>) => FunctionTable,
): GoType<Argument> {
  const complete = { ...type, methods: {} };
  complete.methods = methodsOf(complete);
  return complete;
}
