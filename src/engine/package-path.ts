import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The path of a file that ships in this package. The bundler moves this code, so the root is looked for. */
export function packagePath(...segments: string[]): string {
  let root = import.meta.dirname;
  while (!existsSync(join(root, 'package.json')) && root !== dirname(root)) root = dirname(root);
  return join(root, ...segments);
}
