// Anchors, tags and directives. Each function starts on the indicator.
import { type Cursor, isBlank } from './cursor.ts';

const NAME = /[\w-]*/y;
const TAG_HANDLE = /![\w-]*!/y;
const URI_CHARACTERS = /[\w\-;/?:@&=+$,.!~*'()[\]]*/y;
const URI_OCTET = /%[\da-f]{2}/iy;
const DIGITS = /\d*/y;

export function scanAnchorName(cursor: Cursor): string {
  cursor.offset++;
  const name = cursor.take(NAME);
  if (name && (cursor.atGap() || '?:,]}%@`'.includes(cursor.peek()))) return name;
  return cursor.fail('did not find expected alphabetic or numeric character');
}

function takeEscapedCharacter(cursor: Cursor): string {
  const takeOctet = () =>
    parseInt(cursor.take(URI_OCTET).slice(1) || cursor.fail('did not find URI escaped octet'), 16);
  const octets = [takeOctet()];
  const leadingOnes = Math.clz32(~(octets[0]! << 24));
  if (leadingOnes === 1 || leadingOnes > 4) cursor.fail('found an incorrect leading UTF-8 octet');
  while (octets.length < leadingOnes) {
    const octet = takeOctet();
    if (octet >> 6 !== 2) cursor.fail('found an incorrect trailing UTF-8 octet');
    octets.push(octet);
  }
  return Buffer.from(octets).toString();
}

function takeUri(cursor: Cursor): string {
  let uri = cursor.take(URI_CHARACTERS);
  while (cursor.peek() === '%') uri += takeEscapedCharacter(cursor) + cursor.take(URI_CHARACTERS);
  return uri;
}

function requireUri(cursor: Cursor): string {
  return takeUri(cursor) || cursor.fail('did not find expected tag URI');
}

function requireGap(cursor: Cursor): void {
  if (!cursor.atGap()) cursor.fail('did not find expected whitespace or line break');
}

/** `handle` is empty for a tag that needs no expanding. */
export function scanTag(cursor: Cursor): { handle: string; text: string } {
  let handle = cursor.take(TAG_HANDLE);
  let text: string;
  if (handle) text = requireUri(cursor);
  else if (cursor.peek(1) === '<') {
    cursor.offset += 2;
    text = requireUri(cursor);
    if (cursor.peek() !== '>') cursor.fail("did not find the expected '>'");
    cursor.offset++;
  } else {
    cursor.offset++;
    text = takeUri(cursor);
    if (text) handle = '!';
    else text = '!';
  }
  requireGap(cursor);
  return { handle, text };
}

function takeVersionNumber(cursor: Cursor): number {
  const digits = cursor.take(DIGITS) || cursor.fail('did not find expected version number');
  return digits.length > 2 ? cursor.fail('found extremely long version number') : Number(digits);
}

/** `%YAML` gives its version as `text`; `%TAG` gives a handle, and its prefix as `text`. */
export function scanDirective(cursor: Cursor): { handle: string; text: string } {
  cursor.offset++;
  const name = cursor.take(NAME) || cursor.fail('could not find expected directive name');
  if (!cursor.atGap()) cursor.fail('found unexpected non-alphabetical character');
  cursor.takeBlanks();
  let handle = '';
  let text: string;
  if (name === 'YAML') {
    const major = takeVersionNumber(cursor);
    if (cursor.peek() !== '.') cursor.fail("did not find expected digit or '.' character");
    cursor.offset++;
    text = `${major}.${takeVersionNumber(cursor)}`;
  } else if (name === 'TAG') {
    handle = cursor.take(TAG_HANDLE) || cursor.take(/!(?![\w-])/y) || cursor.fail("did not find expected '!'");
    if (!isBlank(cursor.peek())) cursor.fail('did not find expected whitespace');
    cursor.takeBlanks();
    text = requireUri(cursor);
    requireGap(cursor);
  } else return cursor.fail('found unknown directive name');
  cursor.finishLine();
  return { handle, text };
}
