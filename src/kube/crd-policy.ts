import { type CrdDefinition, jsonSchemaOf, POLICY_RULES, type Rule, type SchemaNode } from './crd.ts';

interface Validation {
  expression: string;
  message: string;
}

/**
 * The spec of a ValidatingAdmissionPolicy for what the CRD cannot check: unknown keys in a `z.strictObject`, and
 * `withPolicyRules`. Undefined when the kind has neither.
 */
export function toPolicySpec(definition: CrdDefinition): object | undefined {
  const validations = validationsOf(jsonSchemaOf(definition), '');
  if (validations.length === 0) return undefined;
  const { group, version, plural } = definition;
  return {
    failurePolicy: 'Fail',
    matchConstraints: {
      resourceRules: [
        { apiGroups: [group], apiVersions: [version], resources: [plural], operations: ['CREATE', 'UPDATE'] },
      ],
    },
    // An object stored before the policy existed must still be able to lose its finalizers.
    matchConditions: [{ name: 'spec-changed', expression: 'oldObject == null || object.?spec != oldObject.?spec' }],
    validations: validations.map(({ expression, message }) => ({
      expression: `[object].all(self, ${expression})`,
      message,
    })),
  };
}

/** Each expression is over `self`, the value at `path`. */
function validationsOf(node: SchemaNode, path: string): Validation[] {
  const rules = [...((node[POLICY_RULES] as Rule[] | undefined) ?? [])];
  if (node.additionalProperties === false) {
    const known = Object.keys(node.properties ?? {});
    rules.push({
      rule: `self.all(key, key in ${JSON.stringify(known)})`,
      message: `has an unknown field; its fields are ${known.join(', ')}`,
    });
  }
  const within = (child: SchemaNode, step: string, wrap: (expression: string) => string): Validation[] =>
    validationsOf(child, path + step).map(({ expression, message }) => ({ expression: wrap(expression), message }));
  return [
    ...rules.map(({ rule, message }) => ({ expression: rule, message: `${path.slice(1)} ${message}` })),
    ...(node.items ? within(node.items, '[]', (inner) => `self.all(self, ${inner})`) : []),
    ...Object.entries(node.properties ?? {}).flatMap(([name, field]) =>
      within(field, `.${name}`, (inner) => `self[?'${name}'].optMap(self, ${inner}).orValue(true)`),
    ),
  ];
}
