import { expect, it } from 'vitest';
import { chooseProxy } from '../../src/kube/proxy.ts';

it.each([
  ['api.example.com', '', true],
  ['localhost:6443', '', false],
  ['127.0.0.9', '', false],
  ['[::1]:6443', '', false],
  ['api.example.com', '*', false],
  ['api.example.com', 'other, Example.com', false],
  ['example.com', '.example.com', true],
  ['api.example.com', '*.example.com', false],
  ['badexample.com', 'example.com', true],
  ['example.com', 'example.com:443', false],
  ['example.com:6443', 'example.com:443', true],
  ['192.0.2.7', '192.0.2.0/24', false],
  ['192.0.2.7', '192.0.2.70,192.0.2.0/99', true],
  ['[2001:db8::1]', '2001:db8::/32', false],
])('%s with NO_PROXY=%j is proxied: %s', (host, exceptions, isProxied) => {
  const proxy = chooseProxy(new URL(`https://${host}`), undefined, { https_proxy: 'gate:3128', NO_PROXY: exceptions });
  expect(proxy?.href).toBe(isProxied ? 'http://gate:3128/' : undefined);
});

it("always uses the kubeconfig's own proxy", () => {
  expect(chooseProxy(new URL('https://localhost'), 'socks5://gate', { NO_PROXY: '*' })?.protocol).toBe('socks5:');
});

it('refuses an unknown scheme without showing its password', () => {
  expect(() => chooseProxy(new URL('https://localhost'), 'ftp://me:secret@gate', {})).toThrow(
    /^(?!.*secret).*proxy-url/,
  );
});
