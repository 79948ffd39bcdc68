import { z } from 'zod';
import { intOrString } from './crd.ts';

const QUANTITY = String.raw`^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$`;

/** Amounts by resource name, such as `requests.cpu: 500m`. */
export const resourceList = z.record(z.string(), intOrString.meta({ ...intOrString.meta(), pattern: QUANTITY }));

export const resourceQuotaSpec = z.object({
  hard: resourceList.optional(),
  scopes: z.array(z.string()).optional(),
  scopeSelector: z
    .object({
      matchExpressions: z
        .array(z.object({ scopeName: z.string(), operator: z.string(), values: z.array(z.string()).optional() }))
        .optional(),
    })
    .optional(),
});

export const limitRangeSpec = z.object({
  limits: z.array(
    z.object({
      type: z.string(),
      default: resourceList.optional(),
      defaultRequest: resourceList.optional(),
      max: resourceList.optional(),
      min: resourceList.optional(),
      maxLimitRequestRatio: resourceList.optional(),
    }),
  ),
});

export type ResourceList = z.input<typeof resourceList>;
