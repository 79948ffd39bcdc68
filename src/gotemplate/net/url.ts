import { FunctionError } from '../errors.ts';
import { explained } from '../functions/explained.ts';
import { quote } from '../strconv/quote.ts';
import { toBuffer } from '../values/bytes.ts';
import { parseIP, toHex } from './address.ts';

/** A URL as Go's `net/url` splits it, which differs from WHATWG's in most corners. `userinfo` stays escaped. */
export type UrlParts = Record<'scheme' | 'userinfo' | 'host' | 'path' | 'query' | 'opaque' | 'fragment', string>;

const ESCAPED_IN = {
  host: /[^\w.~!$&'()*+,;=:[\]<>"-]+/g,
  user: /[^\w.~$&+,;=-]+/g,
  path: /[^\w.~$&+,/:;=@-]+/g,
  fragment: /[^\w.~$&+,/:;=?@!()*-]+/g,
};

function escape(text: string, part: keyof typeof ESCAPED_IN): string {
  return text.replace(ESCAPED_IN[part], (run) => toHex(toBuffer(run)).toUpperCase().replace(/../g, '%$&'));
}

function cut(text: string, separator: string): [string, string | undefined] {
  const index = text.indexOf(separator);
  return index < 0 ? [text, undefined] : [text.slice(0, index), text.slice(index + separator.length)];
}

const badEscape = (text: string) => new FunctionError(`invalid URL escape ${quote(text)}`);

function unescape(text: string): string {
  return text.replace(/%[^]{0,2}/g, (escaped) => {
    if (!/^%[\da-f]{2}$/i.test(escaped)) throw badEscape(escaped);
    return String.fromCharCode(parseInt(escaped.slice(1), 16));
  });
}

const fitsHost = (character: string) => escape(character, 'host') === character;

/** A host may escape only what is not ASCII; the zone of an IPv6 address, only what a host could hold anyway. */
function unescapeHost(text: string, part: 'host' | 'zone' = 'host'): string {
  for (const [piece] of text.matchAll(/%[^]{0,2}|[^\w\x80-\xff]/g)) {
    if (!piece.startsWith('%')) {
      if (!fitsHost(piece)) throw new FunctionError(`invalid character ${quote(piece)} in host name`);
      continue;
    }
    const character = unescape(piece);
    const allowed = part === 'host' ? character > '\x7f' : character === ' ' || fitsHost(character);
    if (!allowed && character !== '%') throw badEscape(piece);
  }
  return unescape(text);
}

function checkPort(port: string): string {
  if (!/^(?::\d*)?$/.test(port)) throw new FunctionError(`invalid port ${quote(port)} after host`);
  return port;
}

function parseBracketedHost(host: string): string {
  const end = host.lastIndexOf(']');
  if (end < 0) throw new FunctionError("missing ']' in host");
  const port = checkPort(host.slice(end + 1));
  const [escaped, zone] = cut(host.slice(1, end), '%25');
  const address = unescapeHost(escaped);
  const literal = zone === undefined ? address : `${address}%${unescapeHost(zone, 'zone')}`;
  if (!parseIP(address) || zone === '') {
    throw new FunctionError(`invalid host: ParseAddr(${quote(literal)}): unable to parse IP`);
  }
  if (!address.includes(':')) throw new FunctionError('invalid IP-literal');
  return `[${literal}]${port}`;
}

function parseHost(scheme: string, host: string): string {
  const bracket = host.lastIndexOf('[');
  if (bracket > 0) throw new FunctionError('invalid IP-literal');
  if (bracket === 0) return parseBracketedHost(host);
  // Schemes such as postgres list several hosts, each with its port.
  const colon = scheme === 'http' || scheme === 'https' ? host.indexOf(':') : host.lastIndexOf(':');
  if (colon >= 0) checkPort(host.slice(colon));
  return unescapeHost(host);
}

function normaliseUserinfo(userinfo: string): string {
  if (/[^\w.:~!$&'()*+,;=%@-]/.test(userinfo)) throw new FunctionError('net/url: invalid userinfo');
  return cut(userinfo, ':')
    .flatMap((part) => (part === undefined ? [] : escape(unescape(part), 'user')))
    .join(':');
}

const startsWithColonSegment = (path: string) => cut(path, '/')[0].includes(':');

function parseReference(text: string): UrlParts {
  if (/[^ -~\x80-\xff]/.test(text)) throw new FunctionError('net/url: invalid control character in URL');
  if (text.startsWith(':')) throw new FunctionError('missing protocol scheme');
  const [prefix = '', name = ''] = /^([a-z][a-z\d+.-]*):/i.exec(text) ?? [];
  const scheme = name.toLowerCase();
  const [rest, query = ''] = cut(text.slice(prefix.length), '?');
  const parts = { scheme, query, userinfo: '', host: '', path: '', opaque: '', fragment: '' };
  if (!rest.startsWith('/')) {
    if (scheme !== '') return { ...parts, opaque: rest };
    if (startsWithColonSegment(rest)) throw new FunctionError('first path segment in URL cannot contain colon');
  }
  if (!rest.startsWith('//') || (scheme === '' && rest.startsWith('///'))) return { ...parts, path: unescape(rest) };
  const [authority] = cut(rest.slice(2), '/');
  const at = authority.lastIndexOf('@');
  return {
    ...parts,
    host: parseHost(scheme, authority.slice(at + 1)),
    userinfo: normaliseUserinfo(authority.slice(0, Math.max(at, 0))),
    path: unescape(rest.slice(2 + authority.length)),
  };
}

export function parseUrl(text: string): UrlParts {
  const [reference, fragment = ''] = cut(text, '#');
  const parts = explained(`parse ${quote(reference)}`, () => parseReference(reference));
  return { ...parts, fragment: explained(`parse ${quote(text)}`, () => unescape(fragment)) };
}

export function hostname(host: string): string {
  return host.replace(/:\d*$/, '').replace(/^\[([^]*)\]$/, '$1');
}

function formatHierarchy({ scheme, userinfo, host, path }: UrlParts): string {
  const escapedPath = path === '*' ? path : escape(path, 'path');
  if (scheme + host + userinfo === '') return (startsWithColonSegment(escapedPath) ? './' : '') + escapedPath;
  if (host + userinfo + path === '') return '';
  const slash = host !== '' && path !== '' && !path.startsWith('/') ? '/' : '';
  return `//${userinfo && `${userinfo}@`}${escape(host, 'host')}${slash}${escapedPath}`;
}

export function formatUrl(parts: UrlParts): string {
  const { scheme, opaque, query, fragment } = parts;
  const suffix = (query && `?${query}`) + (fragment && `#${escape(fragment, 'fragment')}`);
  return (scheme && `${scheme}:`) + (opaque || formatHierarchy(parts)) + suffix;
}
