import type { KeyObject, X509Certificate } from 'node:crypto';
import { FunctionError } from '../errors.ts';
import { nodeCrypto } from '../lazy.ts';
import { narrowed, type Address } from '../net/address.ts';
import type { Context } from '../runtime/context.ts';
import { quote } from '../strconv/quote.ts';
import { HOUR, MILLISECOND } from '../time/duration.ts';
import { localInstant, readClock } from '../time/instant.ts';
import { formatTime } from '../time/layout.ts';
import { isAscii, toBuffer } from '../values/bytes.ts';
import { childrenOf, contentOf, encode, objectIdentifier, sequence, Tag, toPem } from './der.ts';
import { ED25519, publicPart, readPem } from './keys.ts';

export interface Subject {
  readonly commonName: string;
  readonly addresses: readonly Address[];
  readonly dnsNames: readonly string[];
  readonly daysValid: number;
  readonly isAuthority: boolean;
}

export interface Authority {
  readonly certificate: X509Certificate;
  readonly key: KeyObject;
}

const OID = {
  commonName: '2.5.4.3',
  subjectKeyId: '2.5.29.14',
  keyUsage: '2.5.29.15',
  alternativeNames: '2.5.29.17',
  basicConstraints: '2.5.29.19',
  authorityKeyId: '2.5.29.35',
  extendedKeyUsage: '2.5.29.37',
  serverAuth: '1.3.6.1.5.5.7.3.1',
  clientAuth: '1.3.6.1.5.5.7.3.2',
};

/** The signature algorithm and digest that Go picks, by curve or else by type of key. */
const SIGNATURES = new Map<string | undefined, [algorithm: string, digest: string | null]>([
  ['rsa', ['1.2.840.113549.1.1.11', 'sha256']],
  ['secp224r1', ['1.2.840.10045.4.3.2', 'sha256']],
  ['prime256v1', ['1.2.840.10045.4.3.2', 'sha256']],
  ['secp384r1', ['1.2.840.10045.4.3.3', 'sha384']],
  ['secp521r1', ['1.2.840.10045.4.3.4', 'sha512']],
  ['ed25519', [ED25519, null]],
]);

const TRUE = Buffer.of(Tag.boolean, 1, 0xff);
// Bit strings, each after its count of unused bits: digital signature and key encipherment, then also signing others.
const LEAF_USAGE = Buffer.of(5, 0xa0);
const AUTHORITY_USAGE = Buffer.of(2, 0xa4);

const sha256 = (data: Buffer) => nodeCrypto().createHash('sha256').update(data).digest();
const refusal = (reason: string) => new FunctionError(`error creating certificate: x509: ${reason}`);

export function certificateFromPem(context: Context, text: string, errorContext: string): X509Certificate {
  const block = readPem(context, text);
  if (!block) throw new FunctionError('unable to decode certificate');
  try {
    return new (nodeCrypto().X509Certificate)(block.der);
  } catch {
    throw new FunctionError(`error parsing certificate: ${errorContext}: x509: malformed certificate`);
  }
}

function distinguishedName(commonName: string): Buffer {
  if (commonName === '') return sequence();
  const tag = /^[A-Za-z\d '()+,./:=?-]*$/.test(commonName) ? Tag.printableString : Tag.utf8String;
  return sequence(encode(Tag.set, sequence(objectIdentifier(OID.commonName), encode(tag, toBuffer(commonName)))));
}

function timestamp(nanos: bigint): Buffer {
  const instant = localInstant(nanos);
  const { year } = readClock(instant);
  const short = year >= 1950 && year < 2050;
  const digits = formatTime(instant, short ? '060102150405' : '20060102150405');
  return encode(short ? Tag.utcTime : Tag.generalizedTime, toBuffer(`${digits}Z`));
}

function extension(identifier: string, value: Buffer, critical = false): Buffer {
  return sequence(objectIdentifier(identifier), ...(critical ? [TRUE] : []), encode(Tag.octetString, value));
}

/** A certificate's subject and key identifier, as encoded there. */
function identityOf({ raw }: X509Certificate): { name: Buffer; keyId: Buffer | undefined } {
  const fields = childrenOf(childrenOf(raw)[0]);
  const extensions = childrenOf(childrenOf(fields.find(([tag]) => tag === Tag.explicit + 3))[0]).map(childrenOf);
  const keyId = extensions.find(([identifier]) => identifier?.equals(objectIdentifier(OID.subjectKeyId)))?.at(-1);
  const hasVersion = fields[0]?.[0] === Tag.explicit;
  return { name: fields[hasVersion ? 5 : 4] as Buffer, keyId: keyId && contentOf(contentOf(keyId)) };
}

function extensionsFor(subject: Subject, publicKey: Buffer, issuerKeyId: Buffer | undefined): Buffer {
  const foreign = subject.dnsNames.find((name) => !isAscii(name));
  if (foreign !== undefined) throw refusal(`${quote(foreign)} cannot be encoded as an IA5String`);
  const names = Buffer.concat([
    ...subject.dnsNames.map((name) => encode(Tag.implicit + 2, toBuffer(name))),
    ...subject.addresses.map((address) => encode(Tag.implicit + 7, narrowed(address))),
  ]);
  const { isAuthority } = subject;
  const extensions = [
    extension(OID.keyUsage, encode(Tag.bitString, isAuthority ? AUTHORITY_USAGE : LEAF_USAGE), true),
    extension(OID.extendedKeyUsage, sequence(objectIdentifier(OID.serverAuth), objectIdentifier(OID.clientAuth))),
    extension(OID.basicConstraints, isAuthority ? sequence(TRUE) : sequence(), true),
    isAuthority && extension(OID.subjectKeyId, encode(Tag.octetString, sha256(publicKey).subarray(0, 20))),
    issuerKeyId && extension(OID.authorityKeyId, sequence(encode(Tag.implicit, issuerKeyId))),
    names.length > 0 && extension(OID.alternativeNames, sequence(names), subject.commonName === ''),
  ];
  return encode(Tag.explicit + 3, sequence(...extensions.filter((each) => Buffer.isBuffer(each))));
}

function signatureScheme(key: KeyObject): { algorithm: Buffer; digest: string | null } {
  const scheme = SIGNATURES.get(key.asymmetricKeyDetails?.namedCurve ?? key.asymmetricKeyType);
  if (!scheme) throw refusal('certificate private key does not implement crypto.Signer');
  const parameters = key.asymmetricKeyType === 'rsa' ? [encode(Tag.null)] : [];
  return { algorithm: sequence(objectIdentifier(scheme[0]), ...parameters), digest: scheme[1] };
}

function sign(context: Context, digest: string | null, body: Buffer, key: KeyObject): Buffer {
  const relativeSize = (key.asymmetricKeyDetails?.modulusLength ?? 2048) / 2048;
  return context.slow(2 * relativeSize ** 3, () => {
    try {
      return nodeCrypto().sign(digest, body, key);
    } catch {
      throw refusal('the private key cannot sign');
    }
  });
}

/** The certificate that Sprig would make, in PEM. Without an authority it is self-signed. */
export function issueCertificate(context: Context, subject: Subject, key: KeyObject, authority?: Authority): string {
  const standIn = context.wantsStandIn();
  const signingKey = authority?.key ?? key;
  const { algorithm, digest } = signatureScheme(signingKey);
  if (key.asymmetricKeyType === 'dsa') throw refusal('unsupported public key type: *dsa.PublicKey');
  const publicKey = publicPart(key);
  const name = distinguishedName(subject.commonName);
  const issuer = authority ? identityOf(authority.certificate) : { name, keyId: undefined };
  const extensions = extensionsFor(subject, publicKey.bytes, issuer.name.equals(name) ? undefined : issuer.keyId);
  if (authority && !authority.certificate.checkPrivateKey(signingKey)) {
    throw refusal("provided PrivateKey doesn't match parent's PublicKey");
  }

  const issued = BigInt(context.now()) * MILLISECOND;
  const lifetime = BigInt.asIntN(64, BigInt(subject.daysValid) * 24n * HOUR);
  const body = sequence(
    encode(Tag.explicit, encode(Tag.integer, Buffer.of(2))),
    // The leading 1 keeps the serial number positive and its encoding minimal.
    encode(Tag.integer, Buffer.of(1), standIn ? Buffer.alloc(16) : nodeCrypto().randomBytes(16)),
    algorithm,
    issuer.name,
    sequence(timestamp(issued), timestamp(issued + lifetime)),
    name,
    publicKey.info,
    extensions,
  );
  const signature = standIn ? sha256(publicPart(signingKey).info) : sign(context, digest, body, signingKey);
  return toPem('CERTIFICATE', sequence(body, algorithm, encode(Tag.bitString, Buffer.of(0), signature)));
}
