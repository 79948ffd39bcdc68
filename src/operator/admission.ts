import type { IncomingMessage, ServerResponse } from 'node:http';
import { messageOf } from '../engine/failure.ts';
import type { AdmissionRequest, AdmissionRoute } from '../kube/admission.ts';

export type { AdmissionRequest, AdmissionRoute };

/** By URL path, as chart/templates/webhooks.yaml registers them. */
export type AdmissionRoutes = Record<string, AdmissionRoute>;

export interface AdmissionOptions {
  /** Asked for each request, because the routes change with the settings. */
  routes(): AdmissionRoutes;
  answered(path: string, result: 'allowed' | 'denied' | 'error', seconds: number): void;
  failed(path: string, error: unknown): void;
}

/** A review holds two objects, each within the API server's own limit of 3 MiB. */
const MAX_REVIEW_BYTES = 7 * 1024 * 1024;

/** A route that throws is answered with a 500, so the webhook's failurePolicy decides. */
export function admissionHandler(options: AdmissionOptions) {
  async function answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const started = performance.now();
    const [path = ''] = (incoming.url ?? '').split('?');
    const routes = options.routes();
    const route = Object.hasOwn(routes, path) ? routes[path] : undefined;
    if (!route) return void response.writeHead(404).end('no such webhook');
    const request = await readRequest(incoming).catch(() => undefined);
    if (!request?.uid) return void response.writeHead(400).end('expected an AdmissionReview of at most 7 MiB');

    let result: 'allowed' | 'denied' | 'error' = 'error';
    try {
      const denial = await route(request);
      result = denial === undefined ? 'allowed' : 'denied';
      response.setHeader('content-type', 'application/json').end(reviewOf(request.uid, denial));
    } catch (error) {
      options.failed(path, error);
      response.writeHead(500).end(messageOf(error));
    }
    options.answered(path, result, (performance.now() - started) / 1000);
  }
  return (incoming: IncomingMessage, response: ServerResponse) => void answer(incoming, response);
}

async function readRequest(incoming: IncomingMessage): Promise<AdmissionRequest | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of incoming as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_REVIEW_BYTES) return undefined;
    chunks.push(chunk);
  }
  return (JSON.parse(Buffer.concat(chunks).toString()) as { request?: AdmissionRequest }).request;
}

function reviewOf(uid: string, denial: string | undefined): string {
  const status = denial === undefined ? undefined : { code: 403, reason: 'Forbidden', message: denial };
  return JSON.stringify({
    apiVersion: 'admission.k8s.io/v1',
    kind: 'AdmissionReview',
    response: { uid, allowed: !status, status },
  });
}
