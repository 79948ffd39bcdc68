import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Schema } from '../engine/offline/conform.ts';
import type { Definition } from '../engine/offline/kinds.ts';
import { packagePath } from '../engine/package-path.ts';
import type { Resource } from '../kube/objects.ts';

/** Tenon's kinds, from the generated schemas: reading those is far quicker than loading zod. */
export function ownDefinitions(): Definition[] {
  const folder = packagePath('schemas');
  return readdirSync(folder).flatMap((name) => {
    const schema = JSON.parse(readFileSync(join(folder, name), 'utf8')) as Schema & { 'x-resource'?: Resource };
    return schema['x-resource'] ? { resource: schema['x-resource'], schema } : [];
  });
}
