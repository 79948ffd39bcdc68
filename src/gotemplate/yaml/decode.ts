import { type AliasAllowance, construct } from './construct.ts';
import { toJsonValue } from './json-values.ts';
import { readQuickly } from './quick-reader.ts';

/** One YAML document as sigs.k8s.io/yaml reads it, as plain JSON. Throws a YamlError. */
export function decodeYaml(text: string, allowance?: AliasAllowance): unknown {
  const quick = readQuickly(text);
  return quick === undefined ? decodeFully(text, allowance) : quick;
}

export function decodeFully(text: string, allowance?: AliasAllowance): unknown {
  const { value, suspectLine } = construct(text, allowance);
  return toJsonValue(value, suspectLine);
}
