import { z } from 'zod';
import { pendingPrune } from '../../engine/status-schema.ts';
import {
  conditionColumn,
  conditions,
  type CrdDefinition,
  type CustomObject,
  stringMap,
  withPolicyRules,
} from '../../kube/crd.ts';

const text = z.string().optional();

// Untyped, because kubensync's guide writes the empty list as `{}`.
const matchExpressions = withPolicyRules(z.unknown(), {
  rule:
    'self == {} || type(self) == list && self.all(term, type(term) == map && ' +
    "has(term.key) && has(term.operator) && term.all(field, field == 'values' " +
    '? term.values == null || type(term.values) == list && term.values.all(value, type(value) == string) ' +
    ": field in ['key', 'operator'] && type(term[field]) == string))",
  message: 'must be a list of {key, operator, values}, where values is an optional list of strings',
});

const dataSource = z.object({
  name: text.describe('The key under .Data.'),
  type: text.describe('Secret, ConfigMap or KubernetesResource.'),
  ref: z
    .object({
      name: text,
      namespace: text,
      kind: text,
      group: text,
      apiVersion: text.describe('The version alone, such as v1.'),
    })
    .optional(),
  watch: z.boolean().describe('Render again when the object changes.').optional(),
});

// Strict down to the selector, because pruning a mistyped key would select every namespace.
const spec = z.strictObject({
  avoidResourceUpdate: z.boolean().describe('Create missing objects, and leave existing ones alone.').optional(),
  namespaceSelector: z
    .strictObject({
      regex: text.describe('An unanchored RE2 expression on the name.'),
      labelSelector: z
        .strictObject({
          matchLabels: stringMap.optional(),
          matchExpressions: matchExpressions.describe('A list of {key, operator, values}.').optional(),
        })
        .optional(),
    })
    .describe('A namespace must match both parts. An absent part matches every namespace.')
    .optional(),
  template: z
    .object({
      literal: text.describe('A Go template, rendered once for each selected namespace.'),
      data: z.array(dataSource).optional(),
    })
    .optional(),
});

const status = z.object({
  conditions: conditions.optional(),
  createdResources: z
    .array(z.object({ apiVersion: text, kind: text, name: text, namespace: text, uid: text, triggerNamespace: text }))
    .describe('The objects it keeps, up to a cap; createdCount counts them all.')
    .optional(),
  pendingPrune,
  createdCount: z.int().optional(),
  namespaceCount: z.int().describe('How many namespaces are selected.').optional(),
  failedCount: z.int().describe('How many of them failed.').optional(),
  failures: z
    .array(z.object({ message: z.string(), count: z.int(), namespaces: z.array(z.string()) }))
    .describe('The failures grouped by message, each with some of its namespaces.')
    .optional(),
});

export type ManagedResourceStatus = z.input<typeof status>;
export type ManagedResource = CustomObject<z.input<typeof spec> | undefined, ManagedResourceStatus>;

export const crds: CrdDefinition[] = [
  {
    group: 'automation.kubensync.com',
    version: 'v1alpha1',
    kind: 'ManagedResource',
    plural: 'managedresources',
    shortNames: ['mr'],
    scope: 'Cluster',
    description: 'Renders a Go template for every selected namespace and owns the resulting objects.',
    spec: spec.optional(),
    status,
    columns: [
      conditionColumn('Ready', 'Ready'),
      { name: 'Namespaces', type: 'integer', jsonPath: '.status.namespaceCount' },
      { name: 'Failed', type: 'integer', jsonPath: '.status.failedCount' },
      { name: 'Objects', type: 'integer', jsonPath: '.status.createdCount' },
      conditionColumn('Message', 'Ready', 'message'),
    ],
  },
];
