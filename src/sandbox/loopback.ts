import { randomInt } from 'node:crypto';
import http from 'node:http';
import https from 'node:https';
import { createServer } from 'node:net';
import { text } from 'node:stream/consumers';

export const LOOPBACK = '127.0.0.1';

/** A free `host:port` below the ephemeral range, so that no outgoing connection takes it while its server restarts. */
export async function freeAddress(): Promise<string> {
  for (;;) {
    const port = randomInt(10_000, 32_768);
    const free = await new Promise<boolean>((resolve, reject) => {
      const server = createServer();
      server.once('error', (error: NodeJS.ErrnoException) =>
        error.code === 'EADDRINUSE' ? resolve(false) : reject(error),
      );
      server.listen(port, LOOPBACK, () => server.close(() => resolve(true)));
    });
    if (free) return `${LOOPBACK}:${port}`;
  }
}

/** True if a GET answers 200 with a body that contains `expected`. Ignores any proxy settings. */
export async function answers(url: string, options: https.RequestOptions = {}, expected = ''): Promise<boolean> {
  const { get } = url.startsWith('https:') ? https : http;
  const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
    get(url, { ...options, agent: false, signal: AbortSignal.timeout(5000) }, resolve).on('error', reject);
  });
  return (await text(response)).includes(expected) && response.statusCode === 200;
}
