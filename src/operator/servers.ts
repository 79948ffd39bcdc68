import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf } from '../engine/failure.ts';

export interface Address {
  /** Undefined for every interface. */
  host?: string;
  port: number;
}

export interface Page {
  status?: number;
  contentType?: string;
  text: string;
}

const DRAIN_MS = 1000;

/** 200 if there is no problem, else 503 with each on a line. */
export function healthPage(...problems: (string | undefined)[]): Page {
  const found = [...new Set(problems)].filter((problem) => problem !== undefined);
  return found.length === 0 ? { text: 'ok\n' } : { status: 503, text: `${found.join('\n')}\n` };
}

export function createPageServer(pages: Record<string, () => Page | Promise<Page>>): Server {
  async function pageAt(url = ''): Promise<Page> {
    const [path = ''] = url.split('?');
    const page = Object.hasOwn(pages, path) ? pages[path] : undefined;
    return page ? page() : { status: 404, text: `try ${Object.keys(pages).join(', ')}\n` };
  }
  return createServer((request, response) => {
    void pageAt(request.url)
      .catch((error: unknown): Page => ({ status: 500, text: messageOf(error) }))
      .then(({ status = 200, contentType = 'text/plain; charset=utf-8', text }) =>
        response.writeHead(status, { 'content-type': contentType }).end(text),
      );
  });
}

export async function listen(server: Server, address: Address, option: string): Promise<AddressInfo> {
  try {
    await once(server.listen(address), 'listening');
  } catch (error) {
    throw new Error(`${messageOf(error)}: choose another ${option}`, { cause: error });
  }
  return server.address() as AddressInfo;
}

/** Lets requests under way finish, briefly. */
export async function close(server: Server): Promise<void> {
  const impatience = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
  await new Promise((resolve) => server.close(resolve));
  clearTimeout(impatience);
}
