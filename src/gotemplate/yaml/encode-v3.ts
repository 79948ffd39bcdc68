// go-yaml 3, which Sprout uses. It writes Go's values directly, and ignores JSON tags.
import { FunctionError } from '../errors.ts';
import { formatV } from '../fmt/print.ts';
import type { Budget } from '../runtime/budget.ts';
import { GoMap } from '../values/map.ts';
import { isExported } from '../values/reflect.ts';
import { Complex, Float, Pointer, Scalar, Slice, Struct, type Value } from '../values/value.ts';
import { type Emittable, emitYaml, Fields, Verbatim } from './emit.ts';
import { yamlFloat } from './json-values.ts';

const TIME = 'time.Time';

function describeStruct(struct: Struct): Emittable | Value {
  const { name, fields = [], toJson } = struct.type;
  if (name === TIME) return new Verbatim(toJson!(struct as never) as string);
  // A struct that embeds a time inherits its MarshalText, and is written as a string.
  const embeddedTime = fields.findIndex((field) => field.embedded && field.type.name === TIME);
  if (embeddedTime >= 0) return fields[embeddedTime]!.type.toJson!(struct.field(embeddedTime) as never);
  const entries = fields.flatMap((field, index) =>
    isExported(field.name) ? [[field.name.toLowerCase(), struct.field(index)] as const] : [],
  );
  return entries.length === 0 && toJson ? toJson(struct as never) : new Fields(new Map(entries));
}

export function encodeAsV3(value: Value, indent: number, budget: Budget): string {
  function describe(item: object): Emittable | Value {
    if (item instanceof Slice && item.type.toJson) return item.type.toJson(item as never);
    if (item instanceof GoMap || item instanceof Slice) return item;
    if (item instanceof Float) return new Verbatim(yamlFloat(item.value));
    if (item instanceof Scalar)
      return item.type.name === 'time.Duration' ? formatV(item, budget) : (item as Scalar).value;
    if (item instanceof Pointer) return item.target;
    if (item instanceof Struct) return describeStruct(item);
    throw new FunctionError(`cannot marshal type: ${(item as Complex).type.name}`);
  }

  if (indent < 0) throw new FunctionError('yaml: cannot indent to a negative number of spaces');
  const step = indent === 0 ? 4 : indent < 2 || indent > 9 ? 2 : indent;
  return emitYaml(value, { version: 3, indent: step, describe }, budget);
}
