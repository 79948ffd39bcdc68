// The fields that a template's context always has, and no others.
import { contextType } from '../apis/managed-resources/context.ts';
import type { Rendering } from '../apis/templates/rendering.ts';
import type { DataField, DataType, FunctionSet } from '../gotemplate/index.ts';
import { nearestName } from '../gotemplate/nearest.ts';

const TEXT: DataType = { kind: 'string' };

function struct(fields: Record<string, DataType>): DataType {
  return { kind: 'struct', name: '', fields: Object.entries(fields).map(([name, type]) => ({ name, type })) };
}

const INSTANCE: Record<keyof Rendering['instance'], DataType> = {
  name: TEXT,
  namespace: TEXT,
  labels: { kind: 'map', of: TEXT },
};

export function contextOf(functions: FunctionSet): DataType {
  return functions === 'sprout'
    ? contextType([])
    : struct({ parameters: { kind: 'object' }, instance: struct(INSTANCE) });
}

/** With those of embedded structs, which Go promotes. */
function fieldsOf(type: DataType): DataField[] {
  if (type.kind !== 'struct') return [];
  return type.fields.flatMap((field) => [field, ...(field.embedded ? fieldsOf(field.type) : [])]);
}

export const elementOf = (type: DataType | undefined): DataType | undefined =>
  type?.kind === 'slice' || type?.kind === 'map' ? type.of : undefined;

/** The type that some fields lead to, if it is fixed, or else the first of them that cannot exist. */
export function typeAt(
  type: DataType | undefined,
  names: readonly string[],
): { type?: DataType; unknown?: { name: string; advice: string } } {
  const [name, ...rest] = names;
  if (!type || name === undefined) return { type };
  if (type.kind === 'pointer') return typeAt(type.of, names);
  if (type.kind === 'map') return typeAt(type.of, rest);
  if (!['struct', 'slice', 'string', 'int64', 'bool'].includes(type.kind)) return {};
  const fields = fieldsOf(type);
  const field = fields.find((each) => each.name === name);
  if (field) return typeAt(field.type, rest);
  const known = fields.map((each) => each.name);
  const nearest = nearestName(name, known);
  const otherwise =
    known.length > 0
      ? `The fields here are ${known.join(', ')}`
      : 'This value has no fields. Inside range and with, reach the top with $';
  return { unknown: { name, advice: nearest ? `Did you mean "${nearest}"?` : otherwise } };
}
