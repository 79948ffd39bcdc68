import { BlockList, isIP } from 'node:net';

const DEFAULT_PORTS: Record<string, number> = { 'http:': 80, 'https:': 443, 'socks5:': 1080 };
const PROXY_SCHEMES = ['http', 'https', 'socks5'];

export interface Endpoint {
  host: string;
  port: number;
}

export function endpointOf(url: URL): Endpoint {
  return { host: url.hostname.replace(/^\[|\]$/g, ''), port: Number(url.port || DEFAULT_PORTS[url.protocol]) };
}

/** A bare `host:port` takes the first scheme. The error leaves the address out, since it may hold a password. */
export function parseAddress(address: string, schemes: string[], what: string): URL {
  const full = address.includes('://') ? address : `${schemes[0]}://${address}`;
  const url = URL.canParse(full) ? new URL(full) : undefined;
  if (url && schemes.includes(url.protocol.slice(0, -1))) return url;
  throw new Error(`${what} must be a URL that starts with ${schemes.map((scheme) => `${scheme}://`).join(' or ')}`);
}

/** The kubeconfig's `proxy-url` always applies. The environment's proxy follows Go's rules, as kubectl does. */
export function chooseProxy(server: URL, proxyUrl: string | undefined, env: NodeJS.ProcessEnv): URL | undefined {
  if (proxyUrl) return parseAddress(proxyUrl, PROXY_SCHEMES, "the kubeconfig's proxy-url");
  const variable = server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const address = env[variable] || env[variable.toLowerCase()];
  if (!address) return undefined;

  const target = endpointOf(server);
  const exceptions = ['127.0.0.0/8', '::1', ...(env.NO_PROXY || env.no_proxy || '').toLowerCase().split(',')];
  if (target.host === 'localhost' || exceptions.some((rule) => isExcepted(target, rule.trim()))) return undefined;
  return parseAddress(address, PROXY_SCHEMES, variable);
}

function isExcepted({ host, port }: Endpoint, rule: string): boolean {
  if (rule === '*') return true;
  const withPort = /^(?:\[(.+)\]|([^:]+)):(\d+)$/.exec(rule);
  if (withPort && Number(withPort[3]) !== port) return false;
  const pattern = withPort?.[1] ?? withPort?.[2] ?? rule;
  if (isIP(host)) return isInRange(host, pattern);
  const domain = pattern.replace(/^\*\./, '.');
  return domain.startsWith('.') ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

function isInRange(address: string, range: string): boolean {
  const [network = '', prefix] = range.split('/');
  if (isIP(network) !== isIP(address)) return false;
  const [family, width] = isIP(address) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  if (prefix !== undefined && !(/^\d+$/.test(prefix) && Number(prefix) <= width)) return false;
  const list = new BlockList();
  list.addSubnet(network, Number(prefix ?? width), family);
  return list.check(address, family);
}
