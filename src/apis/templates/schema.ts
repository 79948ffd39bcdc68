import { z } from 'zod';
import { pendingPrune } from '../../engine/status-schema.ts';
import {
  atomic,
  conditionColumn,
  conditions,
  type CrdDefinition,
  type CustomObject,
  labelSelector,
  listMap,
  stringMap,
  timestamp,
  withRules,
} from '../../kube/crd.ts';

const nonEmpty = z.string().min(1);
const shortText = nonEmpty.max(256);
const identifier = nonEmpty.max(63).regex(/^[a-zA-Z][a-zA-Z0-9]*$/);
const exactVersion = /^v?(0|[1-9][0-9]*)\.(0|[1-9][0-9]*)\.(0|[1-9][0-9]*)(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?$/;

const helm = z.object({
  chart: z.object({
    repository: z.object({
      url: z.string().regex(/^(https?|oci):\/\//),
      name: nonEmpty.describe("The chart's name in the repository."),
      version: z.string().min(5).regex(exactVersion).describe('An exact version, not a range.'),
      auth: z
        .object({ secretRef: z.object({ name: nonEmpty }) })
        .describe("Credentials, from a Secret in the Template's namespace.")
        .optional(),
    }),
  }),
  releaseName: z.string().max(53).describe("Defaults to the instance's name.").optional(),
  version: z.enum(['v3', 'v4']).default('v3'),
  valuesTemplate: z.string().describe("A Go template whose output is merged over the chart's values.").optional(),
});

const declaredParameter = withRules(
  z.object({
    name: nonEmpty,
    value: z.unknown().describe('The default: a scalar, a list or an object.').optional(),
    type: z.enum(['string', 'number', 'bool', 'array', 'object']).optional(),
    required: z.boolean().default(false).describe('Every instance must set it.'),
    disableOverride: z.boolean().default(false).describe('No instance may set it.'),
    exposeInStatus: z.boolean().default(false).describe("Shows the value in the instance's status."),
  }),
  {
    rule: '!(self.required && self.disableOverride)',
    message: 'parameter cannot be both required and non-overridable',
  },
);

// Strict, because pruning a mistyped key here would leave an empty rule, which permits every namespace.
const namespaceNames = z.strictObject({ literal: z.array(z.string()).optional() });
const targetNamespaces = z.strictObject({
  explicit: z.strictObject({ allow: namespaceNames.optional(), deny: namespaceNames.optional() }).optional(),
  selector: z.strictObject(labelSelector.shape).optional(),
});

function singleQuery(field: string) {
  return withRules(shortText, {
    rule: "self.matches('^[{][^{}]*[}]$')",
    message: `${field} must be a single JSONPath query wrapped in {...}`,
  });
}

const outputSource = z.object({
  apiVersion: withRules(z.string().max(253), {
    rule: "self.matches('^[^/]+(/[^/]+)?$')",
    message: "apiVersion must be 'version' or 'group/version' (at most one '/')",
  }),
  kind: withRules(z.string().max(63), {
    rule: "self != 'Secret'",
    message: 'reading from Secrets is not allowed; status is broadly readable',
  }),
  namespace: z.string().max(253).optional(),
});

const output = withRules(
  z.object({
    name: identifier,
    from: outputSource.extend({ name: shortText }).describe('One rendered object.').optional(),
    fromAll: outputSource.describe('Every rendered object of a kind.').optional(),
    forEach: singleQuery('forEach').describe('A list inside the `from` object; each element is an entry.').optional(),
    keyTemplate: shortText.describe("A JSONPath template for each entry's key.").optional(),
    fields: listMap(z.object({ name: identifier, jsonPath: singleQuery('jsonPath') }), 'name')
      .min(1)
      .max(50),
  }),
  {
    rule: 'has(self.from) ? !has(self.fromAll) : has(self.fromAll) && !has(self.forEach)',
    message: 'each outputs entry must set exactly one combination: from-only, fromAll-only, or from+forEach',
  },
  { rule: '!has(self.forEach) || has(self.keyTemplate)', message: 'keyTemplate is required when forEach is set' },
);

const templateSpec = withRules(
  z.object({
    gotemplate: z.string().describe('A Go template that yields YAML documents.').optional(),
    helm: helm.describe('A Helm chart to render.').optional(),
    parameters: listMap(declaredParameter, 'name').optional(),
    targetNamespaces: targetNamespaces
      .describe("Where instances may live. Defaults to the Template's own namespace.")
      .optional(),
    sync: z
      .object({
        mode: z
          .enum(['off', 'revert', 'strict'])
          .default('off')
          .describe('off applies once; revert also undoes edits; strict also refuses them.'),
        ignoreFields: z
          .array(z.string())
          .describe('Paths that others may change, such as spec.ports[*].nodePort.')
          .optional(),
      })
      .optional(),
    outputs: listMap(output, 'name')
      .max(50)
      .describe("Fields of rendered objects to publish in each instance's status.")
      .optional(),
  }),
  { rule: 'has(self.gotemplate) != has(self.helm)', message: 'exactly one of gotemplate or helm must be specified' },
);

const templateStatus = z.object({
  observedGeneration: z.int().optional(),
  phase: z.enum(['Valid', 'Invalid', 'Error']).optional(),
  conditions: conditions.optional(),
});

const keyRef = z.object({
  name: nonEmpty,
  key: nonEmpty,
  namespace: z.string().describe("Defaults to the instance's.").optional(),
});

const objectFieldRef = z.object({
  apiVersion: nonEmpty,
  kind: nonEmpty,
  jsonPath: nonEmpty.describe('A path over the object, or over the list when name is unset.'),
  name: z.string().optional(),
  namespace: z.string().optional(),
  namespaceSelector: labelSelector.optional(),
});

// Status holds a copy of each source, without the rules: the API server would run them on every status write.
const valueSource = z.object({
  secretKeyRef: keyRef.optional(),
  configMapKeyRef: keyRef.optional(),
  objectFieldRef: objectFieldRef.optional(),
});

const checkedObjectFieldRef = withRules(
  objectFieldRef.extend({
    namespaceSelector: withRules(labelSelector, {
      rule: 'has(self.matchLabels) && size(self.matchLabels) > 0 || has(self.matchExpressions) && size(self.matchExpressions) > 0',
      message: 'namespaceSelector must specify a non-empty matchLabels or matchExpressions',
    }).optional(),
  }),
  { rule: "self.jsonPath.startsWith('.')", message: "jsonPath must start with a dot (e.g. '.metadata.name')" },
  {
    rule: "!self.jsonPath.startsWith('{')",
    message: 'jsonPath must not be wrapped in curly braces; the operator wraps the expression internally',
  },
  {
    rule: "!has(self.namespaceSelector) || !has(self.__namespace__) || self.__namespace__ == ''",
    message: 'namespace and namespaceSelector are mutually exclusive',
  },
  {
    rule: "!has(self.namespaceSelector) || !has(self.name) || self.name == ''",
    message: 'namespaceSelector requires LIST mode (name must be empty)',
  },
);

const givenParameter = withRules(
  z.object({
    name: nonEmpty,
    value: z.string().optional(),
    defaultValue: z.string().describe('Used when valueFrom finds nothing.').optional(),
    valueFrom: valueSource
      .extend({ objectFieldRef: checkedObjectFieldRef.optional() })
      .meta({ minProperties: 1, maxProperties: 1 })
      .optional(),
  }),
  {
    rule: 'has(self.value) != has(self.valueFrom)',
    message: 'each parameter must set exactly one of value or valueFrom',
  },
  // Two rules in one: it runs for each parameter of each instance write.
  {
    rule: '!has(self.defaultValue) || has(self.valueFrom) && !has(self.value)',
    message: 'defaultValue is only allowed with valueFrom; value and defaultValue are mutually exclusive',
  },
);

const templateRef = z.object({ name: z.string(), namespace: z.string() });

const instanceSpec = z.object({
  templateRef,
  serviceAccountRef: z
    .object({ name: nonEmpty.max(253) })
    .describe("A ServiceAccount in the instance's namespace, as which parameter sources are read.")
    .optional(),
  // The API server accepts the rules' estimated cost only for a bounded list.
  parameters: listMap(givenParameter, 'name').max(10_000).optional(),
});

const resolvedParameter = z.object({
  name: z.string(),
  value: z.string().optional(),
  valueFrom: valueSource.optional(),
  usedDefault: z.boolean().optional(),
  fallbackReason: z.enum(['AccessDenied', 'SourceNotFound', 'ResolutionFailed']).optional(),
});

const renderedResource = z.object({
  apiVersion: z.string(),
  kind: z.string(),
  name: z.string(),
  namespace: z.string().optional(),
  observedGeneration: z.int().optional(),
  status: z.enum(['', 'Failed']).optional(),
});

const instanceStatus = z.object({
  phase: z.enum(['Ready', 'Failed']).optional(),
  observedGeneration: z.int().optional(),
  conditions: conditions.optional(),
  resolvedTemplateRef: atomic(templateRef.extend({ generation: z.int() })).optional(),
  resolvedParameters: z.array(resolvedParameter).optional(),
  renderedResources: z.array(renderedResource).max(500).describe('The first rendered objects, up to a cap.').optional(),
  renderedCount: z.int().describe('How many objects are rendered in all.').optional(),
  trackedGVKs: z.array(z.string()).optional(),
  matchedNamespaces: z.array(z.string()).max(100).optional(),
  outputs: atomic(z.record(z.string(), stringMap)).optional(),
  outputsObservedAt: timestamp.optional(),
  firstAppliedAt: timestamp.optional(),
  pendingPrune,
});

export type TemplateStatus = z.input<typeof templateStatus>;
export type Template = CustomObject<z.input<typeof templateSpec>, TemplateStatus>;
export type TemplateInstanceStatus = z.input<typeof instanceStatus>;
export type TemplateInstance = CustomObject<z.input<typeof instanceSpec>, TemplateInstanceStatus>;

const api = { group: 'templates.v2.stakater.com', version: 'v2alpha1', scope: 'Namespaced' } as const;

export const crds: CrdDefinition[] = [
  {
    ...api,
    kind: 'Template',
    plural: 'templates',
    description: 'A Go template or Helm chart, with its parameters, that TemplateInstances render.',
    spec: templateSpec,
    status: templateStatus,
    columns: [
      { name: 'Phase', type: 'string', jsonPath: '.status.phase' },
      { name: 'Sync', type: 'string', jsonPath: '.spec.sync.mode' },
      conditionColumn('Message', 'Valid', 'message'),
    ],
  },
  {
    ...api,
    kind: 'TemplateInstance',
    plural: 'templateinstances',
    description: 'Renders a Template with parameters and owns the resulting objects.',
    spec: instanceSpec,
    status: instanceStatus,
    columns: [
      { name: 'Template', type: 'string', jsonPath: '.spec.templateRef.name' },
      { name: 'Phase', type: 'string', jsonPath: '.status.phase' },
      conditionColumn('Reason', 'Ready', 'reason'),
      { name: 'Objects', type: 'integer', jsonPath: '.status.renderedCount' },
      {
        name: 'Message',
        type: 'string',
        jsonPath: '.status.conditions[?(@.status=="False")].message',
        priority: 1,
      },
    ],
  },
];
