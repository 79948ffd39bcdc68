import type * as Bcrypt from 'bcryptjs';
import { FunctionError } from '../errors.ts';
import { lazyModule, nodeCrypto } from '../lazy.ts';
import type { Context } from '../runtime/context.ts';
import { fromBuffer, toBuffer, toBytes, toText } from '../values/bytes.ts';
import { STRING, UINT32 } from '../values/types.ts';
import { define, type FunctionTable } from './define.ts';
import { decodeBase64 } from './encoding.ts';

const bcryptLibrary = lazyModule<typeof Bcrypt>('bcryptjs');

const BCRYPT_PREFIX = '$2a$10$';
const BCRYPT_MILLISECONDS = 90;
const SCRYPT_MILLISECONDS = 200;
const AES_BLOCK = 16;

function bcrypt(this: Context, password: string): string {
  if (password.length > 72) return 'failed to encrypt string with bcrypt: bcrypt: password length exceeds 72 bytes';
  const text = toText(password);
  if (toBytes(text) !== password) throw new FunctionError('the password is not valid UTF-8');
  if (this.wantsStandIn()) {
    return BCRYPT_PREFIX + nodeCrypto().createHash('sha256').update(text).digest('hex').slice(0, 53);
  }
  return this.slow(BCRYPT_MILLISECONDS, () => {
    const salt = bcryptLibrary().encodeBase64(nodeCrypto().randomBytes(16), 16);
    return bcryptLibrary().hashSync(text, BCRYPT_PREFIX + salt);
  });
}

// The Master Password algorithm, version 3: a shape is chosen, and each of its letters names an alphabet.
const SCOPE = 'com.lyndir.masterpassword';
const LONG_SYLLABLES = ['vvv', 'cvv', 'vcv', 'vvc', 'ccv', 'vcc', 'cvc'];
const SHAPES = new Map([
  ['maximum', ['anoxxxxxxxxxxxxxxxxx', 'axxxxxxxxxxxxxxxxxno']],
  ['long', LONG_SYLLABLES.flatMap((endings) => [0, 1, 2].map((digitAfter) => longShape(endings, digitAfter)))],
  ['medium', ['CvcnoCvc', 'CvcCvcno']],
  ['short', ['Cvcn']],
  ['basic', ['aaanaaan', 'aannaaan', 'aaannaaa']],
  ['pin', ['nnnn']],
]);
const CONSONANTS = 'bcdfghjklmnpqrstvwxyz';
const LETTERS = `AEIOUaeiou${CONSONANTS.toUpperCase()}${CONSONANTS}`;
const ALPHABETS = {
  C: CONSONANTS.toUpperCase(),
  c: CONSONANTS,
  v: 'aeiou',
  a: LETTERS,
  n: '0123456789',
  o: "@&%?,=[]_:-+*$#!'^~;()/.",
  x: `${LETTERS}0123456789!@#$%^&*()`,
};

function longShape(endings: string, digitAfter: number): string {
  return [...endings].map((ending, index) => `Cvc${ending}${index === digitAfter ? 'no' : ''}`).join('');
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

const scoped = (text: string) => Buffer.concat([toBuffer(SCOPE), uint32(text.length), toBuffer(text)]);

function derivePassword(this: Context, counter: bigint, type: string, password: string, user: string, site: string) {
  const shapes = SHAPES.get(type);
  if (!shapes) return `cannot find password template ${type}`;
  const key = this.slow(SCRYPT_MILLISECONDS, () =>
    nodeCrypto().scryptSync(toBuffer(password), scoped(user), 64, { N: 32_768, r: 8, p: 2, maxmem: 2 ** 26 }),
  );
  const seed = nodeCrypto()
    .createHmac('sha256', key)
    .update(scoped(site))
    .update(uint32(Number(counter)))
    .digest();
  const pick = (choices: ArrayLike<string>, index: number) => choices[seed.readUInt8(index) % choices.length] as string;
  return [...pick(shapes, 0)].map((letter, index) => pick(ALPHABETS[letter as 'a'], index + 1)).join('');
}

const aesKey = (password: string) => toBuffer(password.slice(0, 32).padEnd(32, '\0'));

function encryptAES(this: Context, password: string, plaintext: string): string {
  const salt = this.randomBytes(32);
  if (plaintext === '') return '';
  this.reserve(plaintext.length * 5);
  this.step(200 + (plaintext.length >> 3));
  const [key, content] = [aesKey(password), toBuffer(plaintext)];
  // The salt recurs in every render of one owner, so the content takes part: no two messages share a vector.
  const vector = nodeCrypto().createHmac('sha256', salt).update(key).update(content).digest().subarray(0, AES_BLOCK);
  const cipher = nodeCrypto().createCipheriv('aes-256-cbc', key, vector);
  return Buffer.concat([vector, cipher.update(content), cipher.final()]).toString('base64');
}

function decryptAES(this: Context, password: string, encoded: string): string {
  if (encoded === '') return '';
  this.reserve(encoded.length * 3);
  this.step(200 + (encoded.length >> 3));
  const message = toBuffer(decodeBase64(encoded));
  const outOfRange = (detail: string) => new FunctionError(`runtime error: slice bounds out of range ${detail}`);
  if (message.length < AES_BLOCK) {
    const capacity = Math.floor(encoded.length / 4) * 3;
    throw outOfRange(capacity < AES_BLOCK ? `[:16] with capacity ${capacity}` : `[16:${message.length}]`);
  }
  if (message.length % AES_BLOCK !== 0) throw new FunctionError('crypto/cipher: input not full blocks');
  const decipher = nodeCrypto().createDecipheriv('aes-256-cbc', aesKey(password), message.subarray(0, AES_BLOCK));
  // Sprig trusts the last byte for the padding's length, so a wrong password gives garbage or a panic.
  const padded = decipher.setAutoPadding(false).update(message.subarray(AES_BLOCK));
  const padding = padded.at(-1);
  if (padding === undefined) throw new FunctionError('runtime error: index out of range [-1]');
  if (padding > padded.length) throw outOfRange(`[:${padded.length - padding}]`);
  return fromBuffer(padded.subarray(0, padded.length - padding));
}

export const passwordFunctions = {
  bcrypt: define([STRING], bcrypt),
  htpasswd: define([STRING, STRING], function (user, password) {
    return user.includes(':') ? `invalid username: ${user}` : `${user}:${bcrypt.call(this, password)}`;
  }),
  derivePassword: define([UINT32, STRING, STRING, STRING, STRING], derivePassword),
  encryptAES: define([STRING, STRING], encryptAES),
  decryptAES: define([STRING, STRING], decryptAES),
} satisfies FunctionTable;
