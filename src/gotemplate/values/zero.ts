import { GoMap } from './map.ts';
import { INT, INT64, STRING, type GoType } from './types.ts';
import { Float, intOf, Pointer, Scalar, Slice, Struct, type Value } from './value.ts';

/** The integer of this type with this value. */
export function integerOfType(type: GoType, value: bigint): Value {
  if (type.name === INT.name) return intOf(value);
  return type.name === INT64.name ? value : new Scalar(type, value);
}

/** Go's zero value of a type. */
export function zeroOf(type: GoType): Value {
  switch (type.kind) {
    case 'interface':
      return null;
    case 'bool':
      return false;
    case 'float64':
      return new Float(0);
    case 'string':
      return type.name === STRING.name ? '' : new Scalar(type, '');
    case 'slice':
      return new Slice(null, type);
    case 'map':
      return new GoMap(null, type);
    case 'ptr':
      return new Pointer(type, null);
    case 'struct':
      return new Struct(type, type.fields?.map((field) => zeroOf(field.type)) ?? []);
    default:
      return integerOfType(type, 0n);
  }
}
