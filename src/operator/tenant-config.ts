import { CONFIG, CONFIG_NAME } from '../apis/tenants/names.ts';
import { accountOf, type Settings } from '../engine/settings.ts';
import type { Client } from '../kube/client.ts';
import { isStatus } from '../kube/errors.ts';
import { resourceOf } from '../kube/objects.ts';

const CONFIGS = resourceOf(CONFIG);

/** Helm cannot install an object together with its CRD, so the operator makes this one if it is missing. */
export async function ensureTenantConfig(operator: Client, settings: Settings): Promise<void> {
  const client = operator.unfenced().as(accountOf(settings, 'tenants'));
  const metadata = { namespace: settings.namespace, name: CONFIG_NAME };
  if (await client.get(CONFIGS, metadata, { metadataOnly: true })) return;
  try {
    await client.create(CONFIGS, { ...CONFIG, metadata, spec: {} });
  } catch (error) {
    if (!isStatus(error, 409)) throw error;
  }
}
