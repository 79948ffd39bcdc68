// Tenants' text stays text: the output must parse to the same tree as its skeleton, with every scalar covering the
// same stretch of the template. So no value can add, hide, cut short or retype anything around it.
import type { Budget } from '../../gotemplate/runtime/budget.ts';
import { isMergeKey, mergeSources } from '../../gotemplate/yaml/construct.ts';
import { DecodeBudget } from '../../gotemplate/yaml/decode-budget.ts';
import { YamlError } from '../../gotemplate/yaml/error.ts';
import { jsonKey } from '../../gotemplate/yaml/json-values.ts';
import { parseTree, type ScalarNode, type YamlNode } from '../../gotemplate/yaml/parse.ts';
import { resolvePlain } from '../../gotemplate/yaml/resolve.ts';
import { type DocumentText, hasContent, ManifestError, splitDocuments } from '../../kube/manifest-stream.ts';
import { firstIndex, Skeleton, type Span, trimEnd } from './skeleton.ts';

/** The documents with content. A stream that cannot be cut any further ends in `broken`. */
function documentsOf(stream: string, budget: Budget): (DocumentText | 'broken')[] {
  const documents: (DocumentText | 'broken')[] = [];
  try {
    for (const document of splitDocuments(stream)) {
      budget.step(10 + (document.text.length >> 4));
      if (hasContent(document.text)) documents.push(document);
    }
  } catch (error) {
    if (!(error instanceof ManifestError)) throw error;
    documents.push('broken');
  }
  return documents;
}

function treeOf({ text, format }: DocumentText, budget: Budget): YamlNode | undefined {
  // JSON has escapes and characters that YAML lacks. None of them bears on structure.
  const yaml = format === 'json' ? text.replace(/\\./g, '__').replace(/[^\0-~]/g, '_') : text;
  try {
    return parseTree(yaml, new DecodeBudget(budget));
  } catch (error) {
    if (error instanceof YamlError) return undefined;
    throw error;
  }
}

function endOfContent(node: YamlNode): number {
  if (node.kind === 'scalar') return node.end;
  return node.kind === 'alias' || node.children.length === 0 ? node.start : endOfContent(node.children.at(-1)!);
}

function keyName(node: YamlNode): string | undefined {
  if (node.kind !== 'scalar') return undefined;
  return node.style === 'plain' && !node.tag ? jsonKey(resolvePlain(node.text)) : node.text;
}

/** Compares one document of the output with the skeleton's. */
class Comparison {
  readonly #skeleton: Skeleton;
  readonly #actual: DocumentText;
  readonly #expected: DocumentText;

  constructor(skeleton: Skeleton, actual: DocumentText, expected: DocumentText) {
    this.#skeleton = skeleton;
    this.#actual = actual;
    this.#expected = expected;
  }

  same(actual: YamlNode, expected: YamlNode): boolean {
    if (actual.kind === 'scalar') return expected.kind === 'scalar' && this.#sameScalar(actual, expected);
    if (actual.kind === 'alias') return expected.kind === 'alias' && this.#sameStart(actual.target, expected.target);
    if (expected.kind !== actual.kind || actual.children.length !== expected.children.length) return false;
    if (!actual.children.every((child, index) => this.same(child, expected.children[index]!))) return false;
    return actual.kind === 'sequence' || !this.#overridesKey(actual.children, expected.children);
  }

  #sameStart(actual: YamlNode, expected: YamlNode): boolean {
    return this.#actual.start + actual.start === this.#skeleton.startOf(this.#expected.start + expected.start);
  }

  #sameScalar(actual: ScalarNode, expected: ScalarNode): boolean {
    if (actual.tag !== expected.tag) return false;
    if (actual.start === actual.end || expected.start === expected.end) {
      return actual.start === actual.end && expected.start === expected.end;
    }
    const expectedEnd = this.#skeleton.endOf(this.#expected.start + trimEnd(this.#expected.text, expected));
    return this.#sameStart(actual, expected) && this.#actual.start + trimEnd(this.#actual.text, actual) === expectedEnd;
  }

  #isComputed(key: YamlNode): boolean {
    const { start } = this.#expected;
    return key.kind === 'scalar' && this.#skeleton.holdsPlaceholder({ start: start + key.start, end: start + key.end });
  }

  /** The last of two equal keys wins, so a computed key could replace one that the template wrote before it. */
  #overridesKey(actual: YamlNode[], expected: YamlNode[]): boolean {
    const written = new Map<string | undefined, YamlNode>();
    for (let index = 0; index < actual.length; index += 2) {
      const [key, value] = [actual[index]!, actual[index + 1]!];
      if (!this.#isComputed(expected[index]!)) {
        for (const [name, fixed] of entriesFrom(key, value)) written.set(name, fixed);
        continue;
      }
      const earlier = written.get(keyName(key));
      const repeats = earlier?.kind === 'scalar' && value.kind === 'scalar' && earlier.text === value.text;
      if (isMergeKey(key) || (earlier && !repeats)) return true;
    }
    return false;
  }
}

/** The entry itself, or for a merge key those that it brings in directly. */
function* entriesFrom(key: YamlNode, value: YamlNode): Generator<[string | undefined, YamlNode], void, void> {
  if (!isMergeKey(key)) return yield [keyName(key), value];
  for (const source of mergeSources(value)) {
    const mapping = source.kind === 'alias' ? source.target : source;
    for (let index = 0; mapping.kind === 'mapping' && index < mapping.children.length; index += 2) {
      yield [keyName(mapping.children[index]!), mapping.children[index + 1]!];
    }
  }
}

/** The stretch of the output around the first document that differs. One that is bad YAML either way does not. */
function firstDifference(documents: (DocumentText | 'broken')[], skeleton: Skeleton, budget: Budget): Span | undefined {
  const expectedDocuments = documentsOf(skeleton.text, budget);
  const agree = (actual?: DocumentText | 'broken', expected?: DocumentText | 'broken') => {
    if (typeof actual !== 'object' || typeof expected !== 'object') return actual === expected;
    const end = expected.start + expected.text.length;
    if (actual.text === expected.text && !skeleton.holdsPlaceholder({ start: expected.start, end })) return true;
    const [actualTree, expectedTree] = [treeOf(actual, budget), treeOf(expected, budget)];
    if (!actualTree || !expectedTree) return actualTree === expectedTree;
    // Kubernetes ignores what follows the root node, and white space alone can end an indented root.
    if (skeleton.holdsIndentedPlaceholder({ start: expected.start + endOfContent(expectedTree), end })) return false;
    return new Comparison(skeleton, actual, expected).same(actualTree, expectedTree);
  };
  const startOf = (document?: DocumentText | 'broken') => (typeof document === 'object' ? document.start : undefined);
  for (let index = 0; index < Math.max(documents.length, expectedDocuments.length); index++) {
    if (agree(documents[index], expectedDocuments[index])) continue;
    return { start: startOf(documents[index - 1]) ?? 0, end: startOf(documents[index + 1]) ?? Infinity };
  }
  return undefined;
}

/** The action whose text is more than a scalar or part of one, if there is any. */
export function findEscape<Action extends Span>(
  output: string,
  suspects: Action[],
  budget: Budget,
): Action | undefined {
  if (suspects.length === 0) return undefined;
  const differenceWith = (documents: (DocumentText | 'broken')[], replaces?: (index: number) => boolean) => {
    budget.step(10 * suspects.length + (output.length >> 4));
    return firstDifference(documents, new Skeleton(output, suspects, replaces), budget);
  };
  const documents = documentsOf(output, budget);
  const around = differenceWith(documents);
  if (!around) return undefined;

  const first = Math.min(
    firstIndex(suspects.length, (index) => suspects[index]!.end >= around.start),
    suspects.length - 1,
  );
  const count = Math.max(firstIndex(suspects.length, (index) => suspects[index]!.start > around.end) - first, 1);
  const culprit = firstIndex(count - 1, (last) =>
    Boolean(differenceWith(documents, (index) => index >= first && index <= first + last)),
  );
  return suspects[first + culprit];
}
