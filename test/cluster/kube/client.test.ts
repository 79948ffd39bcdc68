import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { isLaterPage, isWrite, startFaultProxy } from '../../support/fault-proxy.ts';
import { CONFIG_MAPS, eventually, MANAGER, NAMESPACES, resource, useApiServer } from './fixture.ts';

const api = useApiServer();
const apply = (name: string, client = api.client) => client.apply(CONFIG_MAPS, api.configMap(name), MANAGER);

describe('verbs', () => {
  it('creates, reads, updates, patches and deletes', async () => {
    const { client } = api;
    const target = api.target('a');
    const created = await client.create(CONFIG_MAPS, api.configMap('a'));
    await client.update(CONFIG_MAPS, { ...created, data: { value: '2' } });
    await expect(client.update(CONFIG_MAPS, created)).rejects.toMatchObject({ status: 409, reason: 'Conflict' });
    await client.patch(CONFIG_MAPS, target, 'merge', { data: { merged: 'yes' } });
    await client.patch(CONFIG_MAPS, target, 'json', [{ op: 'add', path: '/data/added', value: 'yes' }]);
    expect((await client.get(CONFIG_MAPS, target))?.data).toEqual({ value: '2', merged: 'yes', added: 'yes' });

    await expect(client.delete(CONFIG_MAPS, target, { uid: 'another' })).rejects.toMatchObject({ status: 409 });
    expect(await client.delete(CONFIG_MAPS, target, { uid: created.metadata.uid })).toBeUndefined();
    expect(await client.get(CONFIG_MAPS, target)).toBeUndefined();
    await expect(client.delete(CONFIG_MAPS, target)).rejects.toMatchObject({ status: 404 });
  });

  it('returns from a delete the object that is only terminating', async () => {
    await api.put('a', '1', { finalizers: ['example.com/hold'] });
    expect((await api.client.delete(CONFIG_MAPS, api.target('a')))?.metadata.deletionTimestamp).toBeDefined();
  });

  it('forces an apply, and stores nothing on a dry run', async () => {
    await api.put('a');
    await api.client.apply(CONFIG_MAPS, api.configMap('a', 'forced'), { fieldManager: 'a b&c' });
    await api.client.apply(CONFIG_MAPS, api.configMap('a', 'dry'), { ...MANAGER, dryRun: true });
    await api.client.delete(CONFIG_MAPS, api.target('a'), { dryRun: true });
    expect(await api.client.get(CONFIG_MAPS, api.target('a'))).toMatchObject({
      data: { value: 'forced' },
      metadata: { managedFields: [{ manager: 'a b&c' }] },
    });
  });

  it('refuses unknown fields only when strict', async () => {
    const object = { ...api.configMap('a'), typo: true };
    await expect(api.client.create(CONFIG_MAPS, object, { strict: true })).rejects.toThrow('unknown field "typo"');
    expect(await api.client.create(CONFIG_MAPS, object)).not.toHaveProperty('typo');
  });

  it('gives list items and metadata-only objects their own kind', async () => {
    const metadataOnly = true;
    const objects = [
      await api.client.apply(CONFIG_MAPS, api.configMap('a'), { ...MANAGER, metadataOnly }),
      await api.client.get(CONFIG_MAPS, api.target('a'), { metadataOnly }),
      ...(await api.client.list(CONFIG_MAPS, { namespace: api.namespace, metadataOnly })).items,
    ];
    expect(objects).toEqual(Array(3).fill({ apiVersion: 'v1', kind: 'ConfigMap', metadata: objects[0]!.metadata }));
  });

  it('reaches subresources and raw paths', async () => {
    const accounts = resource('v1', 'ServiceAccount');
    const metadata = api.target('robot');
    await api.client.create(accounts, { metadata });
    const request = await api.client.create(accounts, { metadata, spec: {} }, { subresource: 'token' });
    expect(request).toMatchObject({ kind: 'TokenRequest', status: { token: expect.any(String) } });
    expect(await api.client.request({ path: '/livez' })).toBe('ok');
  });

  it('carries large integers and awkward text through an apply', async () => {
    const widgets = await api.installWidgets('numbers.example.com');
    const text = 'a\x7f\x85 b\u2028 \ufeff\uffff\0😀:12345678901234567890';
    const spec = { most: 2n ** 63n - 1n, least: -(2n ** 63n), small: 7, text };
    await api.client.apply(
      widgets,
      { ...api.configMap('a'), apiVersion: widgets.apiVersion, kind: 'Widget', spec },
      MANAGER,
    );
    expect((await api.client.list(widgets)).items[0].spec).toEqual(spec);
  });

  it('escapes names, and sends none that would change the path', async () => {
    expect(await api.client.get(CONFIG_MAPS, api.target('a?b#c'))).toBeUndefined();
    for (const name of ['', '.', '..', 'a/status', 'a%2Fb']) {
      await expect(api.client.delete(CONFIG_MAPS, api.target(name))).rejects.toThrow('is not a valid name');
      await expect(api.client.list(CONFIG_MAPS, { namespace: name })).rejects.toThrow('is not a valid namespace');
    }
    await expect(api.client.get(CONFIG_MAPS, { name: 'a' })).rejects.toThrow('is not a valid namespace');
    expect(api.proxy.requests.map(({ name }) => name)).toEqual(['a?b#c']);
  });

  it('does not mistake a missing kind for a missing object', async () => {
    for (const missing of [resource('none.example.com/v1', 'Widget'), resource('v1', 'Widget')]) {
      await expect(api.client.get(missing, api.target('a'))).rejects.toMatchObject({ status: 404 });
    }
  });

  it('reports the causes of an invalid object', async () => {
    await expect(apply('Not_Valid')).rejects.toMatchObject({ details: { causes: [{ field: 'metadata.name' }] } });
  });
});

describe('identity', () => {
  it('impersonates over the same connection, and describes a refusal', async () => {
    await api.client.get(NAMESPACES, { name: 'default' });
    await expect(apply('a', api.client.as('nobody'))).rejects.toMatchObject({
      status: 403,
      message: expect.stringContaining('User "nobody" cannot patch'),
      request: { verb: 'patch', group: '', plural: 'configmaps', ...api.target('a'), user: 'nobody' },
    });
    expect(api.proxy.connectionsOpened).toBe(1);
  });

  it.each(['', ' ', 'a\nb', undefined])('refuses to impersonate %j', (user) => {
    expect(() => api.client.as(user as string)).toThrow('cannot impersonate');
  });

  it('reads a rotated token after a 401, and gives up on one that has not changed', async () => {
    const write = (name: string, text: string) => {
      writeFileSync(join(api.plane.workspace.directory, name), text);
      return join(api.plane.workspace.directory, name);
    };
    write('token', 'old');
    const cluster = { server: api.proxy.url, 'certificate-authority': api.plane.certificateFile };
    const config = {
      'current-context': 'a',
      contexts: [{ name: 'a', context: { cluster: 'a', user: 'a' } }],
      clusters: [{ name: 'a', cluster }],
      users: [{ name: 'a', user: { tokenFile: 'token' } }],
    };
    const client = await api.connect({}, write('rotating', JSON.stringify(config)));
    const expired = api.proxy.expireToken('old');
    await expect(apply('a', client)).rejects.toMatchObject({ status: 401 });
    write('token', api.token);
    await apply('a', client);
    expect(expired.hits).toBe(2);
  });
});

describe('faults', () => {
  it('lists every page, or throws', async () => {
    await Promise.all(['a', 'b', 'c'].map((name) => api.put(name)));
    const list = () => api.client.list(CONFIG_MAPS, { namespace: api.namespace, pageSize: 2 });
    api.proxy.inject({ type: 'status', code: 500 }, { when: isLaterPage, times: 1 });
    await expect(list()).rejects.toMatchObject({ status: 500 });
    api.proxy.inject({ type: 'truncate' }, { when: isLaterPage, times: 1 });
    await expect(list()).rejects.toMatchObject({ status: 0, reason: 'MalformedResponse' });
    expect((await list()).items.map(({ kind, metadata }) => kind + metadata.name)).toEqual([
      'ConfigMapa',
      'ConfigMapb',
      'ConfigMapc',
    ]);
  });

  it('waits as long as a 429 asks, and reports each attempt', async () => {
    const attempts: { status: number; at: number }[] = [];
    const client = await api.connect({ onRequest: ({ status }) => attempts.push({ status, at: performance.now() }) });
    api.proxy.inject({ type: 'status', code: 429, retryAfter: 1 }, { times: 1 });
    await apply('a', client);
    expect(attempts.map(({ status }) => status)).toEqual([429, 201]);
    expect(attempts[1].at - attempts[0].at).toBeGreaterThan(950);
  });

  it('gives up on endless 429s', async () => {
    api.proxy.inject({ type: 'status', code: 429, retryAfter: 0 });
    await expect(apply('a')).rejects.toMatchObject({ status: 429 });
  });

  it('repeats a read whose answer was lost, but never a write', async () => {
    api.proxy.inject({ type: 'lose-response' }, { times: 2 });
    await expect(api.client.create(CONFIG_MAPS, api.configMap('a'))).rejects.toMatchObject({ status: 0 });
    expect(await api.client.get(CONFIG_MAPS, api.target('a'))).toBeDefined();
    expect([api.sent('create'), api.sent('get')]).toEqual([1, 2]);
  });

  it('repeats a write that was refused unread', async () => {
    api.proxy.inject({ type: 'refuse' }, { times: 2 });
    await api.client.create(CONFIG_MAPS, api.configMap('a'));
    expect(api.sent('create')).toBe(3);
  });

  it('loses and repeats no write across GOAWAYs', async () => {
    const createMany = async (worker: number) => {
      for (let index = 0; index < 10; index++) {
        await api.client.create(CONFIG_MAPS, api.configMap(`c-${worker}-${index}`));
        if (worker === 0 && index % 3 === 0) api.proxy.goAway();
      }
    };
    await Promise.all([0, 1, 2, 3, 4, 5].map(createMany));
    expect(api.proxy.connectionsOpened).toBeGreaterThan(2);
    expect((await api.admin.list(CONFIG_MAPS, { namespace: api.namespace })).items).toHaveLength(60);
  });

  it('times out, and leaves that connection', async () => {
    api.proxy.inject({ type: 'hang' }, { times: 1 });
    const request = api.client.get(CONFIG_MAPS, api.target('a'), { timeoutMs: 200 });
    await expect(request).rejects.toMatchObject({ status: 0, reason: 'Timeout' });
    await apply('a');
    expect(api.proxy.connectionsOpened).toBe(2);
  });

  it('asks mayWrite before every attempt at a write', async () => {
    const client = await api.connect({ mayWrite: () => !api.proxy.requests.some(isWrite) });
    api.proxy.inject({ type: 'status', code: 429, retryAfter: 0 }, { times: 1 });
    await expect(apply('a', client)).rejects.toMatchObject({ reason: 'NotLeader' });
    await expect(client.as('reader').delete(CONFIG_MAPS, api.target('a'))).rejects.toMatchObject({
      reason: 'NotLeader',
    });
    await client.apply(CONFIG_MAPS, api.configMap('a'), { ...MANAGER, dryRun: true });
    expect(await client.get(CONFIG_MAPS, api.target('a'))).toBeUndefined();
    expect(await apply('a', client.unfenced())).toMatchObject({ data: { value: '1' } });
  });

  it('ends requests under way when closed', async () => {
    const hang = api.proxy.inject({ type: 'hang' });
    const request = api.client.get(CONFIG_MAPS, api.target('a'));
    await eventually(() => expect(hang.hits).toBe(1));
    api.client.close();
    await expect(request).rejects.toMatchObject({ status: 0, reason: 'Cancelled' });
  });

  it('works through a gateway without HTTP/2, on one connection', async () => {
    const gateway = await startFaultProxy(api.plane, { http1Only: true });
    onTestFinished(() => gateway.close());
    const client = await api.connect({}, api.plane.writeKubeconfig('gateway', api.token, gateway.url));
    await apply('a', client);
    const opened = gateway.connectionsOpened;
    const { resourceVersion } = await client.list(CONFIG_MAPS);
    await expect(client.delete(CONFIG_MAPS, api.target('a'), { uid: 'another' })).rejects.toMatchObject({
      status: 409,
    });
    await client.delete(CONFIG_MAPS, api.target('a'));
    expect(gateway.connectionsOpened).toBe(opened);

    const types: string[] = [];
    const { namespace } = api;
    await client.watch(CONFIG_MAPS, {
      namespace,
      resourceVersion,
      timeoutSeconds: 1,
      onEvent: ({ type }) => types.push(type),
    });
    expect(types).toContain('DELETED');
  });
});
