import type { Controller } from '../engine/api.ts';
import type { Settings } from '../engine/settings.ts';
import { controllers as managedResources } from './managed-resources/index.ts';
import { controllers as templates } from './templates/index.ts';

export function controllersFor(settings: Settings): Controller[] {
  return [...templates, ...managedResources].filter(({ api }) => settings[api].enabled);
}
