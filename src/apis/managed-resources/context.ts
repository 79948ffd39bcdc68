// The Go types of what a ManagedResource's template sees. Templates use corev1.Namespace's Go field names.
import type { DataField, DataType } from '../../gotemplate/index.ts';

export interface ContextSource {
  readonly name: string;
  readonly type: 'Secret' | 'ConfigMap' | 'KubernetesResource';
}

const string: DataType = { kind: 'string' };
const int64: DataType = { kind: 'int64' };
const time: DataType = { kind: 'time' };
const named = (name: string): DataType => ({ kind: 'string', name });
const pointer = (of: DataType): DataType => ({ kind: 'pointer', of });
const slice = (of: DataType): DataType => ({ kind: 'slice', of });
const struct = (name: string, ...fields: DataField[]): DataType => ({ kind: 'struct', name, fields });
const required = (name: string, key: string, type: DataType): DataField => ({ name, type, json: key });
const optional = (name: string, key: string, type: DataType): DataField => required(name, `${key},omitempty`, type);

const ownerReference = struct(
  'v1.OwnerReference',
  required('APIVersion', 'apiVersion', string),
  required('Kind', 'kind', string),
  required('Name', 'name', string),
  required('UID', 'uid', named('types.UID')),
  optional('Controller', 'controller', pointer({ kind: 'bool' })),
  optional('BlockOwnerDeletion', 'blockOwnerDeletion', pointer({ kind: 'bool' })),
);

const managedFieldsEntry = struct(
  'v1.ManagedFieldsEntry',
  optional('Manager', 'manager', string),
  optional('Operation', 'operation', named('v1.ManagedFieldsOperationType')),
  optional('APIVersion', 'apiVersion', string),
  optional('Time', 'time', pointer(time)),
  optional('FieldsType', 'fieldsType', string),
  optional('FieldsV1', 'fieldsV1', pointer({ kind: 'raw', name: 'v1.FieldsV1' })),
  optional('Subresource', 'subresource', string),
);

const typeMeta = struct('v1.TypeMeta', optional('Kind', 'kind', string), optional('APIVersion', 'apiVersion', string));

const objectMeta = struct(
  'v1.ObjectMeta',
  optional('Name', 'name', string),
  optional('GenerateName', 'generateName', string),
  optional('Namespace', 'namespace', string),
  optional('SelfLink', 'selfLink', string),
  optional('UID', 'uid', named('types.UID')),
  optional('ResourceVersion', 'resourceVersion', string),
  optional('Generation', 'generation', int64),
  optional('CreationTimestamp', 'creationTimestamp,omitzero', time),
  optional('DeletionTimestamp', 'deletionTimestamp', pointer(time)),
  optional('DeletionGracePeriodSeconds', 'deletionGracePeriodSeconds', pointer(int64)),
  optional('Labels', 'labels', { kind: 'map', of: string }),
  // Tenants can write annotations, so a render that reads them has its shape checked.
  { ...optional('Annotations', 'annotations', { kind: 'map', of: string }), noted: true },
  optional('OwnerReferences', 'ownerReferences', slice(ownerReference)),
  optional('Finalizers', 'finalizers', slice(string)),
  optional('ManagedFields', 'managedFields', slice(managedFieldsEntry)),
);

const condition = struct(
  'v1.NamespaceCondition',
  required('Type', 'type', named('v1.NamespaceConditionType')),
  required('Status', 'status', named('v1.ConditionStatus')),
  optional('LastTransitionTime', 'lastTransitionTime', time),
  optional('Reason', 'reason', string),
  optional('Message', 'message', string),
);

const spec = struct('v1.NamespaceSpec', optional('Finalizers', 'finalizers', slice(named('v1.FinalizerName'))));

const status = struct(
  'v1.NamespaceStatus',
  optional('Phase', 'phase', named('v1.NamespacePhase')),
  optional('Conditions', 'conditions', slice(condition)),
);

const namespace = struct(
  'v1.Namespace',
  { name: 'TypeMeta', type: typeMeta, json: ',inline', embedded: true },
  { ...optional('ObjectMeta', 'metadata', objectMeta), embedded: true },
  optional('Spec', 'spec', spec),
  optional('Status', 'status', status),
);

/**
 * The type of the JSON `{ Namespace, Data: { name: value } }`. A Secret's values arrive in base64, and a
 * KubernetesResource that does not exist arrives as null.
 */
export function contextType(data: readonly ContextSource[]): DataType {
  const entries = data.map(({ name, type }) => [name, { kind: type === 'Secret' ? 'base64' : 'object' }] as const);
  return struct(
    'struct { Namespace v1.Namespace; Data map[string]interface {} }',
    { name: 'Namespace', type: namespace },
    { name: 'Data', type: { kind: 'record', entries } },
  );
}
