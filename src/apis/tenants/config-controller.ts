import type { Context, Controller, Desired, Status, StatusContext } from '../../engine/api.ts';
import { condition } from '../../engine/conditions.ts';
import type { Settings } from '../../engine/settings.ts';
import { isRecord } from '../../kube/objects.ts';
import { compileConfig } from './config.ts';
import { CONFIG, CONFIG_NAME } from './names.ts';
import { namespacePolicy } from './policies/namespaces.ts';
import { nodePortPolicy } from './policies/node-ports.ts';
import { policyObjects } from './policies/policy.ts';
import { roleBindingPolicy } from './policies/role-bindings.ts';
import type { ConfigSpec, IntegrationConfig } from './schema.ts';

function isInForce({ owner: { metadata }, settings }: Context<IntegrationConfig>): boolean {
  return metadata.name === CONFIG_NAME && metadata.namespace === settings.namespace;
}

function desired(context: Context<IntegrationConfig>): Desired<never> {
  if (!isInForce(context)) return { objects: [] };
  const { owner, settings } = context;
  const { spec } = compileConfig(owner.spec ?? {}, settings);
  const policies = [namespacePolicy, roleBindingPolicy, nodePortPolicy];
  return { objects: policies.flatMap((policy) => policyObjects(policy(spec, settings), settings)) };
}

function asksForSomething(value: unknown): boolean {
  if (isRecord(value) && value.enabled === false) return false;
  return typeof value === 'object' && value !== null ? Object.values(value).some(asksForSomething) : Boolean(value);
}

/** While the Templates API is on, `components.templateOperatorV2` has what it asks for. */
function fieldsNotActedOn({ components, integrations, metadata }: ConfigSpec, { templates }: Settings): string[] {
  const sections = { components, integrations, metadata: { groups: metadata?.groups } };
  return Object.entries(sections)
    .flatMap(([section, fields]) =>
      Object.entries(fields ?? {}).flatMap(([field, value]) =>
        asksForSomething(value) ? [`spec.${section}.${field}`] : [],
      ),
    )
    .filter((path) => !templates.enabled || path !== 'spec.components.templateOperatorV2');
}

function status(context: StatusContext<IntegrationConfig, never>): Status | undefined {
  const { owner, report, settings } = context;
  if (!isInForce(context)) {
    const message = `only ${settings.namespace}/${CONFIG_NAME} is read: move these settings there`;
    return { conditions: [condition('Ready', false, 'Ignored', message)] };
  }
  const [unit] = report.units;
  if (!unit) return undefined;
  const { failure } = unit;
  const conditions = [
    condition(
      'Ready',
      !failure,
      failure?.reason ?? 'Applied',
      failure?.message ?? 'the admission policies are applied',
    ),
  ];
  const ignored = fieldsNotActedOn(owner.spec ?? {}, settings);
  if (ignored.length > 0) {
    const message = `not acted on, because Tenon does not include these products: ${ignored.join(', ')}`;
    conditions.push(condition('FieldsIgnored', true, 'NotIncluded', message));
  }
  return { conditions };
}

/**
 * It has no finalizer, and so no teardown: its policies must last as long as the owners' right to create namespaces,
 * and every install has one, which would keep the release's namespace from being deleted.
 */
export const configController: Controller<IntegrationConfig, never> = {
  api: 'tenants',
  kind: CONFIG,
  desired: (context) => Promise.resolve(context).then(desired),
  status: (context) => Promise.resolve(status(context)),
};
