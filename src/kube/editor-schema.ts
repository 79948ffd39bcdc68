import { z } from 'zod';
import { type CrdDefinition, POLICY_RULES, type SchemaNode } from './crd.ts';

/** The kind's JSON Schema for editors and the CLI. Unlike the CRD's, it marks every field that does not exist. */
export function toEditorSchema(definition: CrdDefinition): SchemaNode {
  const { group, version, kind, plural, scope, description, spec, status } = definition;
  const apiVersion = `${group}/${version}`;
  const root = z.object({
    apiVersion: z.literal(apiVersion),
    kind: z.literal(kind),
    metadata: z.looseObject({ name: z.string() }),
    spec,
    ...(status && { status: z.looseObject({}).optional() }),
  });
  const schema = z.toJSONSchema(root.describe(description), {
    io: 'input',
    target: 'draft-7',
    override({ jsonSchema }) {
      if (jsonSchema.properties) jsonSchema.additionalProperties ??= false;
      delete jsonSchema[POLICY_RULES];
    },
  }) as SchemaNode;
  return {
    title: kind,
    ...schema,
    'x-resource': { apiVersion, kind, group, plural, namespaced: scope === 'Namespaced' },
  };
}
