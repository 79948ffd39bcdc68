import { z } from 'zod';
import type { PendingPrune } from './brake.ts';

const text = z.string().optional();

/** For the status of every owner that has a `brakeSubject`. */
export const pendingPrune = z
  .object({ token: text, held: text, approved: text } satisfies Record<keyof PendingPrune, unknown>)
  .describe('What the deletion brake holds, or was told to let through: the start of each UID.')
  .optional();
