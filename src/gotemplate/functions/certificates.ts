import type { KeyObject } from 'node:crypto';
import { certificateFromPem, issueCertificate, type Authority, type Subject } from '../crypto/certificate.ts';
import { generateKey, keyFromPem, keyToPem } from '../crypto/keys.ts';
import { FunctionError } from '../errors.ts';
import { formatV } from '../fmt/print.ts';
import { parseIP } from '../net/address.ts';
import type { Context } from '../runtime/context.ts';
import { INT, LIST, STRING, type GoType } from '../values/types.ts';
import { Slice, Struct, type Value } from '../values/value.ts';
import { decodeBase64 } from './encoding.ts';
import { define, type FunctionTable } from './define.ts';
import { explained } from './explained.ts';

const CERTIFICATE: GoType<Struct> = {
  name: 'sprig.certificate',
  kind: 'struct',
  fields: [
    { name: 'Cert', type: STRING },
    { name: 'Key', type: STRING },
  ],
};

/** The parameters that describe a certificate other than an authority's: name, addresses, DNS names and days. */
const LEAF = [STRING, LIST, LIST, INT] as const;
const STEPS_PER_NAME = 200;

function leaf(context: Context, commonName: string, ips: Slice, names: Slice, daysValid: number): Subject {
  const text = (task: string, value: Value): string => {
    if (typeof value !== 'string') throw new FunctionError(`${task}: ${formatV(value, context)} is not a string`);
    context.step(STEPS_PER_NAME);
    context.allocate(value.length * 8);
    return value;
  };
  const addresses = ips.items.map((ip) => {
    const address = parseIP(text('error parsing ip', ip));
    if (!address) throw new FunctionError(`error parsing ip: ${ip as string}`);
    return address;
  });
  const dnsNames = names.items.map((name) => text('error processing alternate dns name', name));
  return { commonName, addresses, dnsNames, daysValid, isAuthority: false };
}

function root(commonName: string, daysValid: number): Subject {
  return { commonName, addresses: [], dnsNames: [], daysValid, isAuthority: true };
}

const givenKey = (context: Context, pem: string) => explained('parsing private key', () => keyFromPem(context, pem));

function readAuthority(context: Context, certificate: string, key: string, nameInError: string): Authority {
  return {
    certificate: certificateFromPem(context, certificate, `${nameInError}.Bytes`),
    key: explained('error parsing private key', () => keyFromPem(context, key)),
  };
}

function signer(context: Context, authority: Struct): Authority {
  return readAuthority(context, authority.field(0) as string, authority.field(1) as string, 'decodedSignerCert');
}

function issue(context: Context, subject: Subject, given?: KeyObject, authority?: Authority): Struct {
  context.reserve(subject.commonName.length * 16);
  const key = given ?? generateKey(context, 'rsa2048');
  return new Struct(CERTIFICATE, [issueCertificate(context, subject, key, authority), keyToPem(key)]);
}

function decoded(what: string, base64: string): string {
  try {
    return decodeBase64(base64);
  } catch {
    throw new FunctionError(`unable to decode base64 ${what}`);
  }
}

export const certificateFunctions = {
  genPrivateKey: define([STRING], function (type) {
    const kind = (['rsa', 'dsa', 'ecdsa', 'ed25519'] as const).find((known) => known === (type || 'rsa'));
    return kind ? keyToPem(generateKey(this, kind)) : `Unknown type ${type}`;
  }),
  buildCustomCert: define([STRING, STRING], function (encodedCertificate, encodedKey) {
    const certificate = decoded('certificate', encodedCertificate);
    const key = decoded('private key', encodedKey);
    readAuthority(this, certificate, key, 'decodedCert');
    return new Struct(CERTIFICATE, [certificate, key]);
  }),
  genCA: define([STRING, INT], function (commonName, days) {
    return issue(this, root(commonName, days));
  }),
  genCAWithKey: define([STRING, INT, STRING], function (commonName, days, pem) {
    return issue(this, root(commonName, days), givenKey(this, pem));
  }),
  genSelfSignedCert: define(LEAF, function (commonName, ips, names, days) {
    return issue(this, leaf(this, commonName, ips, names, days));
  }),
  genSelfSignedCertWithKey: define([...LEAF, STRING], function (commonName, ips, names, days, pem) {
    const key = givenKey(this, pem);
    return issue(this, leaf(this, commonName, ips, names, days), key);
  }),
  genSignedCert: define([...LEAF, CERTIFICATE], function (commonName, ips, names, days, parent) {
    const authority = signer(this, parent);
    return issue(this, leaf(this, commonName, ips, names, days), undefined, authority);
  }),
  genSignedCertWithKey: define([...LEAF, CERTIFICATE, STRING], function (commonName, ips, names, days, parent, pem) {
    const key = givenKey(this, pem);
    const authority = signer(this, parent);
    return issue(this, leaf(this, commonName, ips, names, days), key, authority);
  }),
} satisfies FunctionTable;
