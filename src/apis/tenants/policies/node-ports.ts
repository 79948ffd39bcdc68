import type { Settings } from '../../../engine/settings.ts';
import type { ConfigSpec } from '../schema.ts';
import { cel, isAmong, isPrivilegedName, type Policy } from './policy.ts';

/** It exists while it is off too, since a new IntegrationConfig could not prune what a deleted one made. */
export function nodePortPolicy(spec: ConfigSpec, settings: Settings): Policy {
  const isNodePort = (object: string) => `${object} != null && ${object}.spec.?type.orValue('') == 'NodePort'`;
  return {
    name: 'node-ports',
    matchConstraints: {
      resourceRules: [
        { apiGroups: [''], apiVersions: ['v1'], resources: ['services'], operations: ['CREATE', 'UPDATE'] },
      ],
    },
    matchConditions: {
      'switched-on': String(spec.tenantPolicies?.network?.disableNodePortServices === true),
      'not-exempt': `!${isAmong({ groups: settings.bypassedGroups })} && !${isPrivilegedName('request.namespace', spec)}`,
    },
    variables: {},
    validations: [
      {
        expression: `!(${isNodePort('object')}) || ${isNodePort('oldObject')}`,
        message: cel('NodePort Services are disabled on this cluster: use a ClusterIP Service and an Ingress'),
      },
    ],
  };
}
