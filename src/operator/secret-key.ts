import { randomBytes } from 'node:crypto';
import type { Client } from '../kube/client.ts';
import { isStatus } from '../kube/errors.ts';
import { ownObject, type Release, SECRETS, secretValue, writeSecret } from './own-objects.ts';

/** Random template functions derive from this. The operator creates it, not Helm, so that it survives an uninstall. */
export async function loadSecretKey(client: Client, release: Release): Promise<string> {
  const target = ownObject(release, 'key');
  const secret =
    (await client.get(SECRETS, target)) ??
    (await writeSecret(client, target, { key: randomBytes(32).toString('hex') }).catch((error: unknown) => {
      if (isStatus(error, 409)) return client.get(SECRETS, target);
      throw error;
    }));
  const key = secretValue(secret, 'key');
  if (key) return key;
  throw new Error(
    `the Secret ${target.namespace}/${target.name} has no entry "key": restore it from a backup, ` +
      'or delete the Secret to get a new key, which changes every generated password',
  );
}
