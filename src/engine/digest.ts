import { createHmac, hash } from 'node:crypto';
import { stringifyJson } from '../kube/json.ts';
import type { Render } from './render/contract.ts';

/** 96 bits of SHA-256, as text that is safe in an annotation. */
export function digest(value: unknown): string {
  return hash('sha256', stringifyJson(value), 'hex').slice(0, 24);
}

/** By the owner's name and not its UID, so that a restore from backup keeps the passwords. */
export function seeded(render: Render, secretKey: string | Buffer, ownerKey: string, unit: string): Render {
  return (request) => {
    const seed = createHmac('sha256', secretKey).update(`${ownerKey}/${unit}`).digest('hex');
    return render({ ...request, seed });
  };
}
