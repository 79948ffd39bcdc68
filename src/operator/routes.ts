import { STRICT_PATH, strictRoute, warmStrictCaches } from '../apis/templates/strict.ts';
import type { Observer } from '../engine/observer.ts';
import type { Reader } from '../engine/reader.ts';
import type { Settings } from '../engine/settings.ts';
import type { Client } from '../kube/client.ts';
import type { AdmissionRequest, AdmissionRoutes } from './admission.ts';
import { QUOTA_PATH, QuotaWebhook } from './quota-webhook.ts';

/** The webhooks of the APIs that are switched on. `reader` reads from memory as the operator's own account. */
export function routesFor(reader: Reader, settings: Settings, client: Client, log: Observer['log']): AdmissionRoutes {
  const quota = new QuotaWebhook(client, settings, log);
  return {
    ...(settings.templates.enabled && { [STRICT_PATH]: strictRoute(reader, settings) }),
    ...(settings.tenants.enabled && { [QUOTA_PATH]: (request: AdmissionRequest) => quota.review(request) }),
  };
}

/** Fills the caches that the routes answer from. A replica is not ready before this succeeds. */
export async function warmRoutes(reader: Reader, settings: Settings): Promise<void> {
  if (settings.templates.enabled) await warmStrictCaches(reader);
}
