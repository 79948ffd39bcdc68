import type { GoFunction } from '../functions/define.ts';
import type { GoMap } from './map.ts';
import type { Slice, Value } from './value.ts';

export type SignedKind = 'int' | 'int8' | 'int16' | 'int32' | 'int64';
export type UnsignedKind = 'uint' | 'uint8' | 'uint16' | 'uint32' | 'uint64';
/** As Go's reflect.Kind prints. */
export type Kind =
  | SignedKind
  | UnsignedKind
  | 'bool'
  | 'float64'
  | 'complex128'
  | 'string'
  | 'slice'
  | 'map'
  | 'struct'
  | 'ptr'
  | 'interface';

export interface StructField {
  /** A name that starts in lower case is unexported: fmt prints it, templates and JSON cannot reach it. */
  readonly name: string;
  readonly type: GoType;
  /** Its fields and methods are promoted. */
  readonly embedded?: boolean;
  /** The `json:"…"` tag, such as `name,omitempty`. */
  readonly json?: string;
}

/** A Go type. Two types are the same when their names are. `Argument` is what a function receives for it. */
export interface GoType<Argument = unknown> {
  /** As `%T` prints it. */
  readonly name: string;
  readonly kind: Kind;
  /** What a slice or map holds, or a pointer points at. */
  readonly elem?: GoType;
  readonly fields?: readonly StructField[];
  /** Each takes the receiver first. fmt uses `String` and `GoString`; a pointer has its target's methods too. */
  readonly methods?: Readonly<Record<string, GoFunction>>;
  /** Methods of an embedded type that this one hides behind pointer methods of its own. */
  readonly hiddenMethods?: readonly string[];
  /** Go's MarshalJSON or MarshalText: the value to encode in this one's place. */
  readonly toJson?: (value: never) => Value;
  /** For *big.Int, which fmt prints as this integer. */
  readonly toInteger?: (value: never) => bigint;
  /** Methods whose results a template cannot take, with Go's complaint about each. */
  readonly uncallable?: ReadonlyMap<string, string>;
  /** Never set: it only carries `Argument` to the type checker. */
  readonly argument?: Argument;
}

export const ANY: GoType<Value> = { name: 'interface {}', kind: 'interface' };
export const BOOL: GoType<boolean> = { name: 'bool', kind: 'bool' };
export const STRING: GoType<string> = { name: 'string', kind: 'string' };
/** An argument past 2^53 arrives rounded. */
export const INT: GoType<number> = { name: 'int', kind: 'int' };
export const INT64: GoType<bigint> = { name: 'int64', kind: 'int64' };
export const UINT: GoType<bigint> = { name: 'uint', kind: 'uint' };
export const UINT8: GoType<bigint> = { name: 'uint8', kind: 'uint8' };
export const UINT32: GoType<bigint> = { name: 'uint32', kind: 'uint32' };
export const UINT64: GoType<bigint> = { name: 'uint64', kind: 'uint64' };
export const FLOAT64: GoType<number> = { name: 'float64', kind: 'float64' };
export const COMPLEX128: GoType = { name: 'complex128', kind: 'complex128' };

export function sliceOf(elem: GoType): GoType<Slice> {
  return { name: `[]${elem.name}`, kind: 'slice', elem };
}

export function mapOf(elem: GoType): GoType<GoMap> {
  return { name: `map[string]${elem.name}`, kind: 'map', elem };
}

export function pointerTo(elem: GoType): GoType<Value> {
  return { name: `*${elem.name}`, kind: 'ptr', elem };
}

export const LIST = sliceOf(ANY);
export const STRINGS = sliceOf(STRING);
export const INTS = sliceOf(INT);
export const BYTES = sliceOf(UINT8);
export const DICT = mapOf(ANY);
export const STRING_MAP = mapOf(STRING);

export function isSigned(kind: string): kind is SignedKind {
  return kind.startsWith('int') && kind !== 'interface';
}

export function isUnsigned(kind: string): kind is UnsignedKind {
  return kind.startsWith('uint');
}
