import { formatUuid, parseUuid, uuidNanos, uuidVersion } from '../../crypto/uuid.ts';
import { FunctionError } from '../../errors.ts';
import { nodeCrypto } from '../../lazy.ts';
import { quote } from '../../strconv/quote.ts';
import { localInstant } from '../../time/instant.ts';
import { timeValue } from '../../time/types.ts';
import { toBuffer } from '../../values/bytes.ts';
import { INT, STRING } from '../../values/types.ts';
import { define, ignoringErrors, type FunctionTable } from '../define.ts';
import { randomBase64 } from '../random.ts';

const NAMESPACES = new Map([
  ['dns', '6ba7b810-9dad-11d1-80b4-00c04fd430c8'],
  ['url', '6ba7b811-9dad-11d1-80b4-00c04fd430c8'],
  ['oid', '6ba7b812-9dad-11d1-80b4-00c04fd430c8'],
  ['x500', '6ba7b814-9dad-11d1-80b4-00c04fd430c8'],
]);

function readNamespace(namespace: string): Buffer {
  try {
    return parseUuid(NAMESPACES.get(namespace.toLowerCase()) ?? namespace);
  } catch {
    throw new FunctionError(
      `invalid namespace ${quote(namespace)}: must be one of dns, url, oid, x500 or a valid UUID`,
    );
  }
}

function nameBased(version: number, hash: string) {
  return define([STRING, STRING], function (namespace, name) {
    this.step(100 + (name.length >> 4));
    return formatUuid(
      nodeCrypto().createHash(hash).update(readNamespace(namespace)).update(toBuffer(name)).digest(),
      version,
    );
  });
}

export const identifierFunctions = {
  randBytes: define([INT], function (count) {
    return randomBase64(this, Math.max(count, 0));
  }),
  uuidv3: nameBased(3, 'md5'),
  uuidv5: nameBased(5, 'sha1'),
  uuidv7: define([], function () {
    const bytes = this.wantsStandIn() ? Buffer.alloc(16) : nodeCrypto().randomBytes(16);
    bytes.writeUIntBE(this.now(), 0, 6);
    this.step(100);
    return formatUuid(bytes, 7);
  }),
  uuidNil: define([], () => '00000000-0000-0000-0000-000000000000'),
  isUUID: ignoringErrors(
    define([STRING], (text) => {
      parseUuid(text);
      return text.length !== 38 || (text.startsWith('{') && text.endsWith('}'));
    }),
    () => false,
  ),
  uuidVersion: define([STRING], (text) => uuidVersion(parseUuid(text))),
  uuidTime: define([STRING], (text) => timeValue(localInstant(uuidNanos(parseUuid(text))))),
} satisfies FunctionTable;
