// Defaults and checks a value by a structural schema, as the API server does. CEL rules are not run.
import { nearestName } from '../../gotemplate/nearest.ts';
import { isRecord } from '../../kube/objects.ts';

export interface Schema {
  type?: string;
  description?: string;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
  required?: string[];
  default?: unknown;
  nullable?: boolean;
  enum?: unknown[];
  pattern?: string;
  minLength?: number;
  maxLength?: number;
  minItems?: number;
  maxItems?: number;
  minProperties?: number;
  maxProperties?: number;
  'x-kubernetes-preserve-unknown-fields'?: boolean;
  'x-kubernetes-embedded-resource'?: boolean;
  'x-kubernetes-int-or-string'?: boolean;
  'x-kubernetes-validations'?: { rule: string; message: string }[];
  'x-kubernetes-list-map-keys'?: string[];
}

export type Path = readonly (string | number)[];

export interface Flaw {
  path: Path;
  problem: string;
}

const OBJECT_FIELDS = ['apiVersion', 'kind', 'metadata', 'status'];
const isInteger = (value: unknown) => Number.isInteger(value) || typeof value === 'bigint';
const TYPES: Record<string, [fits: (value: unknown) => boolean, name: string]> = {
  string: [(value) => typeof value === 'string', 'a string'],
  boolean: [(value) => typeof value === 'boolean', 'true or false'],
  integer: [isInteger, 'a whole number'],
  number: [(value) => typeof value === 'number' || isInteger(value), 'a number'],
  array: [Array.isArray, 'a list'],
  object: [isRecord, 'a mapping'],
};

export function formatPath(path: Path): string {
  return path.map((step, index) => (typeof step === 'number' ? `[${step}]` : index ? `.${step}` : step)).join('');
}

/** A copy with defaults filled in and nulls dropped. What is wrong with it is added to `flaws`. */
export function conform(value: unknown, schema: Schema, flaws: Flaw[], path: Path = []): unknown {
  const problem = typeProblem(value, schema) ?? rangeProblem(value, schema);
  if (problem) flaws.push({ path, problem });
  if (Array.isArray(value) && schema.items) return conformList(value, schema, flaws, path);
  return isRecord(value) && schema.type === 'object' ? conformMapping(value, schema, flaws, path) : value;
}

function typeProblem(value: unknown, schema: Schema): string | undefined {
  if (value === null && schema.nullable) return undefined;
  if (schema['x-kubernetes-int-or-string']) {
    return typeof value === 'string' || isInteger(value) ? undefined : 'must be a whole number or a string; quote it';
  }
  const [fits, name] = TYPES[schema.type ?? ''] ?? [];
  if (!fits || fits(value)) return undefined;
  return `must be ${name}${schema.type === 'string' && typeof value !== 'object' ? '; quote it' : ''}`;
}

function rangeProblem(value: unknown, schema: Schema): string | undefined {
  if (schema.enum && !schema.enum.includes(value)) return `must be one of ${schema.enum.join(', ')}`;
  if (Array.isArray(value)) return sizeProblem(value.length, schema.minItems, schema.maxItems, 'item');
  if (isRecord(value)) {
    if (schema.minProperties === undefined && schema.maxProperties === undefined) return undefined;
    return sizeProblem(Object.keys(value).length, schema.minProperties, schema.maxProperties, 'field');
  }
  if (typeof value !== 'string') return undefined;
  if (schema.pattern && !matches(schema.pattern, value)) return `must match ${schema.pattern}`;
  const length = value.length > (schema.maxLength ?? Infinity) ? [...value].length : value.length;
  return sizeProblem(length, schema.minLength, schema.maxLength, 'character');
}

function sizeProblem(size: number, least = 0, most = Infinity, unit: string): string | undefined {
  if (size >= least && size <= most) return undefined;
  const limit = size < least ? least : most;
  return `must have at ${size < least ? 'least' : 'most'} ${limit} ${unit}${limit === 1 ? '' : 's'}`;
}

/** A pattern in syntax that only Go has is left to the API server. */
function matches(pattern: string, text: string): boolean {
  try {
    return new RegExp(pattern, 'u').test(text);
  } catch {
    return true;
  }
}

function conformList(list: unknown[], schema: Schema, flaws: Flaw[], path: Path): unknown[] {
  const keys = schema['x-kubernetes-list-map-keys'];
  const seen = new Set<string>();
  return list.map((given, index) => {
    const item = conform(given, schema.items!, flaws, [...path, index]);
    if (!keys || !isRecord(item)) return item;
    const identity = keys.map((key) => String(item[key])).join('\n');
    if (seen.has(identity))
      flaws.push({ path: [...path, index], problem: `repeats the ${keys.join(' and ')} of another` });
    seen.add(identity);
    return item;
  });
}

function conformMapping(mapping: Record<string, unknown>, schema: Schema, flaws: Flaw[], path: Path) {
  const { properties = {}, additionalProperties, required = [] } = schema;
  const isObject = path.length === 0 || schema['x-kubernetes-embedded-resource'];
  const entries = new Map<string, unknown>();
  for (const [name, value] of Object.entries(mapping)) {
    const field = Object.hasOwn(properties, name) ? properties[name] : additionalProperties;
    if (isObject && OBJECT_FIELDS.includes(name)) entries.set(name, value);
    else if (typeof field === 'object') {
      if ((value ?? null) !== null || field.nullable) entries.set(name, conform(value, field, flaws, [...path, name]));
    } else if (field || schema['x-kubernetes-preserve-unknown-fields']) entries.set(name, value);
    else flaws.push({ path: [...path, name], problem: unknownField(name, Object.keys(properties)) });
  }
  for (const name in properties) {
    const field = properties[name]!;
    if (field.default !== undefined && !entries.has(name)) entries.set(name, conform(field.default, field, [], [name]));
  }
  for (const name of required) if (!entries.has(name)) flaws.push({ path: [...path, name], problem: 'is required' });
  return Object.fromEntries(entries);
}

function unknownField(name: string, known: string[]): string {
  const nearest = nearestName(name, known);
  return `is an unknown field. ${nearest ? `Did you mean "${nearest}"?` : `The fields here are ${known.join(', ')}`}`;
}
