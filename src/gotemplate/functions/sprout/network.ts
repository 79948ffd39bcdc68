import { FunctionError } from '../../errors.ts';
import { once } from '../../lazy.ts';
import * as net from '../../net/address.ts';
import type { Address, Network } from '../../net/address.ts';
import { withMethods } from '../../values/methods.ts';
import { sliceOf, STRING, UINT8, UINT64, type GoType } from '../../values/types.ts';
import { integerOf, Pointer, Scalar, Slice, Struct, type Value } from '../../values/value.ts';
import { define, type FunctionTable } from '../define.ts';
import { explained } from '../explained.ts';

/** What an address in a list takes, with its share of the list. */
const BYTES_PER_ADDRESS = 256;

const byteValues = once(() => Array.from({ length: 256 }, (_, byte) => new Scalar(UINT8, BigInt(byte))));
const byteSlice = (type: GoType, bytes: Address) =>
  new Slice(
    Array.from(bytes, (byte) => byteValues()[byte] as Value),
    type,
  );
const bytesOf = (slice: Slice): Address => Uint8Array.from(slice.items, (byte) => Number(integerOf(byte)));

function printedBytes(name: string, format: (bytes: Address) => string): GoType<Slice> {
  return withMethods<Slice>({ name, kind: 'slice', elem: UINT8 }, (type) => ({
    String: define([type], (slice) => format(bytesOf(slice))),
  }));
}

const MAC = printedBytes('net.HardwareAddr', net.formatMAC);
const MASK = printedBytes('net.IPMask', (mask) => net.toHex(mask) || '<nil>');

const IP: GoType<Slice> = withMethods<Slice>(
  {
    name: 'net.IP',
    kind: 'slice',
    elem: UINT8,
    toJson: (ip: Slice) => (ip.length > 0 ? net.formatIP(bytesOf(ip)) : ''),
  },
  (type) => {
    const getter = (read: (ip: Address) => Value) => define([type], (ip) => read(bytesOf(ip)));
    const converted = (ip: Address, length: number) =>
      ip.length === length ? byteSlice(type, ip) : new Slice(null, type);
    return {
      String: getter(net.formatIP),
      To4: getter((ip) => converted(net.narrowed(ip), 4)),
      To16: getter((ip) => converted(net.widened(ip), 16)),
      IsLoopback: getter(net.isLoopback),
      IsMulticast: getter(net.isMulticast),
      IsPrivate: getter(net.isPrivate),
      IsUnspecified: getter(net.isUnspecified),
      IsLinkLocalUnicast: getter(net.isLinkLocalUnicast),
      IsGlobalUnicast: getter(net.isGlobalUnicast),
      Equal: define([type, type], (left, right) => net.sameIP(bytesOf(left), bytesOf(right))),
    };
  },
);

const nativeAt = <Native>({ target }: Pointer) => (target as Struct<Native>).native;

const NETWORK: GoType = {
  name: 'net.IPNet',
  kind: 'struct',
  fields: [
    { name: 'IP', type: IP },
    { name: 'Mask', type: MASK },
  ],
};

const NETWORK_POINTER = withMethods<Pointer>({ name: '*net.IPNet', kind: 'ptr', elem: NETWORK }, (type) => ({
  String: define([type], (network) => net.formatNetwork(nativeAt(network))),
  Network: define([type], () => 'ip+net'),
  Contains: define([type, IP], (network, ip) => net.contains(nativeAt(network), bytesOf(ip))),
}));

const BIG_INT: GoType = { name: 'big.Int', kind: 'struct', fields: [{ name: 'abs', type: STRING }] };

const BIG_INT_POINTER = withMethods<Pointer>(
  { name: '*big.Int', kind: 'ptr', elem: BIG_INT, toJson: nativeAt<bigint>, toInteger: nativeAt<bigint> },
  (type) => ({
    String: define([type], (number) => String(nativeAt<bigint>(number))),
    Int64: define([type], (number) => BigInt.asIntN(64, nativeAt(number))),
    Uint64: define([type], (number) => new Scalar(UINT64, BigInt.asUintN(64, nativeAt(number)))),
    BitLen: define([type], (number) => nativeAt<bigint>(number).toString(2).length),
  }),
);

function readIP(text: string): Address {
  const ip = net.parseIP(text);
  if (!ip) throw new FunctionError('invalid IP address');
  return ip;
}

function readNetwork(text: string): Network {
  const network = net.parseCIDR(text);
  if (!network) throw new FunctionError(`cannot parse CIDR: invalid CIDR address: ${text}`);
  return network;
}

const STEPS_PER_CALL = 200;

function onText<Subject>(read: (text: string) => Subject, compute: (subject: Subject) => Value) {
  return define([STRING], function (text) {
    this.step(STEPS_PER_CALL + (text.length >> 3));
    return compute(read(text));
  });
}

function stepping(direction: 1 | -1, failure: string) {
  return define([IP], (value) => {
    const ip = net.narrowed(bytesOf(value));
    if ((ip.length !== 4 && ip.length !== 16) || !net.stepAddress(ip, direction)) throw new FunctionError(failure);
    return byteSlice(IP, ip);
  });
}

const touches = (network: Network, other: Network) =>
  net.contains(network, other.first) || net.contains(network, net.lastAddress(other));

export const networkFunctions = {
  parseIP: onText(readIP, (ip) => byteSlice(IP, ip)),
  parseMAC: define([STRING], (text) => {
    const mac = net.parseMAC(text);
    if (!mac) throw new FunctionError(`cannot parse MAC address: ${text && `address ${text}: `}invalid MAC address`);
    return byteSlice(MAC, mac);
  }),
  parseCIDR: onText(readNetwork, (network) => {
    const mask = net.maskOf(network.prefixLength, network.first.length);
    return new Pointer(
      NETWORK_POINTER,
      new Struct(NETWORK, [byteSlice(IP, network.first), byteSlice(MASK, mask)], network),
    );
  }),
  ipVersion: onText(readIP, (ip) => new Scalar(UINT8, net.narrowed(ip).length === 4 ? 4n : 6n)),
  ipIsLoopback: onText(readIP, net.isLoopback),
  ipIsGlobalUnicast: onText(readIP, net.isGlobalUnicast),
  ipIsMulticast: onText(readIP, net.isMulticast),
  ipIsPrivate: onText(readIP, net.isPrivate),
  ipIncrement: stepping(1, 'ip increment overflow'),
  ipDecrement: stepping(-1, 'ip decrement underflow'),
  cidrContains: define([STRING, STRING], (network, ip) => net.contains(readNetwork(network), readIP(ip))),
  cidrSize: onText(readNetwork, (network) => {
    const count = net.addressCount(network);
    return new Pointer(BIG_INT_POINTER, new Struct(BIG_INT, [String(count)], count));
  }),
  cidrRangeList: define([STRING], function (text) {
    const network = explained('invalid CIDR block', () => readNetwork(text));
    const length = Number(net.addressCount(network));
    this.allocate(length * BYTES_PER_ADDRESS);
    this.step(length * 20);
    const addresses = Array.from({ length }, () => {
      const address = byteSlice(IP, network.first);
      net.stepAddress(network.first, 1);
      return address;
    });
    return new Slice(addresses, sliceOf(IP));
  }),
  cidrFirst: onText(readNetwork, ({ first }) => net.formatIP(first)),
  cidrLast: onText(readNetwork, (network) => net.formatIP(net.lastAddress(network))),
  cidrOverlap: define([STRING, STRING], (leftText, rightText) => {
    const [left, right] = [readNetwork(leftText), readNetwork(rightText)];
    return touches(left, right) || touches(right, left);
  }),
} satisfies FunctionTable;
