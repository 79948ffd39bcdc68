// The questions that Go answers with its reflect package.
import type { GoFunction } from '../functions/define.ts';
import { ByteBuilder } from './bytes.ts';
import type { GoType } from './types.ts';
import { integerOf, Pointer, Scalar, Struct, type Slice, type Value } from './value.ts';

export function isExported(name: string): boolean {
  return /^[A-Z]/.test(name);
}

export interface BoundMethod {
  readonly method: GoFunction;
  /** Ready to be the method's first argument; `null` when it would be reached through a nil pointer. */
  readonly receiver: unknown;
}

function ownMethod(type: GoType, name: string): GoFunction | undefined {
  return type.methods && Object.hasOwn(type.methods, name) ? type.methods[name] : undefined;
}

function embeddedMethod(type: GoType, name: string): GoFunction | undefined {
  const embedded = type.fields?.filter((field) => field.embedded) ?? [];
  return ownMethod(type, name) ?? embedded.map((field) => embeddedMethod(field.type, name)).find(Boolean);
}

/** Finds a method of a value, of what it points at, or of what it embeds. */
export function methodOf(value: Value, name: string): BoundMethod | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  const own = ownMethod(value.type, name);
  if (own) return { method: own, receiver: value instanceof Scalar ? value.value : value };
  if (value instanceof Pointer) {
    if (value.target !== null) return methodOf(value.target, name);
    const method = embeddedMethod(value.type.elem as GoType, name);
    return method && { method, receiver: null };
  }
  if (!(value instanceof Struct) || value.type.hiddenMethods?.includes(name)) return undefined;
  const index = value.type.fields?.findIndex((field) => field.embedded && embeddedMethod(field.type, name)) ?? -1;
  return index < 0 ? undefined : methodOf(value.field(index), name);
}

/** The indexes that lead to a field, through embedded structs. */
export function fieldPath(type: GoType, name: string): number[] | undefined {
  const fields = type.fields ?? [];
  const direct = fields.findIndex((field) => field.name === name);
  if (direct >= 0) return [direct];
  for (const [index, field] of fields.entries()) {
    const rest = field.embedded && fieldPath(field.type, name);
    if (rest) return [index, ...rest];
  }
  return undefined;
}

/** The string that a `[]byte` holds. */
export function bytesOf(slice: Slice): string {
  const bytes = new ByteBuilder();
  for (const item of slice.items) bytes.add(String.fromCharCode(Number(integerOf(item))));
  return bytes.toString();
}
