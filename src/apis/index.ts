import type { Controller } from '../engine/api.ts';
import type { Settings } from '../engine/settings.ts';
import { controllers as managedResources } from './managed-resources/index.ts';
import { controllers as onboarding } from './onboarding/index.ts';
import { controllers as templates } from './templates/index.ts';
import { controllers as tenants } from './tenants/index.ts';

export function controllersFor(settings: Settings): Controller[] {
  return [...templates, ...managedResources, ...tenants, ...onboarding].filter(({ api }) => settings[api].enabled);
}
