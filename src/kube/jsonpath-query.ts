import { toBytes } from '../gotemplate/values/bytes.ts';
import { Float } from '../gotemplate/values/value.ts';
import { JsonPathError, type Literal, type Step } from './jsonpath-syntax.ts';
import { isRecord } from './objects.ts';

/** Unions and `..` multiply matches, and a query runs on the main thread. */
const MAX_VISITS = 1_000_000;

class LimitError extends JsonPathError {}

function isMapping(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && !(value instanceof Float);
}

function isWhole(value: number): boolean {
  return Number.isInteger(value) && Math.abs(value) < 2 ** 63;
}

/** A float literal is wrapped, which keeps `1.0` a float. */
function comparable(value: unknown): Literal {
  if (value instanceof Float) return value.value;
  if (typeof value === 'number') return isWhole(value) ? BigInt(value) : value;
  if (typeof value === 'string') return toBytes(value);
  if (typeof value === 'bigint' || typeof value === 'boolean') return value;
  throw new JsonPathError('invalid type for comparison');
}

function compare(operator: string, leftValue: unknown, rightValue: unknown): boolean {
  if (!/^([<>]=?|[=!]=)$/.test(operator)) throw new JsonPathError(`unrecognized filter operator ${operator}`);
  const [left, right] = [comparable(leftValue), comparable(rightValue)];
  if (typeof left !== typeof right) throw new JsonPathError('incompatible types for comparison');
  if (operator === '==' || operator === '!=') return (left === right) === (operator === '==');
  if (typeof left === 'boolean') throw new JsonPathError('invalid type for comparison');
  return left === right ? operator.endsWith('=') : left < right === operator.startsWith('<');
}

function goTypeOf(value: unknown): string {
  if (isMapping(value)) return 'map[string]interface {}';
  if (typeof value === 'string') return 'string';
  if (typeof value === 'boolean') return 'bool';
  // Data holds a bigint only past 2^53, so a smaller one is a literal.
  if (typeof value === 'bigint' && Number.isSafeInteger(Number(value))) return 'int';
  return typeof comparable(value) === 'bigint' ? 'int64' : 'float64';
}

/** In the order of their keys, where Go's order is random. */
function childrenOf(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  if (!isMapping(value)) return [];
  return Object.keys(value)
    .sort()
    .map((key) => value[key]);
}

function sliceOf(items: unknown[], step: Extract<Step, { kind: 'slice' }>): unknown[] | undefined {
  const { length } = items;
  const { stride = 1 } = step;
  let { from = 0, to = length } = step;
  if (from < 0) from += length;
  if (to < 0 || (to === 0 && step.isIndex)) to += length;
  if (from === to) return undefined;
  const outside = from < 0 || from >= length ? from : to < 0 || to > length ? to - 1 : undefined;
  if (outside !== undefined) throw new JsonPathError(`array index out of bounds: index ${outside}, length ${length}`);
  if (from > to) throw new JsonPathError(`starting index ${from} is greater than ending index ${to}`);
  if (stride <= 0) throw new JsonPathError('step must be > 0');
  return items.slice(from, to).filter((_, index) => index % stride === 0);
}

/** One evaluation of a template's queries. */
export class Query {
  readonly #allowMissing: boolean;
  #visits = 0;

  constructor(allowMissing: boolean) {
    this.#allowMissing = allowMissing;
  }

  select(steps: Step[], from: unknown[]): unknown[] {
    let values = from;
    this.#charge(1);
    for (const step of steps) {
      this.#charge(values.length);
      values = this.#apply(step, values);
    }
    return values;
  }

  #charge(visits: number): void {
    this.#visits += visits;
    if (this.#visits > MAX_VISITS) throw new LimitError(`the query visits more than ${MAX_VISITS} values`);
  }

  #collect(results: unknown[], values: unknown[]): void {
    this.#charge(values.length);
    for (const value of values) results.push(value);
  }

  #apply(step: Step, values: unknown[]): unknown[] {
    const results: unknown[] = [];
    switch (step.kind) {
      case 'literal':
        if (typeof step.value === 'string') return [step.value];
        return values.map(() => (typeof step.value === 'number' ? new Float(step.value) : step.value));
      case 'word':
        throw new JsonPathError(`unrecognized identifier ${step.name}`);
      case 'field':
        return this.#field(step.name, values);
      case 'wildcard':
        for (const value of values) {
          this.#collect(results, typeof value === 'string' ? [...Buffer.from(value)] : childrenOf(value));
        }
        return results;
      case 'descend':
        for (const value of values) this.#descend(value, results);
        return results;
      case 'union':
        for (const branch of step.branches) this.#collect(results, this.select(branch, values));
        return results;
      case 'slice':
        for (const value of values) {
          if (value === null) continue;
          if (!Array.isArray(value)) throw new JsonPathError(`${goTypeOf(value)} is not array or slice`);
          // kubectl stops at the first empty slice and loses the lists after it; here it only adds nothing.
          this.#collect(results, sliceOf(value, step) ?? []);
        }
        return results;
      case 'filter':
        for (const value of values) {
          if (!Array.isArray(value)) throw new JsonPathError('a value is not array or slice and cannot be filtered');
          for (const item of value) if (this.#passes(step, item)) results.push(item);
        }
        return results;
    }
  }

  #field(name: string, values: unknown[]): unknown[] {
    const results: unknown[] = [];
    for (const value of values) {
      if (isMapping(value) && Object.hasOwn(value, name) && value[name] !== undefined) results.push(value[name]);
    }
    if (results.length > 0 || values.length === 0 || this.#allowMissing) return results;
    throw new JsonPathError(`${name} is not found`);
  }

  #descend(value: unknown, results: unknown[]): void {
    const children = childrenOf(value);
    if (children.length > 0 || (typeof value === 'string' && value !== '')) results.push(value);
    this.#charge(children.length);
    for (const child of children) this.#descend(child, results);
  }

  #passes({ left, comparison }: Extract<Step, { kind: 'filter' }>, item: unknown): boolean {
    if (!comparison) return this.#exists(left, item);
    const operands: unknown[] = [];
    for (const side of [left, comparison.right]) {
      const matches = this.select(side, [item]);
      if (matches.length === 0) return false;
      if (matches.length > 1) throw new JsonPathError('can only compare one element at a time');
      operands.push(matches[0]);
    }
    return compare(comparison.operator, operands[0], operands[1]);
  }

  /** kubectl ignores errors here, and takes most of them for a match. */
  #exists(steps: Step[], item: unknown): boolean {
    let values = [item];
    for (const step of steps) {
      if (step.kind === 'field' && !values.some((value) => isMapping(value) && Object.hasOwn(value, step.name))) {
        values = [];
        if (!this.#allowMissing) return false;
      }
      try {
        values = this.select([step], values);
      } catch (error) {
        if (error instanceof LimitError || !(error instanceof JsonPathError)) throw error;
        break;
      }
    }
    return values.length > 0;
  }
}
