import { z } from 'zod';
import type { Condition, KubeObject, ObjectMeta } from './objects.ts';

/** One custom kind. Its zod schemas give both the TypeScript type and the CustomResourceDefinition. */
export interface CrdDefinition {
  group: string;
  version: string;
  kind: string;
  plural: string;
  scope: 'Namespaced' | 'Cluster';
  description: string;
  shortNames?: string[];
  spec: z.ZodType;
  /** Giving one turns the status subresource on. */
  status?: z.ZodType;
  /** An Age column follows these. */
  columns?: PrinterColumn[];
}

export interface PrinterColumn {
  name: string;
  type: 'string' | 'integer' | 'boolean' | 'date';
  jsonPath: string;
  /** 1 shows the column only with `-o wide`. */
  priority?: 1;
}

/** A CEL expression over `self` that must hold, and what the user is told when it does not. */
export interface Rule {
  rule: string;
  message: string;
}

/** A type alias, because only an alias is assignable to KubeObject's index signature. */
export type CustomObject<Spec, Status> = {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
  spec: Spec;
  status?: Status;
};

export interface SchemaNode {
  type?: string;
  properties?: Record<string, SchemaNode>;
  additionalProperties?: SchemaNode | boolean;
  items?: SchemaNode;
  [keyword: string]: unknown;
}

const PRESERVE_UNKNOWN = 'x-kubernetes-preserve-unknown-fields';
const INT_OR_STRING = 'x-kubernetes-int-or-string';
/** Our own keyword: it is read by crd-policy.ts and never reaches the API server. */
export const POLICY_RULES = 'x-policy-rules';

export function withRules<Schema extends z.ZodType>(schema: Schema, ...rules: Rule[]): Schema {
  return schema.meta({ 'x-kubernetes-validations': rules });
}

/** For rules on untyped values, which a CRD's own CEL cannot see but an admission policy can. */
export function withPolicyRules<Schema extends z.ZodType>(schema: Schema, ...rules: Rule[]): Schema {
  return schema.meta({ [POLICY_RULES]: rules });
}

/** A list whose items are unique by, and merged by, the given fields. */
export function listMap<Item extends z.ZodType>(item: Item, ...keys: string[]): z.ZodArray<Item> {
  return z.array(item).meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': keys });
}

/** A map with one writer. `managedFields` then holds one entry for it, and not one for each key. Lists are so already. */
export function atomic<Schema extends z.ZodType>(map: Schema): Schema {
  return map.meta({ 'x-kubernetes-map-type': 'atomic' });
}

export const intOrString = z.union([z.int(), z.string()]).meta({ [INT_OR_STRING]: true });
export const timestamp = z.string().meta({ format: 'date-time' });
export const stringMap = z.record(z.string(), z.string());

const condition: z.ZodType<Condition, Condition> = z.object({
  type: z.string(),
  status: z.enum(['True', 'False', 'Unknown']),
  reason: z.string(),
  message: z.string().max(32768),
  observedGeneration: z.int().optional(),
  lastTransitionTime: timestamp.optional(),
});

export const conditions = listMap(condition, 'type');

export const labelSelector = z.object({
  matchLabels: stringMap.optional(),
  matchExpressions: z
    .array(z.object({ key: z.string(), operator: z.string(), values: z.array(z.string()).optional() }))
    .optional(),
});

export function conditionColumn(name: string, type: string, field: keyof Condition = 'status'): PrinterColumn {
  const jsonPath = `.status.conditions[?(@.type=="${type}")].${field}`;
  return { name, type: 'string', jsonPath, ...(field === 'message' && { priority: 1 }) };
}

/** The kind's plain JSON Schema, before it is made structural. */
export function jsonSchemaOf({ spec, status, description }: CrdDefinition): SchemaNode {
  const root = z.object({
    apiVersion: z.string().optional(),
    kind: z.string().optional(),
    metadata: z.object({}).optional(),
    spec,
    ...(status && { status: status.optional() }),
  });
  return z.toJSONSchema(root.describe(description), { io: 'input', target: 'openapi-3.0' }) as SchemaNode;
}

/**
 * `z.object` prunes unknown fields; `z.looseObject` and `z.unknown` keep them. `z.strictObject` keeps them too, so
 * that the kind's admission policy (crd-policy.ts) can refuse them: a CRD alone can only prune.
 */
export function toCrd(definition: CrdDefinition): KubeObject {
  const { group, version, kind, plural, scope, shortNames, status, columns = [] } = definition;
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope,
      names: { kind, listKind: `${kind}List`, plural, singular: kind.toLowerCase(), shortNames },
      versions: [
        {
          name: version,
          served: true,
          storage: true,
          subresources: status && { status: {} },
          additionalPrinterColumns: [
            ...columns,
            { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
          ],
          schema: { openAPIV3Schema: structural(jsonSchemaOf(definition), kind) },
        },
      ],
    },
  };
}

function structural(source: SchemaNode, path: string): SchemaNode {
  const { properties, additionalProperties, items, ...keywords } = source;
  const node: SchemaNode = keywords;
  delete node[POLICY_RULES];
  if (node[INT_OR_STRING]) return { ...node, anyOf: [{ type: 'integer' }, { type: 'string' }] };
  if (node.anyOf || node.oneOf || node.allOf || node.$ref) {
    throw new Error(`${path}: a CRD cannot hold a union or a recursive schema; use intOrString or z.unknown()`);
  }
  if (node.type === 'integer') {
    node.format = 'int64';
    if (node.minimum === Number.MIN_SAFE_INTEGER) delete node.minimum;
    if (node.maximum === Number.MAX_SAFE_INTEGER) delete node.maximum;
  }
  if (items) node.items = structural(items, `${path}[]`);
  const fields = Object.entries(properties ?? {});
  if (fields.length > 0) {
    node.properties = Object.fromEntries(fields.map(([name, field]) => [name, structural(field, `${path}.${name}`)]));
  }
  if (!properties && typeof additionalProperties === 'object') {
    node.additionalProperties = structural(additionalProperties, `${path}.*`);
  } else if (additionalProperties !== undefined || !node.type) {
    node[PRESERVE_UNKNOWN] = true;
  }
  return node;
}
