// What API discovery would say, with no cluster to ask.
import { UnknownKindError } from '../../kube/errors.ts';
import { groupOf, isRecord, type Kind, type KubeObject, type Resource } from '../../kube/objects.ts';
import { groupKindOf } from '../record.ts';
import type { Schema } from './conform.ts';

export const KUBERNETES_VERSION = 'v1.34.0';

/** Each stable version's namespaced kinds, then its cluster-scoped ones. */
const BUILT_IN: Record<string, [namespaced: string, cluster?: string]> = {
  v1: [
    'ConfigMap Endpoints Event LimitRange PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount',
    'Namespace Node PersistentVolume',
  ],
  'admissionregistration.k8s.io/v1': [
    '',
    'MutatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration',
  ],
  'apiextensions.k8s.io/v1': ['', 'CustomResourceDefinition'],
  'apiregistration.k8s.io/v1': ['', 'APIService'],
  'apps/v1': ['ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet'],
  'autoscaling/v1': ['HorizontalPodAutoscaler'],
  'autoscaling/v2': ['HorizontalPodAutoscaler'],
  'batch/v1': ['CronJob Job'],
  'certificates.k8s.io/v1': ['', 'CertificateSigningRequest'],
  'coordination.k8s.io/v1': ['Lease'],
  'discovery.k8s.io/v1': ['EndpointSlice'],
  'events.k8s.io/v1': ['Event'],
  'flowcontrol.apiserver.k8s.io/v1': ['', 'FlowSchema PriorityLevelConfiguration'],
  'networking.k8s.io/v1': ['Ingress NetworkPolicy', 'IngressClass IPAddress ServiceCIDR'],
  'node.k8s.io/v1': ['', 'RuntimeClass'],
  'policy/v1': ['PodDisruptionBudget'],
  'rbac.authorization.k8s.io/v1': ['Role RoleBinding', 'ClusterRole ClusterRoleBinding'],
  'resource.k8s.io/v1': ['ResourceClaim ResourceClaimTemplate', 'DeviceClass ResourceSlice'],
  'scheduling.k8s.io/v1': ['', 'PriorityClass'],
  'storage.k8s.io/v1': ['CSIStorageCapacity', 'CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass'],
};

/** A custom kind, in one version. */
export interface Definition {
  resource: Resource;
  schema?: Schema;
}

interface CrdSpec {
  group?: string;
  scope?: string;
  names?: { kind?: string; plural?: string };
  versions?: { name: string; served?: boolean; schema?: { openAPIV3Schema?: Schema } }[];
}

function pluralOf(kind: string): string {
  const name = kind.toLowerCase();
  if (name === 'endpoints') return name;
  return /(s|x|ch|sh)$/.test(name) ? `${name}es` : `${name.replace(/(?<![aeiou])y$/, 'ie')}s`;
}

function resourceOf({ apiVersion, kind }: Kind, namespaced: boolean, plural = pluralOf(kind)): Resource {
  return { apiVersion, kind, group: groupOf(apiVersion), plural, namespaced };
}

function builtInKinds(apiVersion: string): string[][] {
  return Object.hasOwn(BUILT_IN, apiVersion)
    ? BUILT_IN[apiVersion]!.map((names) => (names ? names.split(' ') : []))
    : [];
}

export function builtInResources(): Resource[] {
  return Object.keys(BUILT_IN).flatMap((apiVersion) =>
    builtInKinds(apiVersion).flatMap((kinds, scope) =>
      kinds.map((kind) => resourceOf({ apiVersion, kind }, scope === 0)),
    ),
  );
}

export const isDefinition = ({ apiVersion, kind }: Kind): boolean =>
  kind === 'CustomResourceDefinition' && groupOf(apiVersion) === 'apiextensions.k8s.io';

/** Nothing, unless the object is a CustomResourceDefinition. */
export function definitionsIn(object: KubeObject): Definition[] {
  if (!isDefinition(object)) return [];
  const { group, scope, names, versions } = (object.spec ?? {}) as CrdSpec;
  const { kind, plural } = names ?? {};
  if (typeof kind !== 'string' || !Array.isArray(versions)) return [];
  return versions
    .filter((version) => isRecord(version) && version.served)
    .map(({ name, schema }) => ({
      resource: resourceOf({ apiVersion: `${group}/${name}`, kind }, scope !== 'Cluster', plural),
      schema: schema?.openAPIV3Schema,
    }));
}

/** A kind that is neither built in nor defined is taken to be installed, and namespaced unless its name says not. */
export function assumeResource(kind: Kind, defined: Iterable<Definition>): { resource: Resource; guessed: boolean } {
  const scope = builtInKinds(kind.apiVersion).findIndex((kinds) => kinds.includes(kind.kind));
  if (scope >= 0) return { resource: resourceOf(kind, scope === 0), guessed: false };
  const group = groupOf(kind.apiVersion);
  const isKnownGroup = Object.keys(BUILT_IN).some((version) => groupOf(version) === group);
  const inOtherVersion = [...defined].some((other) => groupKindOf(other.resource) === groupKindOf(kind));
  // A custom group always has a dot in it.
  if (isKnownGroup || inOtherVersion || !group.includes('.')) throw new UnknownKindError(kind.kind, kind.apiVersion);
  return { resource: resourceOf(kind, !/^Cluster[A-Z]/.test(kind.kind)), guessed: true };
}
