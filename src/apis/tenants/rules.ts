import { Failure, messageOf } from '../../engine/failure.ts';
import { compileRegex } from '../../gotemplate/index.ts';
import type { Config } from './config.ts';
import type { TenantSpec } from './schema.ts';

type Rule = (spec: TenantSpec, config: Config) => string | undefined;

/** An empty list is no rule, while a list of the empty name is one. */
const joined = (entries: string[] | undefined) => (entries?.length ? entries.join(',') : undefined);
const when = (flag: boolean | undefined) => (flag ? 'true' : undefined);

/**
 * A tenant's rules ride on its namespaces as these annotations, where the policies of
 * chart/templates/tenants/rules.yaml read them. So a request costs the same however many tenants there are.
 */
const RULES: Record<string, Rule> = {
  'tenon.dev/allowed-storage-classes': (spec) => joined(spec.storageClasses?.allowed),
  'tenon.dev/allowed-ingress-classes': (spec) => joined(spec.ingressClasses?.allowed),
  'tenon.dev/allowed-priority-classes': (spec) => joined(spec.podPriorityClasses?.allowed),
  'tenon.dev/allowed-registries': (spec) => joined(spec.imageRegistries?.allowed),
  'tenon.dev/denied-service-accounts': (spec) => joined(spec.serviceAccounts?.denied),
  'tenon.dev/allowed-hosts': (spec) => joined(spec.hostValidationConfig?.allowed),
  'tenon.dev/allowed-hosts-regex': (spec) => validRegex(spec.hostValidationConfig?.allowedRegex),
  'tenon.dev/deny-wildcard-hosts': (spec) => when(spec.hostValidationConfig?.denyWildcards),
  'tenon.dev/deny-host-ports': (_, config) => when(config.spec.tenantPolicies?.network?.disableHostPorts),
};

export const RULE_ANNOTATIONS = Object.keys(RULES);

export function ruleAnnotations(spec: TenantSpec, config: Config): Record<string, string> {
  const annotations: Record<string, string> = {};
  for (const [key, rule] of Object.entries(RULES)) {
    const value = rule(spec, config);
    if (value !== undefined) annotations[key] = value;
  }
  return annotations;
}

/** The CRD refuses an invalid one too, but a file has not been through it. */
function validRegex(source: string | undefined): string | undefined {
  if (!source) return undefined;
  try {
    compileRegex(source);
    return source;
  } catch (error) {
    throw new Failure('InvalidSpec', `spec.hostValidationConfig.allowedRegex: ${messageOf(error)}`);
  }
}
