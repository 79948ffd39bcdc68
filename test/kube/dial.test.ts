import 'reflect-metadata';
import { KeyObject, webcrypto } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import http2 from 'node:http2';
import net, { type AddressInfo, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import type { TLSSocket } from 'node:tls';
import { X509CertificateGenerator } from '@peculiar/x509';
import { beforeEach, expect, it, onTestFinished } from 'vitest';
import { Client } from '../../src/kube/client.ts';
import { loadCredentials } from '../../src/kube/credentials.ts';

async function selfSigned(name: string) {
  const signingAlgorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
  const keys = await webcrypto.subtle.generateKey(signingAlgorithm, true, ['sign', 'verify']);
  const cert = await X509CertificateGenerator.createSelfSigned({ name: `CN=${name}`, keys, signingAlgorithm });
  return { cert: cert.toString('pem'), key: KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }) };
}

async function listen(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

const serving = await selfSigned('echo.test');
let directory: string;
let port: number;

beforeEach(async () => {
  directory = mkdtempSync(join(tmpdir(), 'tenon-dial-'));
  writeFileSync(join(directory, 'ca'), serving.cert);
  const echo = http2.createSecureServer({ ...serving, requestCert: true, rejectUnauthorized: false });
  echo.on('request', ({ url, socket }, response) => {
    const caller = (socket as TLSSocket).getPeerCertificate().subject?.CN;
    response.writeHead(caller === 'expired' ? 401 : 200).end(`${caller ?? 'anonymous'} ${url}`);
  });
  port = await listen(echo);
  return () => rmSync(directory, { recursive: true });
});

async function connect(overrides = {}, user = {}) {
  const cluster = {
    server: `https://127.0.0.1:${port}`,
    'certificate-authority': 'ca',
    'tls-server-name': 'echo.test',
  };
  const kubeconfig = join(directory, 'config');
  const config = {
    contexts: [{ name: 'echo', context: { cluster: 'echo', user: 'echo' } }],
    clusters: [{ name: 'echo', cluster: { ...cluster, ...overrides } }],
    users: [{ name: 'echo', user }],
  };
  writeFileSync(kubeconfig, JSON.stringify(config));
  const client = new Client(await loadCredentials({ kubeconfig, context: 'echo', env: {} }));
  onTestFinished(() => client.close());
  return () => client.request({ path: '/version' });
}

const ask = async (overrides?: object) => (await connect(overrides))();
const splice = (socket: NodeJS.ReadWriteStream) => pipeline(socket, net.connect(port, '127.0.0.1'), socket, () => {});

it("puts the server's path before every request", async () => {
  expect(await ask({ server: `https://127.0.0.1:${port}/k8s/local/` })).toBe('anonymous /k8s/local/version');
});

it("checks the server's name and issuer, unless told not to", async () => {
  await expect(ask({ 'tls-server-name': '' })).rejects.toThrow('does not match');
  await expect(ask({ 'certificate-authority': '' })).rejects.toThrow('self-signed');
  expect(await ask({ 'certificate-authority': '', 'insecure-skip-tls-verify': true })).toBe('anonymous /version');
});

it('presents a client certificate, and connects again when it is rotated', async () => {
  const issue = async (name: string) => {
    for (const [file, pem] of Object.entries(await selfSigned(name))) writeFileSync(join(directory, file), pem);
  };
  await issue('expired');
  const request = await connect({}, { 'client-certificate': 'cert', 'client-key': 'key' });
  await issue('renewed');
  expect(await request()).toBe('renewed /version');
});

it('speaks plain HTTP, as to kubectl proxy', async () => {
  const plain = await listen(http.createServer(({ url }, response) => response.end(url)));
  expect(await ask({ server: `http://127.0.0.1:${plain}` })).toBe('/version');
});

it('tunnels through an HTTP proxy', async () => {
  const proxy = http.createServer().on('connect', ({ url, headers }, socket) => {
    const isAllowed = url === `127.0.0.1:${port}` && headers['proxy-authorization'] === `Basic ${btoa('me:p@ss')}`;
    if (!isAllowed) return void socket.end('HTTP/1.1 407 No\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    splice(socket);
  });
  const address = `127.0.0.1:${await listen(proxy)}`;
  expect(await ask({ 'proxy-url': `http://me:p%40ss@${address}` })).toBe('anonymous /version');
  await expect(ask({ 'proxy-url': `http://${address}` })).rejects.toThrow(`the proxy ${address} answered 407`);
});

it('tunnels through a SOCKS proxy', async () => {
  const received: string[] = [];
  const proxy = net.createServer(async (socket) => {
    for (const reply of ['0502', '0100', '05000001000000000000']) {
      received.push((await once(socket, 'data'))[0].toString('latin1'));
      socket.write(reply, 'hex');
    }
    splice(socket);
  });
  expect(await ask({ 'proxy-url': `socks5://me:pass@127.0.0.1:${await listen(proxy)}` })).toBe('anonymous /version');
  expect(received).toEqual([
    '\x05\x01\x02',
    '\x01\x02me\x04pass',
    `\x05\x01\x00\x03\x09127.0.0.1${String.fromCharCode(port >> 8, port & 0xff)}`,
  ]);
});

it('says so when the other end hangs up', async () => {
  const rude = `127.0.0.1:${await listen(net.createServer((socket) => socket.resume().end()))}`;
  for (const cluster of [{ server: `https://${rude}` }, { 'proxy-url': `socks5://${rude}` }, { 'proxy-url': rude }]) {
    await expect(ask(cluster)).rejects.toMatchObject({ status: 0, message: expect.not.stringContaining('within') });
  }
});
