import type { Settings } from '../../../engine/settings.ts';
import { ANY_TENANT, anyTenantSays, callerMay } from '../facts.ts';
import { CLOSED_PREFIXES, guardedKeys, roleSelectingNames } from '../guarded-keys.ts';
import { TENANT_LABEL } from '../names.ts';
import type { ConfigSpec } from '../schema.ts';
import { cel, isAmong, isExempt, isPrivileged, isReservedName, USER, type Policy } from './policy.ts';

const FIELDS = ['labels', 'annotations'] as const;
const LABEL = `label '${TENANT_LABEL}'`;
const TENANT = 'variables.tenant';
const NAME = 'variables.name';
/** Half of what annotations may hold. In a full namespace Tenon's writes would fail, and hold up a revocation. */
const MOST_METADATA_KIB = 128;

/** CEL: the bytes in the maps that these variables hold. */
const bytesIn = (maps: readonly string[]) =>
  maps.map((map) => `variables.${map}.map(key, size(key) + size(bytes(variables.${map}[key]))).sum()`).join(' + ');

/** CEL for "'alice' cannot 'create' namespace 'web'", and then `rest`. */
const refusal = (...rest: string[]) =>
  [
    cel("'"),
    USER,
    cel("' cannot '"),
    'request.operation.lowerAscii()',
    cel("' namespace '"),
    NAME,
    cel("' "),
    ...rest,
  ].join(' + ');

/**
 * Who may create, change and delete which namespace. An expression can afford two questions to the authorizer,
 * which is why each guarded key has a validation of its own.
 */
export function namespacePolicy(spec: ConfigSpec, settings: Settings): Policy {
  const isDenied = isAmong(spec.accessControl?.namespaceAccessPolicy?.deny?.privilegedNamespaces ?? {});
  const keys = guardedKeys(spec);
  const metadataOf = (object: string, field: string) =>
    `${object} == null ? {} : ${object}.metadata.?${field}.orValue({})`;
  const isClosed = `${cel(CLOSED_PREFIXES)}.exists(prefix, key.startsWith(prefix))`;
  // On creation the guarded keys are compared with the Tenant's. From then on Tenon keeps them, so they are fixed.
  const changed = (field: (typeof FIELDS)[number]) =>
    `(variables.${field}.map(key, key) + variables.old_${field}.map(key, key)).filter(key, ` +
    `variables.${field}[?key] != variables.old_${field}[?key] && ` +
    `(${isClosed} || !variables.creating && key in ${cel(keys[field])}))`;

  return {
    name: 'namespaces',
    matchConstraints: {
      resourceRules: [
        {
          apiGroups: [''],
          apiVersions: ['v1'],
          resources: ['namespaces', 'namespaces/status', 'namespaces/finalize'],
          operations: ['CREATE', 'UPDATE', 'DELETE'],
        },
      ],
    },
    matchConditions: { 'not-exempt': `!${isExempt(settings)} && (${isDenied} || !${isPrivileged(spec)})` },
    variables: {
      creating: "request.operation == 'CREATE'",
      updating: "request.operation == 'UPDATE'",
      name: '(variables.creating ? object : oldObject).metadata.name',
      labels: metadataOf('object', 'labels'),
      annotations: metadataOf('object', 'annotations'),
      old_labels: metadataOf('oldObject', 'labels'),
      old_annotations: metadataOf('oldObject', 'annotations'),
      tenant: `(variables.creating ? variables.labels : variables.old_labels)[?${cel(TENANT_LABEL)}].orValue('')`,
      reserved: isReservedName(NAME, spec, settings),
      ownsAny: callerMay('own', cel(ANY_TENANT)),
      joining: `variables.creating && ${TENANT} != ''`,
      size: bytesIn(FIELDS),
      old_size: bytesIn(FIELDS.map((field) => `old_${field}`)),
      fixedKeys: `request.operation == 'DELETE' ? [] : ${FIELDS.map(changed).join(' + ')}`,
    },
    validations: [
      {
        expression: `!${isDenied} || ${TENANT} == '' && !variables.reserved`,
        message: refusal(cel("because the IntegrationConfig's namespaceAccessPolicy denies it")),
      },
      {
        expression: `${TENANT} != '' || (!variables.creating || variables.reserved) && !variables.ownsAny`,
        message: refusal(
          cel(`without ${LABEL}: `),
          `(variables.creating ? ${cel('create it with that label, set to a Tenant that you own')} : ${cel('ask a cluster administrator')})`,
        ),
      },
      {
        expression: `${TENANT} == '' || ${TENANT} != ${cel(ANY_TENANT)} && ${callerMay('own', TENANT)}`,
        message: refusal(cel(`with ${LABEL} set to '`), TENANT, cel("': ask to be made an owner of that Tenant")),
      },
      {
        expression: `!variables.updating || variables.labels[?${cel(TENANT_LABEL)}] == variables.old_labels[?${cel(TENANT_LABEL)}]`,
        message: refusal(cel(`by changing its ${LABEL}: ask a cluster administrator to move it`)),
      },
      {
        expression:
          `!variables.joining || !variables.reserved && (${callerMay('list-namespace', `${TENANT} + '/' + ${NAME}`)} || ` +
          `!(${NAME} in ${cel(roleSelectingNames(spec))}) && ` +
          `!(${NAME}.endsWith('-sandbox') && ${NAME}.startsWith(${TENANT} + '-') && ${NAME} != ${TENANT} + '-sandbox') && ` +
          `!${anyTenantSays('list-namespace', NAME, settings)})`,
        message: refusal(cel(`with ${LABEL}: the name is reserved, so choose another`)),
      },
      {
        expression: `${TENANT} == '' && !variables.fixedKeys.exists(key, key.startsWith('tenon.dev/')) || variables.fixedKeys == []`,
        message: refusal(
          cel("by changing '"),
          'variables.fixedKeys[0]',
          cel(`', which only the Tenant in its ${LABEL} may set: ask a cluster administrator`),
        ),
      },
      {
        expression: `${TENANT} == '' || variables.size <= ${MOST_METADATA_KIB * 1024} || variables.size <= variables.old_size`,
        message: refusal(
          cel(`with ${LABEL} and over ${MOST_METADATA_KIB} KiB of labels and annotations: use a ConfigMap`),
        ),
      },
      ...FIELDS.flatMap((field) => keys[field].map((key) => onlyAsTenantSays(field, key))),
    ],
  };
}

function onlyAsTenantSays(field: (typeof FIELDS)[number], key: string): Policy['validations'][number] {
  const entry = `${cel(`/${field}/${key}=`)} + variables.${field}[${cel(key)}]`;
  return {
    expression:
      `!variables.joining || !(${cel(key)} in variables.${field}) || ` +
      `${callerMay('set', `${TENANT} + '/' + ${entry}`)} || ${callerMay('set', `${TENANT} + '/' + ${NAME} + ${entry}`)}`,
    message: refusal(cel(`with a value for '${key}' that the Tenant in its ${LABEL} does not give: leave the key out`)),
  };
}
