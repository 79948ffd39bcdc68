import type { Budget } from '../runtime/budget.ts';
import type { Context } from '../runtime/context.ts';
import { ByteBuilder } from '../values/bytes.ts';
import { GoMap } from '../values/map.ts';
import { bytesOf, isExported, methodOf } from '../values/reflect.ts';
import { BYTES, isUnsigned, type GoType } from '../values/types.ts';
import {
  Complex,
  Float,
  integerOf,
  Pointer,
  Slice,
  stringOf,
  Struct,
  typeName,
  typeOf,
  type Value,
} from '../values/value.ts';
import { firstRunes, layOutFloat, layOutInteger, layOutString, pad, type Directive } from './scalars.ts';

/** Go prints real addresses, which differ from run to run. This one keeps renders reproducible. */
const ADDRESS = 0xc000000000n;

/** Prints values of any type by one fmt directive. */
export class Printer {
  readonly #output = new ByteBuilder();
  readonly #budget: Budget;
  #directive: Directive = { verb: 'v' };
  #isReportingBadVerb = false;

  constructor(budget: Budget) {
    this.#budget = budget;
  }

  write(bytes: string): void {
    this.#output.add(bytes);
    this.#budget.step(bytes.length >> 4);
    this.#budget.reserve(this.#output.length);
  }

  toString(): string {
    return this.#output.toString();
  }

  print(value: Value, directive: Directive): void {
    this.#directive = directive;
    const { verb } = directive;
    if (verb === 'T' && value !== null) this.#plain(typeName(value));
    else if (value === null) this.write(verb === 'v' || verb === 'T' ? pad('<nil>', directive) : `%!${verb}(<nil>)`);
    else if (verb === 'w') this.#badVerb(value, 0, true);
    else if (verb === 'p') this.#address(value);
    else this.#value(value, 0, true);
  }

  #plain(bytes: string): void {
    this.write(pad(firstRunes(bytes, this.#directive.precision), this.#directive));
  }

  /** Methods are hidden below an unexported field. */
  #value(value: NonNullable<Value>, depth: number, hasMethods: boolean): void {
    this.#budget.visit(depth);
    if (typeof value === 'object' && hasMethods && !this.#isReportingBadVerb && this.#byMethod(value)) return;
    if (value instanceof GoMap) this.#map(value, depth, hasMethods);
    else if (value instanceof Slice) this.#slice(value, depth, hasMethods);
    else if (value instanceof Struct) this.#struct(value, depth, hasMethods);
    else if (value instanceof Pointer) this.#pointer(value, depth);
    else {
      const laidOut = this.#scalar(value);
      if (laidOut === undefined) this.#badVerb(value, depth, hasMethods);
      else this.write(laidOut);
    }
  }

  #byMethod(value: NonNullable<Value>): boolean {
    const directive = this.#directive;
    const integer = typeOf(value).toInteger?.(value as never);
    if (integer !== undefined) {
      const verb = 'sv'.includes(directive.verb) ? 'd' : directive.verb;
      const laidOut = 'bdoOxX'.includes(verb) && layOutInteger(integer, false, { ...directive, verb });
      this.write(laidOut || `%!${verb}(big.Int=${integer})`);
      return true;
    }
    if (!directive.goSyntax && !'vsxXq'.includes(directive.verb)) return false;
    const bound = methodOf(value, directive.goSyntax ? 'GoString' : 'String');
    if (bound === undefined) return false;
    if (bound.receiver === null) {
      this.write('<nil>');
      return true;
    }
    const text = bound.method.call.call(this.#budget as Context, bound.receiver) as string;
    if (directive.goSyntax) this.#plain(text);
    else this.write(layOutString(text, directive) as string);
    return true;
  }

  #scalar(value: NonNullable<Value>): string | undefined {
    const directive = this.#directive;
    const bytes = stringOf(value);
    if (bytes !== undefined) {
      const isVerbatim = (directive.verb === 'v' && !directive.goSyntax) || directive.verb === 's';
      this.#budget.step(bytes.length >> (isVerbatim && !directive.width ? 8 : 1));
      if (!isVerbatim) this.#budget.reserve(bytes.length * 5);
      return layOutString(bytes, directive);
    }
    this.#budget.step(value instanceof Float ? 20 : 2);
    if (typeof value === 'boolean') return 'tv'.includes(directive.verb) ? pad(String(value), directive) : undefined;
    if (value instanceof Float) return layOutFloat(value.value, directive);
    if (value instanceof Complex) {
      const real = layOutFloat(value.real, directive);
      return real && `(${real}${layOutFloat(value.imaginary, { ...directive, plus: true })}i)`;
    }
    return layOutInteger(integerOf(value) as bigint, isUnsigned(typeOf(value).kind), directive);
  }

  #badVerb(value: NonNullable<Value>, depth: number, hasMethods: boolean): void {
    const directive = this.#directive;
    this.write(`%!${directive.verb}(${typeName(value)}=`);
    this.#directive = { ...directive, verb: 'v' };
    this.#isReportingBadVerb = true;
    this.#value(value, value instanceof Pointer ? 0 : depth, hasMethods);
    this.#isReportingBadVerb = false;
    this.#directive = directive;
    this.write(')');
  }

  #element(value: Value, depth: number, hasMethods: boolean): void {
    if (value !== null) this.#value(value, depth + 1, hasMethods);
    else this.write(this.#directive.goSyntax ? 'interface {}(nil)' : '<nil>');
  }

  /** Writes `count` parts in Go syntax, as `type{a, b}`, or plainly between the given brackets. */
  #sequence(type: GoType, open: string, close: string, count: number, part: (index: number) => void): void {
    const { goSyntax } = this.#directive;
    this.#budget.step(2 + count);
    this.write(goSyntax ? `${type.name}{` : open);
    for (let index = 0; index < count; index++) {
      if (index > 0) this.write(goSyntax ? ', ' : ' ');
      part(index);
    }
    this.write(goSyntax ? '}' : close);
  }

  #map(map: GoMap, depth: number, hasMethods: boolean): void {
    if (map.isNil && this.#directive.goSyntax) return this.write(`${map.type.name}(nil)`);
    const keys = map.sortedKeys(this.#budget);
    this.#sequence(map.type, 'map[', ']', keys.length, (index) => {
      const key = keys[index] as string;
      this.#element(map.keyAt(key), depth, hasMethods);
      this.write(':');
      this.#element(map.get(key) as Value, depth, hasMethods);
    });
  }

  #slice(slice: Slice, depth: number, hasMethods: boolean): void {
    const isBytes = slice.type.name === BYTES.name;
    if (isBytes && 'sqxX'.includes(this.#directive.verb)) return this.#value(bytesOf(slice), depth, false);
    const type = isBytes && depth === 0 ? { ...BYTES, name: '[]byte' } : slice.type;
    if (slice.isNil && this.#directive.goSyntax) return this.write(`${type.name}(nil)`);
    this.#sequence(type, '[', ']', slice.length, (index) => this.#element(slice.at(index), depth, hasMethods));
  }

  #struct(struct: Struct, depth: number, hasMethods: boolean): void {
    const fields = struct.type.fields ?? [];
    this.#sequence(struct.type, '{', '}', fields.length, (index) => {
      const name = fields[index]?.name as string;
      if (this.#directive.fieldNames || this.#directive.goSyntax) this.write(`${name}:`);
      this.#element(struct.field(index), depth, hasMethods && isExported(name));
    });
  }

  #pointer(pointer: Pointer, depth: number): void {
    const { target } = pointer;
    const directive = this.#directive;
    const address = target === null ? 0n : ADDRESS;
    if (depth === 0 && (target instanceof Struct || target instanceof Slice || target instanceof GoMap)) {
      this.write('&');
      this.#value(target, 1, true);
    } else if (directive.verb !== 'v') {
      if ('bodxX'.includes(directive.verb)) this.write(layOutInteger(address, true, directive) as string);
      else this.#badVerb(pointer, depth, true);
    } else if (directive.goSyntax) {
      this.write(`(${pointer.type.name})(${target === null ? 'nil' : `0x${address.toString(16)}`})`);
    } else if (target === null) this.write(pad('<nil>', directive));
    else this.#address(pointer);
  }

  #address(value: NonNullable<Value>): void {
    if (!(value instanceof Pointer || value instanceof GoMap || value instanceof Slice))
      return this.#badVerb(value, 0, true);
    const isNil = value instanceof Pointer ? value.target === null : value.isNil;
    const directive = { ...this.#directive, verb: 'x', sharp: !this.#directive.sharp };
    this.write(layOutInteger(isNil ? 0n : ADDRESS, false, directive) as string);
  }
}
