// The values that go-yaml 3 builds, for Sprout: `yes` is a string, a date is a time, and a repeated key is an error.
import { sprintf } from '../fmt/print.ts';
import type { Budget } from '../runtime/budget.ts';
import { MAX_INT64 } from '../strconv/numbers.ts';
import { quote } from '../strconv/quote.ts';
import { SECOND } from '../time/duration.ts';
import { timeValue } from '../time/types.ts';
import { fixedZone, UTC } from '../time/zone.ts';
import { AnyMap, slotOf } from '../values/any-map.ts';
import { toBytes, toText } from '../values/bytes.ts';
import { GoMap } from '../values/map.ts';
import { UINT64 } from '../values/types.ts';
import { Float, intOf, Scalar, Slice, typeName, type Value } from '../values/value.ts';
import {
  coreTagOf,
  decodeBinary,
  isMergeKey,
  mergeSources,
  requireMergeable,
  resolveScalar,
  Walker,
} from './construct.ts';
import { DecodeBudget } from './decode-budget.ts';
import { YamlError } from './error.ts';
import { type CollectionNode, CORE_TAG_PREFIX, parseTree, type ScalarNode, type YamlNode } from './parse.ts';
import { parseTimestamp, resolvePlain } from './resolve.ts';

type OtherKeys = Map<string, Value> | undefined;

const COMPLAINT_BYTES = 512;
const TAGS: Record<string, string> = { string: 'str', bool: 'bool', float64: 'float', 'time.Time': 'timestamp' };

function resolveWithoutOldBooleans(text: string) {
  const value = resolvePlain(text);
  return typeof value === 'boolean' && text.length < 'true'.length ? text : value;
}

function scalarValue(tagged: ScalarNode): Value {
  const node = tagged.tag === '!' ? { ...tagged, tag: '' } : tagged;
  const tag = coreTagOf(node);
  if (tag === 'binary') return decodeBinary(node);
  const time = (tag === 'timestamp' || (!node.tag && node.style === 'plain')) && parseTimestamp(node.text);
  if (time) {
    const zone =
      time.offsetSeconds === undefined ? UTC : fixedZone(time.offsetSeconds ? '' : 'UTC', time.offsetSeconds);
    return timeValue({ nanos: BigInt(time.unixSeconds) * SECOND + BigInt(time.nanoseconds), zone });
  }
  const value = resolveScalar(node, resolveWithoutOldBooleans);
  if (typeof value === 'bigint') return value > MAX_INT64 ? new Scalar(UINT64, value) : intOf(value);
  return typeof value === 'string' ? toBytes(value) : typeof value === 'number' ? new Float(value) : value;
}

function isStringKey(node: YamlNode): boolean {
  const target = node.kind === 'alias' ? node.target : node;
  if (target.kind !== 'scalar') return false;
  if (target.tag && target.tag !== '!') return isMergeKey(target) || coreTagOf(target) === 'str';
  return typeof scalarValue(target) === 'string';
}

function unmarshalError(line: number, problems: string[]): YamlError {
  return new YamlError('cannot unmarshal', line, ['yaml: unmarshal errors:', ...problems].join('\n  '));
}

/** A complaint for every pair of equal keys. */
function repeatedKeys({ children }: CollectionNode, budget: Budget): string[] {
  const groups = new Map<string, number[]>();
  const keys = children
    .filter((_, index) => index % 2 === 0)
    .map((key) => {
      const text = key.kind === 'scalar' ? key.text : key.kind === 'alias' ? key.name : '';
      const lines = groups.get(key.kind + text) ?? [];
      groups.set(key.kind + text, lines);
      return { text, line: key.line, lines, rank: lines.push(key.line) };
    });
  if (groups.size === keys.length) return [];
  return keys.flatMap(({ text, line, lines, rank }) =>
    lines.slice(rank).map((later) => {
      budget.allocate(COMPLAINT_BYTES + text.length * 4);
      return `line ${later}: mapping key ${toText(quote(toBytes(text)))} already defined at line ${line}`;
    }),
  );
}

/** The document must be a mapping, or empty. Throws a YamlError. */
export function decodeAsV3(text: string, budget: Budget): GoMap {
  const decodeBudget = new DecodeBudget(budget);
  const walker = new Walker(decodeBudget);
  const root = parseTree(text, decodeBudget, 3);
  /** go-yaml skips a mapping that repeats a key, reads on, and reports them all. */
  const complaints: string[][] = [];

  function build(node: YamlNode): Value {
    return walker.visit(node, (target) => {
      if (target.kind === 'scalar') return scalarValue(target);
      if (target.kind === 'sequence') return new Slice(target.children.map(build));
      if (target === root || target.children.every((child, index) => index % 2 === 1 || isStringKey(child)))
        return new GoMap(fill(new Map(), target, undefined, false));
      const otherKeys = new Map<string, Value>();
      return new AnyMap(fill(new Map(), target, otherKeys, false), otherKeys);
    });
  }

  /** Without `otherKeys` the map's keys are strings, so a key of another type stands as it is written. */
  function keyOf(node: YamlNode, otherKeys: OtherKeys): string | undefined {
    const target = node.kind === 'alias' ? node.target : node;
    if (target.kind !== 'scalar' && !otherKeys) {
      const repeats = target.kind === 'mapping' ? repeatedKeys(target, budget) : [];
      const tag = target.kind === 'mapping' ? '!!map' : '!!seq';
      complaints.push(repeats.length > 0 ? repeats : [`line ${target.line}: cannot unmarshal ${tag} into string`]);
      return undefined;
    }
    const key = build(node);
    if (target.kind !== 'scalar') {
      const message = toText(sprintf('yaml: invalid map key: %#v', [key], budget));
      throw new YamlError('invalid map key', node.line, message);
    }
    if (typeof key === 'string') return key;
    if (!otherKeys) return key === null ? undefined : toBytes(target.text);
    otherKeys.set(slotOf(key), key);
    return slotOf(key);
  }

  /** Keys that are written out win over merged ones, wherever the merge key stands. */
  function fill(entries: Map<string, Value>, mapping: CollectionNode, otherKeys: OtherKeys, isMerged: boolean) {
    const repeats = repeatedKeys(mapping, budget);
    if (repeats.length > 0) {
      complaints.push(repeats);
      return entries;
    }
    let sources: YamlNode[] = [];
    for (let index = 0; index < mapping.children.length; index += 2) {
      const [keyNode, value] = [mapping.children[index]!, mapping.children[index + 1]!];
      if (isMergeKey(keyNode)) sources = mergeSources(value);
      const key = isMergeKey(keyNode) ? undefined : keyOf(keyNode, otherKeys);
      if (key !== undefined && !(isMerged && entries.has(key))) entries.set(key, build(value));
    }
    for (const source of sources) {
      requireMergeable(source);
      walker.visit(source, (target) => target.kind === 'mapping' && fill(entries, target, otherKeys, true));
    }
    return entries;
  }

  const value = root.kind === 'sequence' ? undefined : build(root);
  if (complaints.length > 0) throw unmarshalError(root.line, complaints.flat());
  if (value instanceof GoMap) return value;
  if (value === null) return new GoMap();
  let found = '!!seq';
  if (root.kind === 'scalar') {
    const bytes = toBytes(root.text);
    const written = root.tag === '!' ? '' : root.tag.replace(CORE_TAG_PREFIX, '!!');
    const tag = written || `!!${TAGS[typeName(value)] ?? 'int'}`;
    found = `${tag} \`${bytes.length > 10 ? `${toText(bytes.slice(0, 7))}...` : root.text}\``;
  }
  throw unmarshalError(root.line, [`line ${root.line}: cannot unmarshal ${found} into map[string]interface {}`]);
}
