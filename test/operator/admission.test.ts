import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { admissionHandler } from '../../src/operator/admission.ts';
import { close, listen } from '../../src/operator/servers.ts';

const routes = () => ({
  '/judge': async ({ name }) => (name === 'bad' ? 'it is bad' : undefined),
  '/broken': () => Promise.reject(new Error('no cache')),
});
const server = createServer(admissionHandler({ routes, answered() {}, failed() {} }));
let port;

beforeAll(async () => {
  ({ port } = await listen(server, { host: '127.0.0.1', port: 0 }, '--address'));
});
afterAll(() => close(server));

const post = (path, body) => fetch(`http://127.0.0.1:${port}${path}?timeout=5s`, { method: 'POST', body });
const review = (name) => JSON.stringify({ request: { uid: '7', name } });

test.each([
  ['good', { uid: '7', allowed: true }],
  ['bad', { uid: '7', allowed: false, status: { code: 403, reason: 'Forbidden', message: 'it is bad' } }],
])('answers a review of a %s object', async (name, response) => {
  const answer = await (await post('/judge', review(name))).json();
  expect(answer).toEqual({ apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response });
});

test.each([
  ['/broken', review('good'), 500],
  ['/missing', review('good'), 404],
  ['/judge', 'not JSON', 400],
  ['/judge', 'null', 400],
])('leaves it to the failurePolicy when %s gets %s', async (path, body, status) => {
  expect((await post(path, body)).status).toBe(status);
});

test('an address in use is reported with the option to change', async () => {
  const second = listen(createServer(), { host: '127.0.0.1', port }, '--address');
  await expect(second).rejects.toThrow(/EADDRINUSE.*choose another --address/);
});
