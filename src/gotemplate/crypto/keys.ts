import type { KeyObject } from 'node:crypto';
import { FunctionError } from '../errors.ts';
import { nodeCrypto } from '../lazy.ts';
import type { Context } from '../runtime/context.ts';
import { childrenOf, contentOf, encode, fromPem, objectIdentifier, sequence, Tag, toPem } from './der.ts';

/** For each kind of key: how many milliseconds it usually takes, and how to make one. */
const GENERATORS = {
  rsa2048: [130, () => nodeCrypto().generateKeyPairSync('rsa', { modulusLength: 2048 })],
  rsa: [700, () => nodeCrypto().generateKeyPairSync('rsa', { modulusLength: 4096 })],
  dsa: [500, () => nodeCrypto().generateKeyPairSync('dsa', { modulusLength: 2048, divisorLength: 256 })],
  ecdsa: [1, () => nodeCrypto().generateKeyPairSync('ec', { namedCurve: 'P-256' })],
  ed25519: [1, () => nodeCrypto().generateKeyPairSync('ed25519')],
} as const;

export const ED25519 = '1.3.101.112';
const STEPS_TO_READ_A_KEY = 20_000;
const ZERO = Buffer.of(Tag.integer, 1, 0);

/** An Ed25519 key is any 32 bytes, so it can stand in for every kind at no cost. It is never applied. */
function standInKey(context: Context, kind: string): KeyObject {
  context.step(STEPS_TO_READ_A_KEY);
  const secret = encode(Tag.octetString, encode(Tag.octetString, Buffer.from(kind.padEnd(32))));
  const key = sequence(ZERO, sequence(objectIdentifier(ED25519)), secret);
  return nodeCrypto().createPrivateKey({ key, format: 'der', type: 'pkcs8' });
}

export function generateKey(context: Context, kind: keyof typeof GENERATORS): KeyObject {
  const [milliseconds, generate] = GENERATORS[kind];
  context.planKey(milliseconds);
  if (context.wantsStandIn()) return standInKey(context, kind);
  return context.slow(milliseconds, generate).privateKey;
}

/** The SubjectPublicKeyInfo of a private key, and the bytes of the public key within it. */
export function publicPart(key: KeyObject): { info: Buffer; bytes: Buffer } {
  const info = nodeCrypto().createPublicKey(key).export({ format: 'der', type: 'spki' });
  return { info, bytes: contentOf(childrenOf(info)[1] as Buffer).subarray(1) };
}

/** Node exports DSA keys only as PKCS #8, and Sprig writes OpenSSL's older form. */
function dsaToPem(key: KeyObject): string {
  const [, algorithm, secret] = childrenOf(key.export({ format: 'der', type: 'pkcs8' }));
  const parameters = childrenOf(childrenOf(algorithm)[1]);
  return toPem('DSA PRIVATE KEY', sequence(ZERO, ...parameters, publicPart(key).bytes, ...childrenOf(secret)));
}

export function keyToPem(key: KeyObject): string {
  const kind = key.asymmetricKeyType;
  if (kind === 'dsa') return dsaToPem(key);
  return key.export({ format: 'pem', type: kind === 'rsa' ? 'pkcs1' : kind === 'ec' ? 'sec1' : 'pkcs8' }) as string;
}

/** `fromPem` for text that a template chose. */
export function readPem(context: Context, text: string): ReturnType<typeof fromPem> {
  context.step(STEPS_TO_READ_A_KEY + text.length * 16);
  return fromPem(text);
}

export function keyFromPem(context: Context, text: string): KeyObject {
  const block = readPem(context, text);
  if (!block) throw new FunctionError('no PEM data in input');
  const { label, der } = block;
  if (!/(?:^| )PRIVATE KEY$/.test(label)) throw new FunctionError(`no private key data in PEM block of type ${label}`);
  const algorithm = label.slice(0, -'PRIVATE KEY'.length).trimEnd();
  if (!['', 'RSA', 'EC', 'DSA'].includes(algorithm)) throw new FunctionError(`invalid private key type ${label}`);
  try {
    return nodeCrypto().createPrivateKey(toPem(label, der));
  } catch {
    const task = algorithm === '' ? 'decoding PEM as PKCS#8' : `parsing ${algorithm} private key from PEM`;
    throw new FunctionError(`${task}: malformed key`);
  }
}
