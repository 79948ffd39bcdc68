import type { FunctionTable } from './define.ts';
import { sprigFunctions } from './sprig.ts';

/** Sprout 1.1.1 without its access to the environment. A Sprig name that Sprout leaves free keeps its meaning. */
export const sproutFunctions: FunctionTable = {
  ...sprigFunctions,
};
