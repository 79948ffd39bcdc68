import { accountOf, serviceAccountUser, type Settings } from '../../../engine/settings.ts';
import type { KubeObject } from '../../../kube/objects.ts';
import { privilegedAccounts, privilegedNamespaces, reservedNames, SYSTEM_PREFIX } from '../config.ts';
import type { ConfigSpec } from '../schema.ts';

export interface Policy {
  name: string;
  matchConstraints: object;
  /** By name; all must hold for the policy to run. */
  matchConditions: Record<string, string>;
  /** Each may use those before it, and is evaluated only if needed. */
  variables: Record<string, string>;
  /** The first that is false gives the refusal. `message` is CEL too. */
  validations: { expression: string; message: string }[];
}

/** A CEL literal. JSON's strings and lists are CEL's, so a user's text stays text. */
export const cel = (value: string | readonly string[]): string => JSON.stringify(value);

const anyOf = (terms: string[]): string => `(${terms.join(' || ') || 'false'})`;
const matches = (subject: string, sources: string[]) => sources.map((source) => `${subject}.matches(${cel(source)})`);

export const USER = 'request.userInfo.username';

export function isAmong({ users, groups }: { users?: string[]; groups?: string[] }): string {
  return anyOf([
    ...(users?.length ? [`${USER} in ${cel(users)}`] : []),
    ...(groups?.length ? [`request.userInfo.?groups.orValue([]).exists(group, group in ${cel(groups)})`] : []),
  ]);
}

/** The last name is theirs when the controller manager runs without --use-service-account-credentials. */
const CLEANUP_CONTROLLERS = [
  serviceAccountUser('kube-system', 'namespace-controller'),
  serviceAccountUser('kube-system', 'generic-garbage-collector'),
  'system:kube-controller-manager',
];

/** Tenon's accounts have only what an administrator granted them, and keep untrusted owners from using it. */
export function isExempt(settings: Settings): string {
  const accounts = (['tenants', 'templates', 'managedResources', 'onboarding'] as const).map((api) =>
    accountOf(settings, api),
  );
  return isAmong({ users: [...accounts, ...CLEANUP_CONTROLLERS, 'system:apiserver'], groups: settings.bypassedGroups });
}

export function isPrivileged(spec: ConfigSpec): string {
  const serviceAccounts = anyOf(matches(USER, privilegedAccounts(spec, 'serviceAccounts')));
  return anyOf([
    isAmong({ groups: spec.accessControl?.privileged?.groups }),
    ...matches(USER, privilegedAccounts(spec, 'users')),
    `${USER}.startsWith('system:serviceaccount:') && ${serviceAccounts}`,
    "authorizer.group('*').resource('*').check('*').allowed()",
  ]);
}

export function isPrivilegedName(name: string, spec: ConfigSpec): string {
  return anyOf(matches(name, privilegedNamespaces(spec)));
}

export function isReservedName(name: string, spec: ConfigSpec, settings: Settings): string {
  return anyOf([
    `${name}.startsWith(${cel(SYSTEM_PREFIX)})`,
    `${name} in ${cel(reservedNames(settings))}`,
    isPrivilegedName(name, spec),
  ]);
}

/** The policy and its binding. */
export function policyObjects(policy: Policy, { release }: Settings): KubeObject[] {
  const apiVersion = 'admissionregistration.k8s.io/v1';
  const metadata = { name: `${release}-${policy.name}` };
  const named = (expressions: Record<string, string>) =>
    Object.keys(expressions).length > 0
      ? Object.entries(expressions).map(([name, expression]) => ({ name, expression }))
      : undefined;
  const spec = {
    failurePolicy: 'Fail',
    matchConstraints: policy.matchConstraints,
    matchConditions: named(policy.matchConditions),
    variables: named(policy.variables),
    validations: policy.validations.map(({ expression, message }) => ({
      expression,
      messageExpression: message,
      reason: 'Forbidden',
    })),
  };
  const enforcing = { policyName: metadata.name, validationActions: ['Deny'] };
  return [
    { apiVersion, kind: 'ValidatingAdmissionPolicy', metadata, spec },
    { apiVersion, kind: 'ValidatingAdmissionPolicyBinding', metadata, spec: enforcing },
  ];
}
