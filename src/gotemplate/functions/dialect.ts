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
  return [set === 'sprout' ? sproutFunctions : sprigFunctions, builtinFunctions, comparisonFunctions];
}

export function findFunction(set: FunctionSet, name: string): GoFunction | undefined {
  return tablesOf(set).find((table) => Object.hasOwn(table, name))?.[name];
}

/** Every function of a set, Go's built-in ones included. */
export function functionNames(set: FunctionSet): string[] {
  return [...new Set(tablesOf(set).flatMap((table) => Object.keys(table)))].sort();
}

/** Edits from one word to another, where swapping two neighbours is one edit. */
function editDistance(from: string, to: string): number {
  const rows = [Array.from({ length: to.length + 1 }, (_, column) => column)];
  const cost = (row: number, column: number) => rows[row]?.[column] ?? Infinity;
  for (let row = 1; row <= from.length; row++) {
    const current = (rows[row] = [row]);
    for (let column = 1; column <= to.length; column++) {
      const isSwap = from[row - 1] === to[column - 2] && from[row - 2] === to[column - 1];
      current[column] = Math.min(
        cost(row - 1, column) + 1,
        cost(row, column - 1) + 1,
        cost(row - 1, column - 1) + (from[row - 1] === to[column - 1] ? 0 : 1),
        isSwap ? cost(row - 2, column - 2) + 1 : Infinity,
      );
    }
  }
  return cost(from.length, to.length);
}

const LONGEST_NAME = 40;

/** Says why a function is withheld, or names the one that was probably meant. */
export function hintFor(set: FunctionSet, name: string): string | undefined {
  const reason = WITHHELD.get(name);
  if (reason !== undefined) return `"${name}" is withheld: ${reason}.`;
  if (name.length > LONGEST_NAME) return undefined;

  const [nearest] = functionNames(set)
    .map((candidate) => ({ candidate, distance: editDistance(name.toLowerCase(), candidate.toLowerCase()) }))
    .sort((one, other) => one.distance - other.distance);
  const suggestion =
    nearest && nearest.distance <= Math.max(1, name.length / 3) ? `Did you mean "${nearest.candidate}"?` : undefined;
  if (!findFunction('sprout', name)) return suggestion;
  return `"${name}" is a Sprout function, and this template has Sprig's.${suggestion ? ` ${suggestion}` : ''}`;
}
