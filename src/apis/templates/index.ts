import type { Controller } from '../../engine/api.ts';
import { instanceController } from './instance.ts';
import { templateController } from './template.ts';

export const controllers: Controller[] = [templateController, instanceController];
