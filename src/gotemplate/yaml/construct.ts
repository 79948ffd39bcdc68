// From a tree to the values that go-yaml v2 builds: tags resolved, aliases expanded, merge keys applied.
import { MAX_INT64 } from '../strconv/numbers.ts';
import { fromBuffer, toText } from '../values/bytes.ts';
import { depthError, MAX_DEPTH, YamlError } from './error.ts';
import { type DecodeBudget, excessiveAliasing } from './decode-budget.ts';
import { goSyntax } from './go-syntax.ts';
import { type AliasNode, CORE_TAG_PREFIX, parseTree, type ScalarNode, type YamlNode } from './parse.ts';
import { parseTimestamp, resolvePlain, type Scalar } from './resolve.ts';

export type YamlValue = Scalar | YamlValue[] | YamlMap;
export type YamlMap = Map<Scalar, YamlValue>;

const BASE64 = /^[A-Za-z\d+/]*={0,2}$/;
const CHECKED_TAGS = ['bool', 'int', 'float', 'null', 'timestamp'];
const TAG_OF_TYPE: Record<string, string> = { string: 'str', boolean: 'bool', bigint: 'int', number: 'float' };

/** Walks a tree through its aliases, and stops cycles and alias bombs. */
export class Walker {
  readonly #budget: DecodeBudget;
  readonly #openAliases = new Set<AliasNode>();
  #visited = 0;
  #aliased = 0;
  #depth = 0;

  constructor(budget: DecodeBudget) {
    this.#budget = budget;
  }

  visit<Result>(node: YamlNode, build: (node: Exclude<YamlNode, AliasNode>) => Result): Result {
    this.#visited++;
    this.#budget.value();
    if (this.#openAliases.size > 0) {
      this.#budget.repeat(node);
      if (++this.#aliased > 0.99 * this.#visited && this.#visited > 1000) throw excessiveAliasing(node);
    }
    if (node.kind === 'scalar') return build(node);
    if (++this.#depth > MAX_DEPTH) throw depthError(node.line);
    const result = node.kind === 'alias' ? this.#follow(node, build) : build(node);
    this.#depth--;
    return result;
  }

  #follow<Result>(alias: AliasNode, build: (node: Exclude<YamlNode, AliasNode>) => Result): Result {
    if (this.#openAliases.has(alias)) {
      throw new YamlError(
        'an anchor contains itself',
        alias.line,
        `yaml: anchor '${alias.name}' value contains itself`,
      );
    }
    this.#openAliases.add(alias);
    const result = this.visit(alias.target, build);
    this.#openAliases.delete(alias);
    return result;
  }
}

export function coreTagOf({ tag }: ScalarNode): string | undefined {
  return tag.startsWith(CORE_TAG_PREFIX) ? tag.slice(CORE_TAG_PREFIX.length) : undefined;
}

export function isMergeKey(node: YamlNode): boolean {
  if (node.kind !== 'scalar' || node.text !== '<<') return false;
  return node.tag ? node.tag === '!' || coreTagOf(node) === 'merge' : node.style === 'plain';
}

/** The mappings that a merge key's value names. */
export function mergeSources(value: YamlNode): YamlNode[] {
  return value.kind === 'sequence' ? value.children : [value];
}

export function requireMergeable(source: YamlNode): void {
  if ((source.kind === 'alias' ? source.target : source).kind === 'mapping') return;
  throw new YamlError('map merge requires map or sequence of maps as the value', source.line);
}

export function decodeBinary({ text, line }: ScalarNode): string {
  const base64 = text.replace(/[\r\n]/g, '');
  if (base64.length % 4 === 0 && BASE64.test(base64)) return fromBuffer(Buffer.from(base64, 'base64'));
  throw new YamlError('!!binary value contains invalid base64 data', line);
}

export function resolveScalar(node: ScalarNode, resolve = resolvePlain): Scalar {
  const { text, line } = node;
  if (!node.tag) return node.style === 'plain' ? resolve(text) : text;
  const tag = coreTagOf(node) ?? '';
  if (tag === 'binary') return toText(decodeBinary(node));
  if (!CHECKED_TAGS.includes(tag) || (tag === 'timestamp' && parseTimestamp(text))) return text;
  const value = resolve(text);
  const found = TAG_OF_TYPE[typeof value] ?? 'null';
  if (found === tag) return value;
  if (tag === 'float' && typeof value === 'bigint' && value <= MAX_INT64) return Number(value);
  throw new YamlError(`a value is not a !!${tag}`, line, `yaml: cannot decode !!${found} \`${text}\` as a !!${tag}`);
}

/** `suspectLine` is that of the first key or float that JSON cannot hold. */
export function construct(text: string, budget: DecodeBudget): { value: YamlValue; suspectLine: number } {
  const walker = new Walker(budget);
  let suspectLine = 0;

  function build(node: YamlNode): YamlValue {
    return walker.visit(node, (target) => {
      if (target.kind === 'sequence') return target.children.map(build);
      if (target.kind !== 'scalar') return fill(new Map(), target.children);
      const value = resolveScalar(target);
      if (typeof value === 'number' && !Number.isFinite(value)) suspectLine ||= node.line;
      return value;
    });
  }

  function merge(map: YamlMap, value: YamlNode): void {
    for (const source of mergeSources(value).toReversed()) {
      requireMergeable(source);
      walker.visit(source, (target) => target.kind === 'mapping' && fill(map, target.children));
    }
  }

  function fill(map: YamlMap, children: YamlNode[]): YamlMap {
    for (let index = 0; index < children.length; index += 2) {
      const keyNode = children[index]!;
      if (isMergeKey(keyNode)) {
        merge(map, children[index + 1]!);
        continue;
      }
      const key = build(keyNode);
      if (typeof key === 'object' && key !== null) {
        const problem = 'a key is a mapping or a list; look for unrendered {{ }} or missing quotes';
        throw new YamlError(problem, keyNode.line, `yaml: invalid map key: ${goSyntax(key)}`);
      }
      if (key === null || (typeof key === 'bigint' && key > MAX_INT64)) suspectLine ||= keyNode.line;
      // A Map would turn -0 into 0.
      map.set(Object.is(key, -0) ? '-0' : key, build(children[index + 1]!));
    }
    return map;
  }

  return { value: build(parseTree(text, budget)), suspectLine };
}
