// Gives plain JSON the Go types that a descriptor names.
import { define } from '../functions/define.ts';
import { encodeJson } from '../json/encode.ts';
import { Budget } from '../runtime/budget.ts';
import { localInstant, ZERO_TIME, type Instant } from '../time/instant.ts';
import { formatTime, RFC3339 } from '../time/layout.ts';
import { TIME, timeValue } from '../time/types.ts';
import { UTC } from '../time/zone.ts';
import { toBuffer, toBytes } from './bytes.ts';
import { fromPlain, GoMap } from './map.ts';
import {
  ANY,
  BOOL,
  BYTES,
  DICT,
  INT64,
  mapOf,
  pointerTo,
  sliceOf,
  STRING,
  UINT8,
  type GoType,
  type StructField,
} from './types.ts';
import { Pointer, Scalar, Slice, Struct, type Value } from './value.ts';

/** Describes a Go type in plain data, so that it can be sent to a worker. Absent JSON gives the zero value. */
export type DataType =
  | { readonly kind: 'string'; readonly name?: string }
  | { readonly kind: 'bool' | 'int64' }
  /** Kubernetes' metav1.Time, from RFC 3339. */
  | { readonly kind: 'time' }
  /** A struct whose `Raw` field holds the JSON text, as Kubernetes' FieldsV1. */
  | { readonly kind: 'raw'; readonly name: string }
  | { readonly kind: 'pointer' | 'slice' | 'map'; readonly of: DataType }
  | { readonly kind: 'struct'; readonly name: string; readonly fields: readonly DataField[] }
  /** A `map[string]interface {}` of any JSON, with whole numbers as `int`. */
  | { readonly kind: 'object' }
  /** A `map[string]interface {}` of strings, each decoded from base64. */
  | { readonly kind: 'base64' }
  /** A `map[string]interface {}` whose entries have types of their own. */
  | { readonly kind: 'record'; readonly entries: readonly (readonly [string, DataType])[] };

export interface DataField extends Omit<StructField, 'type'> {
  readonly type: DataType;
  /** Reading this field puts its name in `fieldsRead`. */
  readonly noted?: boolean;
}

export type TypedReader = (json: unknown, fieldsRead: string[]) => Value;

interface Typed {
  readonly type: GoType;
  readonly read: TypedReader;
}

type JsonObject = Readonly<Record<string, unknown>>;

function entryOf(json: unknown, key: string): unknown {
  return typeof json === 'object' && json !== null && Object.hasOwn(json, key) ? (json as JsonObject)[key] : undefined;
}

/** Converts each field when it is first read, which is also how reads are noted. */
class LazyStruct extends Struct {
  readonly #values: Value[] = [];
  readonly #read: (index: number) => Value;

  constructor(type: GoType, read: (index: number) => Value) {
    super(type, []);
    this.#read = read;
  }

  override field(index: number): Value {
    return (this.#values[index] ??= this.#read(index));
  }
}

function typedStruct(name: string, described: readonly DataField[]): Typed {
  const fields = described.map((field) => {
    const tagged = field.json?.split(',')[0];
    return { ...field, ...typed(field.type), key: tagged || (field.embedded ? undefined : field.name) };
  });
  const type: GoType = { name, kind: 'struct', fields };
  const read: TypedReader = (json, fieldsRead) =>
    new LazyStruct(type, (index) => {
      const field = fields[index] as (typeof fields)[number];
      if (field.noted && !fieldsRead.includes(field.name)) fieldsRead.push(field.name);
      return field.read(field.key === undefined ? json : entryOf(json, field.key), fieldsRead);
    });
  return { type, read };
}

function typedMap(type: GoType, readItem: TypedReader): Typed {
  const read: TypedReader = (json, fieldsRead) => {
    if (json == null) return new GoMap(null, type);
    const entries = Object.entries(json).map(([key, item]) => [toBytes(key), readItem(item, fieldsRead)] as const);
    return new GoMap(new Map(entries), type);
  };
  return { type, read };
}

const instantOf = (time: Struct) => (time.field(0) as Struct<Instant>).native;
const isZero = (time: Struct) => instantOf(time).nanos === ZERO_TIME.nanos;

const META_TIME: GoType = {
  name: 'v1.Time',
  kind: 'struct',
  fields: [{ name: 'Time', type: TIME, embedded: true }],
  hiddenMethods: ['IsZero', 'Before', 'Equal'],
  toJson: (time: Struct) => (isZero(time) ? null : formatTime({ ...instantOf(time), zone: UTC }, RFC3339)),
};

const META_TIME_POINTER: GoType = {
  ...pointerTo(META_TIME),
  methods: {
    IsZero: define(
      [ANY],
      (time) => !((time as Pointer).target instanceof Struct) || isZero((time as Pointer).target as Struct),
    ),
  },
};

function readTime(json: unknown): Value {
  const milliseconds = typeof json === 'string' ? Date.parse(json) : NaN;
  const instant = Number.isNaN(milliseconds) ? ZERO_TIME : localInstant(BigInt(milliseconds) * 1_000_000n);
  return new Struct(META_TIME, [timeValue(instant)]);
}

function typedRaw(name: string): Typed {
  const textOf = (raw: Struct) => encodeJson(raw.native as Value, new Budget(), { escapeHtml: false });
  const type: GoType = {
    name,
    kind: 'struct',
    fields: [{ name: 'Raw', type: BYTES }],
    methods: { String: define([ANY], (raw) => textOf(raw as Struct)) },
    toJson: (raw: Struct<Value>) => raw.native,
  };
  const read = (json: unknown) => {
    const values: Value[] = [];
    const raw = new Struct(type, values, fromPlain(json));
    values.push(
      new Slice(
        Array.from(toBuffer(textOf(raw)), (byte) => new Scalar(UINT8, BigInt(byte))),
        BYTES,
      ),
    );
    return raw;
  };
  return { type, read };
}

function typedString(name: string | undefined): Typed {
  const type: GoType = name === undefined ? STRING : { name, kind: 'string' };
  const read = (json: unknown) => {
    const bytes = typeof json === 'string' ? toBytes(json) : '';
    return name === undefined ? bytes : new Scalar(type, bytes);
  };
  return { type, read };
}

function typedContainer(kind: 'pointer' | 'slice' | 'map', item: Typed): Typed {
  if (kind === 'map') return typedMap(mapOf(item.type), item.read);
  if (kind === 'slice') {
    const type = sliceOf(item.type);
    return {
      type,
      read: (json, notes) => new Slice(Array.isArray(json) ? json.map((each) => item.read(each, notes)) : null, type),
    };
  }
  const type = item.type === META_TIME ? META_TIME_POINTER : pointerTo(item.type);
  return { type, read: (json, notes) => new Pointer(type, json == null ? null : item.read(json, notes)) };
}

function typed(described: DataType): Typed {
  switch (described.kind) {
    case 'string':
      return typedString(described.name);
    case 'bool':
      return { type: BOOL, read: (json) => json === true };
    case 'int64':
      return { type: INT64, read: (json) => fromPlain(json ?? 0) };
    case 'time':
      return { type: META_TIME, read: readTime };
    case 'raw':
      return typedRaw(described.name);
    case 'struct':
      return typedStruct(described.name, described.fields);
    case 'object':
      return { type: DICT, read: (json) => (json == null ? new GoMap(null) : fromPlain(json, 'int')) };
    case 'base64':
      return typedMap(DICT, (json) => Buffer.from(String(json), 'base64').toString('latin1'));
    case 'record': {
      const readers = described.entries.map(([key, entry]) => ({ key, read: typed(entry).read }));
      const read: TypedReader = (json, notes) =>
        new GoMap(new Map(readers.map(({ key, read }) => [toBytes(key), read(entryOf(json, key), notes)])));
      return { type: DICT, read };
    }
    default:
      return typedContainer(described.kind, typed(described.of));
  }
}

export function readerFor(type: DataType): TypedReader {
  return typed(type).read;
}
