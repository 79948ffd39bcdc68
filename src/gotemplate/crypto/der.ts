// Just enough DER for certificates. @peculiar/x509 signs through WebCrypto, which a synchronous render cannot await.

export const Tag = {
  boolean: 0x01,
  integer: 0x02,
  bitString: 0x03,
  octetString: 0x04,
  null: 0x05,
  objectIdentifier: 0x06,
  utf8String: 0x0c,
  printableString: 0x13,
  utcTime: 0x17,
  generalizedTime: 0x18,
  sequence: 0x30,
  set: 0x31,
  /** Add the number of a context-specific tag to either of these. */
  implicit: 0x80,
  explicit: 0xa0,
} as const;

function bigEndian(value: number): Buffer {
  const hex = value.toString(16);
  return Buffer.from(hex.length % 2 === 0 ? hex : `0${hex}`, 'hex');
}

export function encode(tag: number, ...contents: Uint8Array[]): Buffer {
  const body = Buffer.concat(contents);
  const size = bigEndian(body.length);
  return Buffer.concat([Buffer.of(tag), body.length < 0x80 ? Buffer.of() : Buffer.of(0x80 | size.length), size, body]);
}

export const sequence = (...items: Uint8Array[]): Buffer => encode(Tag.sequence, ...items);

export function objectIdentifier(dotted: string): Buffer {
  const [first = 0, second = 0, ...rest] = dotted.split('.').map(Number);
  const base128 = (arc: number, more = 0): number[] => [
    ...(arc > 127 ? base128(arc >> 7, 0x80) : []),
    (arc & 127) | more,
  ];
  return encode(Tag.objectIdentifier, Uint8Array.from([first * 40 + second, ...rest].flatMap((arc) => base128(arc))));
}

function headerLength(element: Buffer): number {
  const first = element[1] ?? 0;
  return first < 0x80 ? 2 : 2 + (first & 0x7f);
}

export const contentOf = (element: Buffer): Buffer => element.subarray(headerLength(element));

/** The elements within an element. Only for input that OpenSSL has already accepted. */
export function childrenOf(element: Buffer | undefined): Buffer[] {
  const children: Buffer[] = [];
  for (let rest = element ? contentOf(element) : Buffer.of(); rest.length > 0;) {
    const header = headerLength(rest);
    const size = header === 2 ? (rest[1] ?? 0) : rest.subarray(2, header).reduce((sum, byte) => sum * 256 + byte, 0);
    children.push(rest.subarray(0, header + size));
    rest = rest.subarray(header + size);
  }
  return children;
}

export function toPem(label: string, der: Buffer): string {
  return `-----BEGIN ${label}-----\n${der.toString('base64').replace(/.{1,64}/g, '$&\n')}-----END ${label}-----\n`;
}

/** The first PEM block in a text. */
export function fromPem(text: string): { label: string; der: Buffer } | undefined {
  const block = /^-----BEGIN (.{0,64})-----[ \t]*\r?\n((?:.*:.*\r?\n){0,8})([\w+/=\s]*)^-----END \1-----[ \t]*$/m.exec(
    text,
  );
  return block ? { label: block[1] ?? '', der: Buffer.from(block[3] ?? '', 'base64') } : undefined;
}
