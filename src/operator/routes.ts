import { STRICT_PATH, strictRoute, warmStrictCaches } from '../apis/templates/strict.ts';
import type { Reader } from '../engine/reader.ts';
import type { Settings } from '../engine/settings.ts';
import type { AdmissionRoutes } from './admission.ts';

/** The webhooks of the APIs that are switched on. `reader` reads from memory as the operator's own account. */
export function routesFor(reader: Reader, settings: Settings): AdmissionRoutes {
  return {
    ...(settings.templates.enabled && { [STRICT_PATH]: strictRoute(reader, settings) }),
  };
}

/** Fills the caches that the routes answer from. A replica is not ready before this succeeds. */
export async function warmRoutes(reader: Reader, settings: Settings): Promise<void> {
  if (settings.templates.enabled) await warmStrictCaches(reader);
}
