import { createRequire } from 'node:module';
import type * as NodeCrypto from 'node:crypto';

/** Computes a value on first use. */
export function once<Result>(compute: () => Result): () => Result {
  let result: Result | undefined;
  return () => (result ??= compute());
}

/** A library that loads when a template first needs it. Rendering is synchronous, so `import()` would not do. */
export function lazyModule<Module>(name: string): () => Module {
  return once(() => createRequire(import.meta.url)(name) as Module);
}

export const nodeCrypto = lazyModule<typeof NodeCrypto>('node:crypto');
