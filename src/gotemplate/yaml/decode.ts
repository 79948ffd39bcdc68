import { construct } from './construct.ts';
import { DecodeBudget } from './decode-budget.ts';
import { toJsonValue } from './json-values.ts';
import { readQuickly } from './quick-reader.ts';

/** One YAML document as sigs.k8s.io/yaml reads it, as plain JSON. Throws a YamlError. */
export function decodeYaml(text: string, budget = new DecodeBudget()): unknown {
  const quick = readQuickly(text, budget);
  return quick === undefined ? decodeFully(text, budget) : quick;
}

export function decodeFully(text: string, budget = new DecodeBudget()): unknown {
  const { value, suspectLine } = construct(text, budget);
  return toJsonValue(value, suspectLine);
}
