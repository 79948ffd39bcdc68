// Hands a pattern to re2js. Neither its parser nor its compiler can be stopped, so each is charged beforehand.
import type * as Re2 from 're2js';
import { FunctionError } from '../errors.ts';
import { lazyModule } from '../lazy.ts';
import type { Budget } from '../runtime/budget.ts';
import { runeWidth, toBytes, toText } from '../values/bytes.ts';
import { respellClasses } from './class-names.ts';
import { distinguishGroups } from './group-names.ts';

const re2 = lazyModule<typeof Re2>('re2js');

const MAX_SIZE = 20_000;
const LARGEST_COUNT = 1000;
const UNICODE_CLASS_WEIGHT = 50;
/** Ignoring case in a range visits each of its characters. */
const FOLDED_RANGE_WEIGHT = 1000;
const STEPS_TO_START = 1000;
const STEPS_PER_UNIT = 40;

interface Tree {
  readonly subs: readonly Tree[];
  readonly runes: ArrayLike<number> | null;
  readonly op: number;
}

const LITERAL = 2;

const syntaxError = (problem: string, where: string) =>
  new FunctionError(`error parsing regexp: ${problem}: \`${where}\``);

/** An upper bound on the parser's work. It ignores escapes, so that no misreading can make it too low. */
function parsingCost(pattern: string): number {
  if (pattern.length > MAX_SIZE) return pattern.length;
  const counts = (pattern.match(/(?<=[{,])\d+(?=,?\})/g) ?? []).map(Number).filter((count) => count <= LARGEST_COUNT);
  const unicodeClasses = pattern.match(/\\p/gi)?.length ?? 0;
  const foldedRanges = /\(\?\w*i/.test(pattern) ? (pattern.match(/-(?:\\x\{|[\xe0-\xff])/g)?.length ?? 0) : 0;
  return counts.reduce(
    (sum, count) => sum + count,
    pattern.length + unicodeClasses * UNICODE_CLASS_WEIGHT + foldedRanges * FOLDED_RANGE_WEIGHT,
  );
}

/** About how many instructions a tree compiles to. Its repeats share nodes, so counting stops at the limit. */
function compilingCost(root: Tree): number {
  const waiting = [root];
  let size = 0;
  for (let node; size <= MAX_SIZE && (node = waiting.pop());) {
    size += node.op === LITERAL ? (node.runes?.length ?? 1) : 1;
    waiting.push(...node.subs);
  }
  return size;
}

/** Only a set of patterns gives access to a tree without compiling it. */
function treeOf(text: string): Tree {
  const set = new (re2().RE2Set)();
  set.add(text);
  return set.regexps[0] as Tree;
}

function inGoWords(message: string, pattern: string): string {
  if (!message.endsWith('`')) return `${message}: \`${message.includes('backslash') ? '' : pattern}\``;
  // At the very end of a pattern, Go does not see the start of a named group.
  return message
    .replace('invalid named capture: `(?<`', 'invalid or unsupported Perl syntax: `(?<`')
    .replace('invalid named capture: `(?P<`', 'invalid or unsupported Perl syntax: `(?P`');
}

export function parsePattern(pattern: string, budget: Budget): { parsed: Re2.RE2JS; groupNames: string[] } {
  const charge = (cost: number) => {
    budget.step(STEPS_TO_START + Math.min(cost, MAX_SIZE) * STEPS_PER_UNIT);
    if (cost > MAX_SIZE) throw syntaxError('expression too large', pattern);
  };
  charge(parsingCost(pattern));
  for (let index = 0; index < pattern.length; index += runeWidth(pattern, index)) {
    const invalid = pattern.charCodeAt(index) > 127 && runeWidth(pattern, index) === 1;
    if (invalid) throw syntaxError('invalid UTF-8', pattern.slice(index));
  }
  const { text: respelled, restore } = respellClasses(toText(pattern));
  const { text, names } = distinguishGroups(respelled);
  try {
    if (text.includes('{')) charge(compilingCost(treeOf(text)));
    const parsed = re2().RE2JS.compile(text);
    const groupNames = new Array<string>(parsed.groupCount() + 1).fill('');
    for (const [name, group] of Object.entries(parsed.namedGroups())) groupNames[group] = names?.[Number(name)] ?? name;
    return { parsed, groupNames };
  } catch (error) {
    if (!(error instanceof re2().RE2JSException)) throw error;
    const message = restore(error.message.replace(`\`${text}\``, () => `\`${respelled}\``));
    throw new FunctionError(toBytes(inGoWords(message, toText(pattern))));
  }
}
