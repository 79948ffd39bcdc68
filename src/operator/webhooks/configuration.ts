import type { KubeObject } from '../../kube/objects.ts';

export interface Webhook {
  name: string;
  clientConfig: { url?: string; service?: { name: string; namespace: string }; caBundle?: string };
}

export function webhooksOf(configuration: KubeObject | undefined): Webhook[] {
  return (configuration?.webhooks as Webhook[] | undefined) ?? [];
}

/** The name that the API server expects in the certificate. */
export function hostOf({ clientConfig: { url = '', service } }: Webhook): string {
  return service ? `${service.name}.${service.namespace}.svc` : new URL(url).hostname.replace(/^\[|\]$/g, '');
}

export function splitPem(bundle: string): string[] {
  return bundle.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
}

export function trustedBy({ clientConfig: { caBundle = '' } }: Webhook): string[] {
  return splitPem(Buffer.from(caBundle, 'base64').toString());
}
