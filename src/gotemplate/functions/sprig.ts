import type { FunctionTable } from './define.ts';

/** Sprig 3.3.0 without its access to the environment and the network, plus Helm's additions. */
export const sprigFunctions: FunctionTable = {
  // One line for each file of functions.
};
