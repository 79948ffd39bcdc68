import { nearestName } from '../nearest.ts';
import { builtinFunctions } from './builtins.ts';
import { comparisonFunctions } from './comparisons.ts';
import type { GoFunction } from './define.ts';
import { sprigFunctions } from './sprig.ts';
import { sproutFunctions } from './sprout.ts';

export type FunctionSet = 'sprig' | 'sprout';

const NO_ENVIRONMENT = "it would show the operator's environment, credentials included. Pass the value in as data";
const WITHHELD = new Map([
  ['env', NO_ENVIRONMENT],
  ['expandenv', NO_ENVIRONMENT],
  ['expandEnv', NO_ENVIRONMENT],
  ['getHostByName', 'templates have no network access. Pass the address in as data'],
  ['lookup', 'templates make no requests of their own. Pass the object in as a parameter or data source'],
]);

function tablesOf(set: FunctionSet) {
  return [set === 'sprout' ? sproutFunctions() : sprigFunctions, builtinFunctions, comparisonFunctions];
}

export function findFunction(set: FunctionSet, name: string): GoFunction | undefined {
  return tablesOf(set).find((table) => Object.hasOwn(table, name))?.[name];
}

/** Every function of a set, Go's built-in ones included. */
export function functionNames(set: FunctionSet): string[] {
  return [...new Set(tablesOf(set).flatMap((table) => Object.keys(table)))].sort();
}

/** Says why a function is withheld, or names the one that was probably meant. */
export function hintFor(set: FunctionSet, name: string): string | undefined {
  const reason = WITHHELD.get(name);
  if (reason !== undefined) return `"${name}" is withheld: ${reason}.`;
  const nearest = nearestName(name, functionNames(set));
  const suggestion = nearest && `Did you mean "${nearest}"?`;
  if (!findFunction('sprout', name)) return suggestion;
  return `"${name}" is a Sprout function, and this template has Sprig's.${suggestion ? ` ${suggestion}` : ''}`;
}
