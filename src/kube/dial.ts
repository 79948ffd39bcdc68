import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import net, { type Socket } from 'node:net';
import tls from 'node:tls';
import type { Credentials } from './credentials.ts';
import type { Identity } from './identity.ts';
import { endpointOf, type Endpoint } from './proxy.ts';

/**
 * Opens a socket to the API server, through the proxy if there is one, and offers `protocols` in the handshake.
 * `signal` abandons the attempt; it has no hold on a socket that was returned.
 */
export async function dial(
  { server, proxy, ca, serverName, insecure }: Credentials,
  { cert, key }: Identity,
  protocols: string[],
  signal: AbortSignal,
): Promise<Socket> {
  const target = endpointOf(server);
  let socket = net.connect({ ...endpointOf(proxy ?? server), noDelay: true, keepAlive: true });
  const secure = async (name: string, options?: tls.ConnectionOptions) => {
    socket = tls.connect({ socket, host: name, servername: net.isIP(name) ? undefined : name, ...options });
    await once(socket.on('error', ignore), 'secureConnect', { signal });
  };
  try {
    await once(socket.on('error', ignore), 'connect', { signal });
    if (proxy?.protocol === 'https:') await secure(endpointOf(proxy).host);
    if (proxy) await (proxy.protocol === 'socks5:' ? tunnelSocks : tunnelHttp)(socket, proxy, target, signal);
    if (server.protocol === 'https:') {
      await secure(serverName ?? target.host, {
        ca,
        cert,
        key,
        rejectUnauthorized: !insecure,
        ALPNProtocols: protocols,
      });
    }
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

/** Whoever is using the socket hears of its errors. Between two users, one must not end the process. */
function ignore(): void {}

async function tunnelHttp(socket: Socket, proxy: URL, { host, port }: Endpoint, signal: AbortSignal): Promise<void> {
  const authority = `${net.isIPv6(host) ? `[${host}]` : host}:${port}`;
  const headers: Record<string, string> = { host: authority, connection: 'keep-alive' };
  if (proxy.username)
    headers['proxy-authorization'] = `Basic ${Buffer.from(loginOf(proxy).join(':')).toString('base64')}`;
  const connect = request({ method: 'CONNECT', path: authority, headers, createConnection: () => socket });
  const [response] = (await once(connect.on('error', ignore).end(), 'connect', { signal })) as [IncomingMessage];
  if (response.statusCode !== 200) throw new Error(`the proxy ${proxy.host} answered ${response.statusCode}`);
}

function loginOf(proxy: URL): string[] {
  return [proxy.username, proxy.password].map(decodeURIComponent);
}

const SOCKS = { version: 5, noLogin: 0, login: 2, loginVersion: 1, connect: 1, ipv4: 1, domain: 3, succeeded: 0 };

/** RFC 1928, with the login of RFC 1929. */
async function tunnelSocks(socket: Socket, proxy: URL, { host, port }: Endpoint, signal: AbortSignal): Promise<void> {
  const read = async (length: number): Promise<Buffer> => {
    for (;;) {
      const bytes = socket.read(length) as Buffer | null;
      if (bytes?.length === length) return bytes;
      if (bytes || !socket.readable) throw new Error(`the proxy ${proxy.host} closed the connection`);
      await once(socket, 'readable', { signal });
    }
  };
  const exchange = async (message: number[], expected: number, step: string) => {
    socket.write(Buffer.from(message));
    if ((await read(2))[1] !== expected) throw new Error(`the proxy ${proxy.host} refused the ${step}`);
  };
  const counted = (text: string) => [Buffer.byteLength(text), ...Buffer.from(text)];

  const method = proxy.username ? SOCKS.login : SOCKS.noLogin;
  await exchange([SOCKS.version, 1, method], method, 'way of logging in');
  if (proxy.username)
    await exchange([SOCKS.loginVersion, ...loginOf(proxy).flatMap(counted)], SOCKS.succeeded, 'login');
  const destination = [SOCKS.domain, ...counted(host), port >> 8, port & 0xff];
  await exchange([SOCKS.version, SOCKS.connect, 0, ...destination], SOCKS.succeeded, 'connection');
  const addressType = (await read(2))[1];
  const addressLength =
    addressType === SOCKS.domain ? (await read(1)).readUInt8() : addressType === SOCKS.ipv4 ? 4 : 16;
  await read(addressLength + 2);
}
