import type { Settings } from '../../../engine/settings.ts';
import { RBAC_GROUP } from '../../../kube/rbac.ts';
import { anyTenantSays } from '../facts.ts';
import { BINDING_PREFIX, TENANT_LABEL } from '../names.ts';
import type { ConfigSpec } from '../schema.ts';
import { cel, isExempt, isPrivileged, isReservedName, type Policy } from './policy.ts';

/** A policy can afford 28 questions to the authorizer, and an expression two. */
const MOST_NEW_SUBJECTS = 20;

/** CEL: a binding's subjects as `<User|Group|Namespace>/<name>`, with each ServiceAccount as its namespace. */
const subjectsOf = (object: string) =>
  `${object}.?subjects.orValue([]).map(subject, ` +
  "subject.kind == 'ServiceAccount' ? 'Namespace/' + subject.?namespace.orValue(request.namespace) : " +
  "subject.kind + '/' + subject.name)";

/** CEL: the namespace behind a user or group that stands for ServiceAccounts, in the same form. */
const accountNamespace = (subject: string) =>
  `(${subject}.matches('^(User/system:serviceaccount|Group/system:serviceaccounts):') ? 'Namespace/' + ${subject}.split(':')[2] : ${subject})`;

/** In a tenant's namespace, rights go only to that tenant's members and ServiceAccounts. */
export function roleBindingPolicy(spec: ConfigSpec, settings: Settings): Policy {
  const isIncluded = (subject: string) =>
    anyTenantSays('include', `variables.tenant + '/' + ${accountNamespace(subject)}`, settings);
  return {
    name: 'role-bindings',
    matchConstraints: {
      namespaceSelector: { matchExpressions: [{ key: TENANT_LABEL, operator: 'Exists' }] },
      resourceRules: [
        { apiGroups: [RBAC_GROUP], apiVersions: ['v1'], resources: ['rolebindings'], operations: ['CREATE', 'UPDATE'] },
      ],
    },
    matchConditions: {
      'not-exempt': `!${isExempt(settings)} && !${isReservedName('request.namespace', spec, settings)} && !${isPrivileged(spec)}`,
    },
    variables: {
      tenant: `namespaceObject.metadata.labels[${cel(TENANT_LABEL)}]`,
      before: `oldObject == null ? [] : ${subjectsOf('oldObject')}`,
      added: `${subjectsOf('object')}.filter(name, name != 'Namespace/' + request.namespace && !(name in variables.before))`,
    },
    validations: [
      {
        expression: `!object.metadata.name.startsWith(${cel(BINDING_PREFIX)})`,
        message: cel(`RoleBindings whose names start with '${BINDING_PREFIX}' are the Tenant's: choose another name`),
      },
      {
        expression: `size(variables.added) <= ${MOST_NEW_SUBJECTS}`,
        message: cel(`add at most ${MOST_NEW_SUBJECTS} subjects from outside the namespace to a RoleBinding at a time`),
      },
      ...Array.from({ length: MOST_NEW_SUBJECTS }, (_, index) => ({
        expression: `size(variables.added) <= ${index} || ${isIncluded(`variables.added[${index}]`)}`,
        message: [
          `variables.added[${index}]`,
          cel(" is not part of Tenant '"),
          'variables.tenant',
          cel(`', which the namespace's label '${TENANT_LABEL}' names: bind only its members and ServiceAccounts`),
        ].join(' + '),
      })),
    ],
  };
}
