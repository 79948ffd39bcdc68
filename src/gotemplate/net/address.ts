/** IP and MAC addresses as package `net` has them: 4 or 16 bytes, and IPv4 may come in either length. */
export type Address = Uint8Array;

export interface Network {
  readonly first: Address;
  readonly prefixLength: number;
}

const IPV4_PREFIX = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 255, 255];
const OCTET = /^(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)$/;
const LONGEST_ADDRESS = 45;

function parseIPv4(text: string): number[] | undefined {
  const octets = text.split('.');
  return octets.length === 4 && octets.every((octet) => OCTET.test(octet)) ? octets.map(Number) : undefined;
}

function parseGroups(text: string, mayEndInIPv4: boolean): number[] | undefined {
  const groups = text === '' ? [] : text.split(':');
  const tail = mayEndInIPv4 && groups.at(-1)?.includes('.') ? parseIPv4(groups.pop() ?? '') : [];
  if (!tail || !groups.every((group) => /^[\da-f]{1,4}$/i.test(group))) return undefined;
  return [...groups.flatMap((group) => [...Buffer.from(group.padStart(4, '0'), 'hex')]), ...tail];
}

function parseIPv6(text: string): number[] | undefined {
  const [before = '', after, ...extra] = text.split('::');
  const head = parseGroups(before, after === undefined);
  const tail = parseGroups(after ?? '', true);
  if (!head || !tail || extra.length > 0) return undefined;
  const gap = 16 - head.length - tail.length;
  if (after === undefined ? gap !== 0 : gap <= 0) return undefined;
  return [...head, ...new Array<number>(gap).fill(0), ...tail];
}

/** 4 bytes for dotted text, 16 for text with colons. */
function parseAsWritten(text: string): Address | undefined {
  if (text.length > LONGEST_ADDRESS) return undefined;
  const bytes = text.includes(':') ? parseIPv6(text) : parseIPv4(text);
  return bytes && Uint8Array.from(bytes);
}

export const widened = (ip: Address): Address => (ip.length === 4 ? Uint8Array.of(...IPV4_PREFIX, ...ip) : ip);

/** The 4-byte form where there is one. It shares its bytes with the argument, as in Go. */
export function narrowed(ip: Address): Address {
  return ip.length === 16 && IPV4_PREFIX.every((byte, index) => ip[index] === byte) ? ip.subarray(12) : ip;
}

export function parseIP(text: string): Address | undefined {
  const ip = parseAsWritten(text);
  return ip && widened(ip);
}

export const toHex = (bytes: Uint8Array): string => Buffer.from(bytes).toString('hex');

export function formatIP(address: Address): string {
  const ip = narrowed(address);
  if (ip.length === 4) return ip.join('.');
  if (ip.length !== 16) return ip.length === 0 ? '<nil>' : `?${toHex(ip)}`;
  const text = (toHex(ip).match(/..../g) ?? []).map((group) => group.replace(/^0{1,3}/, '')).join(':');
  const [longestZeros] = (text.match(/\b0(?::0)+\b/g) ?? []).sort((left, right) => right.length - left.length);
  return longestZeros ? text.replace(new RegExp(`(?:^|:)${longestZeros}(?::|$)`), '::') : text;
}

export function maskOf(prefixLength: number, byteCount: number): Address {
  return new Uint8Array(byteCount).map((_, index) => 0xff00 >> Math.min(8, Math.max(0, prefixLength - index * 8)));
}

const masked = (ip: Address, mask: Address) => ip.map((byte, index) => byte & (mask[index] ?? 0));

export function parseCIDR(text: string): Network | undefined {
  const [, address = '', digits] = /^([^/]*)\/(\d+)$/.exec(text) ?? [];
  const ip = parseAsWritten(address);
  const prefixLength = Number(digits);
  if (!ip || prefixLength > ip.length * 8) return undefined;
  return { first: masked(ip, maskOf(prefixLength, ip.length)), prefixLength };
}

/** An IPv4 network that was written in IPv6 form prints and matches as IPv4. */
function narrowedNetwork({ first, prefixLength }: Network): Network {
  const ip = narrowed(first);
  return { first: ip, prefixLength: prefixLength - (first.length - ip.length) * 8 };
}

export function formatNetwork(network: Network): string {
  return `${formatIP(network.first)}/${narrowedNetwork(network).prefixLength}`;
}

export const sameIP = (left: Address, right: Address): boolean => Buffer.compare(widened(left), widened(right)) === 0;

export function contains(network: Network, address: Address): boolean {
  const { first, prefixLength } = narrowedNetwork(network);
  const ip = narrowed(address);
  return ip.length === first.length && sameIP(masked(ip, maskOf(prefixLength, ip.length)), first);
}

export const addressCount = ({ first, prefixLength }: Network): bigint => 1n << BigInt(first.length * 8 - prefixLength);

export function lastAddress({ first, prefixLength }: Network): Address {
  return maskOf(prefixLength, first.length).map((mask, index) => (first[index] ?? 0) | ~mask);
}

/** Moves an address by one in place, and says whether it stayed within its range. */
export function stepAddress(ip: Address, direction: 1 | -1): boolean {
  for (let index = ip.length - 1; index >= 0; index--) {
    const byte = (ip[index] ?? 0) + direction;
    ip[index] = byte;
    if (byte >= 0 && byte <= 255) return true;
  }
  return false;
}

function within(...ranges: string[]): (ip: Address) => boolean {
  return (ip) => ranges.map(parseCIDR).some((network) => network !== undefined && contains(network, ip));
}

export const isLoopback = within('127.0.0.0/8', '::1/128');
export const isMulticast = within('224.0.0.0/4', 'ff00::/8');
export const isPrivate = within('10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', 'fc00::/7');
export const isUnspecified = within('0.0.0.0/32', '::/128');
export const isLinkLocalUnicast = within('169.254.0.0/16', 'fe80::/10');
const isBroadcast = within('255.255.255.255/32');

export function isGlobalUnicast(ip: Address): boolean {
  return ![isLoopback, isMulticast, isUnspecified, isLinkLocalUnicast, isBroadcast].some((isSpecial) => isSpecial(ip));
}

const MAC_FORMS = /^(?:\w\w(?::\w\w){5,19}|\w\w(?:-\w\w){5,19}|\w{4}(?:\.\w{4}){2,9}|\w{12,40})$/;

export function parseMAC(text: string): Address | undefined {
  const digits = MAC_FORMS.test(text) ? text.replace(/[-:.]/g, '') : '';
  return /^[\da-f]*$/i.test(digits) && [12, 16, 40].includes(digits.length) ? Buffer.from(digits, 'hex') : undefined;
}

export const formatMAC = (mac: Address): string => toHex(mac).replace(/..(?!$)/g, '$&:');
