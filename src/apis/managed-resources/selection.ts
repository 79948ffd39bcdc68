import { Failure, messageOf } from '../../engine/failure.ts';
import { compileRegex } from '../../gotemplate/index.ts';
import { isRecord, type KubeObject, type LabelSelector } from '../../kube/objects.ts';
import { compileSelector } from '../../kube/selectors.ts';
import type { ManagedResource } from './schema.ts';

export function namespaceFilter({ spec }: ManagedResource): (namespace: KubeObject) => boolean {
  const selector = spec?.namespaceSelector ?? {};
  const { regex, labelSelector } = selector;
  const pattern = checked('regex', () => (regex ? compileRegex(regex) : undefined));
  const matchesLabels = checked('labelSelector', () => compileSelector(asLabelSelector(labelSelector ?? {})));
  checked('', () => onlyKeys(selector, ['regex', 'labelSelector']));
  return ({ metadata }) => matchesLabels(metadata.labels) && (pattern?.test(metadata.name) ?? true);
}

function checked<T>(field: string, compile: () => T): T {
  try {
    return compile();
  } catch (error) {
    throw new Failure('ReconcileError', `invalid namespaceSelector${field && `.${field}`}: ${messageOf(error)}`);
  }
}

/** A mistyped key would otherwise leave an empty selector, which matches every namespace. */
function onlyKeys(value: unknown, known: string[]): void {
  if (!isRecord(value)) throw new Error(`expected a mapping with ${known.join(', ')}`);
  const unknown = Object.keys(value).find((key) => !known.includes(key));
  if (unknown !== undefined) throw new Error(`unknown field "${unknown}"; expected ${known.join(' or ')}`);
}

function asLabelSelector(selector: {
  matchLabels?: Record<string, string>;
  matchExpressions?: unknown;
}): LabelSelector {
  onlyKeys(selector, ['matchLabels', 'matchExpressions']);
  const { matchLabels } = selector;
  const expressions = selector.matchExpressions ?? [];
  // kubensync's guide writes the empty list as `{}`.
  if (isRecord(expressions) && Object.keys(expressions).length === 0) return { matchLabels };
  if (!Array.isArray(expressions)) throw new Error('matchExpressions must be a list');
  for (const expression of expressions) onlyKeys(expression, ['key', 'operator', 'values']);
  return { matchLabels, matchExpressions: expressions as LabelSelector['matchExpressions'] };
}
