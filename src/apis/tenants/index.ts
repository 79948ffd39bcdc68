import type { Controller } from '../../engine/api.ts';
import { configController } from './config-controller.ts';
import { quotaController } from './quota-controller.ts';
import { tenantController } from './tenant-controller.ts';

export const controllers: Controller[] = [configController, quotaController, tenantController];
