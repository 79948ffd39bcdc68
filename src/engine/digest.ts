import { nodeCrypto, once } from '../gotemplate/lazy.ts';
import { intern } from '../kube/intern.ts';
import { stringifyJson } from '../kube/json.ts';
import type { Render } from './render/contract.ts';

/** 96 bits of SHA-256, as text that is safe in an annotation. */
export function digest(value: unknown): string {
  return intern(nodeCrypto().hash('sha256', stringifyJson(value), 'hex').slice(0, 24));
}

/** By the owner's name and not its UID, so that a restore from backup keeps the passwords. */
export function seeded(render: Render, secretKey: string | Buffer, ownerKey: string, unit: string): Render {
  const subject = `${ownerKey}/${unit}`;
  const seed = once(() => nodeCrypto().createHmac('sha256', secretKey).update(subject).digest('hex'));
  return (request) => render({ ...request, subject, seed });
}
