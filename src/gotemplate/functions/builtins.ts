// The functions of text/template itself, apart from the comparisons.
import { FunctionError } from '../errors.ts';
import { printable, sprint, sprintf, sprintSpaced } from '../fmt/print.ts';
import { hex } from '../strconv/quote.ts';
import { AnyMap, slotOf } from '../values/any-map.ts';
import { ByteBuilder, runeAt, runeWidth } from '../values/bytes.ts';
import { isTrue } from '../values/compare.ts';
import { GoMap } from '../values/map.ts';
import { ANY, STRING, UINT8, type GoType } from '../values/types.ts';
import { isPrint } from '../values/unicode.ts';
import { integerOf, Pointer, Scalar, Slice, stringOf, typeName, type MaybeValue, type Value } from '../values/value.ts';
import { zeroOf } from '../values/zero.ts';
import { define, RAW, variadic, type FunctionTable, type GoFunction } from './define.ts';

function dereferenced(value: Value, verb: string): NonNullable<Value> {
  const target = value instanceof Pointer ? value.target : value;
  if (target === null) throw new FunctionError(`${verb} of nil pointer`);
  return target;
}

/** Go's own check lets the length through, and leaves that one case to the reflect package. */
function positionIn(length: number, key: MaybeValue, container: 'slice' | 'string'): number {
  if (typeof key === 'number' && key >= 0 && key < length) return key;
  const integer = integerOf(key);
  if (integer === undefined) {
    throw new FunctionError(`cannot index slice/array with ${key == null ? 'nil' : `type ${typeName(key)}`}`);
  }
  if (integer < 0n || integer > length) throw new FunctionError(`index out of range: ${BigInt.asIntN(64, integer)}`);
  if (Number(integer) === length) throw new FunctionError(`reflect: ${container} index out of range`);
  return Number(integer);
}

function indexOnce(container: NonNullable<Value>, key: MaybeValue): Value {
  if (container instanceof GoMap) {
    if (typeof key === 'string') return container.get(key) ?? zeroOf(container.type.elem as GoType);
    if (container instanceof AnyMap) {
      if (key instanceof GoMap || key instanceof Slice)
        throw new FunctionError(`runtime error: hash of unhashable type ${key.type.name}`);
      return container.get(slotOf(key ?? null)) ?? null;
    }
    throw new FunctionError(
      key == null ? 'value is nil; should be of type string' : `value has type ${typeName(key)}; should be string`,
    );
  }
  if (container instanceof Slice) return container.at(positionIn(container.length, key, 'slice'));
  const bytes = stringOf(container);
  if (bytes === undefined) throw new FunctionError(`can't index item of type ${typeName(container)}`);
  return new Scalar(UINT8, BigInt(bytes.charCodeAt(positionIn(bytes.length, key, 'string'))));
}

/** `escapeRune` returns undefined for a rune that stays. */
function escaper(escapeRune: (rune: number, source: string) => string | undefined): GoFunction {
  return define([variadic(ANY)], function (args) {
    const bytes = sprint(args.map(printable), this);
    this.step(bytes.length * 3);
    const result = new ByteBuilder();
    for (let index = 0; index < bytes.length;) {
      const source = bytes.slice(index, index + runeWidth(bytes, index));
      result.add(escapeRune(runeAt(bytes, index), source) ?? source);
      index += source.length;
      this.reserve(result.length);
    }
    return result.toString();
  });
}

const HTML_ESCAPES = new Map([
  ['\0', '\xef\xbf\xbd'],
  ['"', '&#34;'],
  ["'", '&#39;'],
  ['&', '&amp;'],
  ['<', '&lt;'],
  ['>', '&gt;'],
]);

function escapeForJs(rune: number, source: string): string | undefined {
  if ('\\\'"'.includes(source)) return `\\${source}`;
  const isSpecial = rune < 0x80 ? rune < 0x20 || '<>&='.includes(source) : !isPrint(rune);
  return isSpecial ? `\\u${hex(rune, 4).toUpperCase()}` : undefined;
}

function escapeForQuery(_rune: number, source: string): string | undefined {
  if (/[\w.~-]/.test(source)) return undefined;
  return source === ' ' ? '+' : Array.from(source, (byte) => `%${hex(byte.charCodeAt(0), 2).toUpperCase()}`).join('');
}

/** The compiler evaluates `and` and `or` itself; this gives it their signature. */
const shortCircuit = define([RAW, variadic(RAW)], () => null);

export const builtinFunctions: FunctionTable = {
  and: shortCircuit,
  or: shortCircuit,
  not: define([RAW], (value) => !isTrue(value)),
  // The compiler passes the first operand's source text in place of the other arguments.
  call: define([RAW, variadic(RAW)], (value, [written]) => {
    if (value == null) throw new FunctionError('call of nil');
    const name = stringOf(written) ?? stringOf(value) ?? `<${typeName(value)} Value>`;
    throw new FunctionError(`non-function ${name} of type ${typeName(value)}`);
  }),
  index: define(
    [RAW, variadic(RAW)],
    (container, keys) => {
      if (container == null) throw new FunctionError('index of untyped nil');
      let item: Value = container;
      for (const key of keys) item = indexOnce(dereferenced(item, 'index'), key);
      return item;
    },
    { borrows: true },
  ),
  len: define([RAW], (value) => {
    if (value === undefined) throw new FunctionError('reflect: call of reflect.Value.Type on zero Value');
    const target = dereferenced(value, 'len');
    const length =
      target instanceof GoMap ? target.size : (target instanceof Slice ? target : stringOf(target))?.length;
    if (length === undefined) throw new FunctionError(`len of type ${typeName(target)}`);
    return length;
  }),
  print: define([variadic(ANY)], function (args) {
    return sprint(args, this);
  }),
  println: define([variadic(ANY)], function (args) {
    return `${sprintSpaced(args, this)}\n`;
  }),
  printf: define([STRING, variadic(ANY)], function (format, args) {
    return sprintf(format, args, this);
  }),
  html: escaper((_, source) => HTML_ESCAPES.get(source)),
  js: escaper(escapeForJs),
  urlquery: escaper(escapeForQuery),
};
