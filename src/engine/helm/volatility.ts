import { isDeepStrictEqual, promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { identityOf, refOf, type KubeObject } from '../../kube/objects.ts';

/** What some template text might call. A false alarm costs one more run of Helm. */
export interface Volatility {
  random: boolean;
  clock: boolean;
}

const RANDOM_CALL =
  /\b(rand[A-Z]|gen[A-Z]|uuidv4|htpasswd|bcrypt|encryptAES|shuffle)|\b(keys|values)\s{1,9}[.$(]|\|\s{0,9}(keys|values)\b/;
const CLOCK_CALL = /(\{\{-?|[(|=])\s{0,9}(now|ago)\b|\bnow\s{0,9}([|)]|-?\}\})/;
const PACKED_SUBCHART = '.tgz\0';
const MAX_SCANNED_BYTES = 32 << 20;

export function volatilityOfText(text: string): Volatility {
  return { random: RANDOM_CALL.test(text), clock: CLOCK_CALL.test(text) };
}

/** Assumes the worst of what it cannot see into. */
export async function volatilityOfArchive(archive: Buffer): Promise<Volatility> {
  const tar = await promisify(gunzip)(archive, { maxOutputLength: MAX_SCANNED_BYTES }).catch(() => undefined);
  return !tar || tar.includes(PACKED_SUBCHART)
    ? { random: true, clock: true }
    : volatilityOfText(tar.toString('latin1'));
}

/** The objects of one run that another run did not repeat. */
export function unrepeated(objects: readonly KubeObject[], again: readonly KubeObject[]): Set<KubeObject> {
  const repeats = new Map(again.map((object) => [identityOf(refOf(object)), object]));
  return new Set(objects.filter((object) => !isDeepStrictEqual(object, repeats.get(identityOf(refOf(object))))));
}
