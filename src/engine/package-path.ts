import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** The path of a file that ships in this package. */
export function packagePath(...segments: string[]): string {
  return join(dirname(createRequire(import.meta.url).resolve('tenon-operator/package.json')), ...segments);
}
