import type { Client, Target } from '../kube/client.ts';
import { type KubeObject, type Resource, resourceOf } from '../kube/objects.ts';
import { WatchCache } from '../kube/watch-cache.ts';

/** The name and namespace of the Helm release, after which the operator's own objects are named. */
export interface Release {
  namespace: string;
  release: string;
}

export const CONFIG_MAPS = resourceOf({ apiVersion: 'v1', kind: 'ConfigMap' });
export const SECRETS = resourceOf({ apiVersion: 'v1', kind: 'Secret' });
export const WEBHOOK_CONFIGURATIONS = resourceOf(
  { apiVersion: 'admissionregistration.k8s.io/v1', kind: 'ValidatingWebhookConfiguration' },
  { namespaced: false },
);

export const OPERATOR_MANAGER = 'tenon-operator';

export function ownObject({ namespace, release }: Release, suffix: string): Required<Target> {
  return { namespace, name: `${release}-${suffix}` };
}

export function watchObject(client: Client, resource: Resource, target: Target, onChange: () => void): WatchCache {
  return new WatchCache(client, resource, { ...target, transform: (object) => object, onChange });
}

export function secretValue(secret: KubeObject | undefined, key: string): string {
  return Buffer.from((secret?.data as Record<string, string> | undefined)?.[key] ?? '', 'base64').toString();
}

/** Replaces `previous`, or creates the Secret if there was none. A replica that loses the race gets a 409. */
export function writeSecret(
  client: Client,
  target: Target,
  values: Record<string, string>,
  previous?: KubeObject,
): Promise<KubeObject> {
  const data = Object.entries(values).map(([key, value]) => [key, Buffer.from(value).toString('base64')] as const);
  const secret = {
    apiVersion: 'v1',
    kind: 'Secret',
    // No object has version 1, so the apply can only create.
    metadata: { ...target, resourceVersion: previous?.metadata.resourceVersion ?? '1' },
    data: Object.fromEntries(data),
  };
  return client.apply(SECRETS, secret, { fieldManager: OPERATOR_MANAGER });
}
