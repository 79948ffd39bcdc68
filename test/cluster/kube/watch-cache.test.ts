import { describe, expect, it, onTestFinished } from 'vitest';
import { WatchCache } from '../../../src/kube/watch-cache.ts';
import { isLaterPage, isWatch } from '../../support/fault-proxy.ts';
import { CONFIG_MAPS, CRDS, eventually, useApiServer } from './fixture.ts';

const api = useApiServer();

function start(options = {}, client = api.client, resource = CONFIG_MAPS) {
  const changes: string[] = [];
  const states: string[] = [];
  const cache = new WatchCache<string>(client, resource, {
    namespace: api.namespace,
    pollMs: 100,
    transform: ({ metadata, data }) => `${metadata.name}=${(data as { value: string } | undefined)?.value}`,
    onChange: (_key, now, before) => changes.push(`${before ?? ''}>${now ?? ''}`),
    onState: () => states.push(cache.error ? 'failed' : cache.mode),
    ...options,
  });
  onTestFinished(() => cache.stop());
  const holds = (...values: string[]) => eventually(() => expect([...cache.values()].sort()).toEqual(values));
  return { cache, changes, states, holds };
}

const watchesOpen = (count: number) => eventually(() => expect(api.proxy.openWatches).toBe(count));

describe('following', () => {
  it('lists, then follows changes, and lets its watch go when stopped', async () => {
    await api.put('a');
    const { cache, changes, states, holds } = start();
    await cache.ready();
    expect(cache.get(`${api.namespace}/a`)).toBe('a=1');
    await api.put('a', '2');
    await api.put('b');
    await api.remove('a');
    await holds('b=1');
    expect(changes).toEqual(['>a=1', 'a=1>a=2', '>b=1', 'a=2>']);
    expect(states).toEqual(['watch']);
    cache.stop();
    await watchesOpen(0);
    await expect(cache.ready()).rejects.toThrow('stopped');
  });

  it('holds only the metadata of what its selector matches', async () => {
    const { cache, holds } = start({ labelSelector: 'mine=yes', metadataOnly: true });
    await cache.ready();
    await api.put('other');
    await api.put('a', '1', { labels: { mine: 'yes' } });
    await holds('a=undefined');
    await api.put('a');
    await holds();
  });

  it('resumes ended and broken watches without a list or a failure', async () => {
    const { cache, states, holds } = start({ watchSeconds: 1 });
    await eventually(() => expect(api.sent('watch')).toBeGreaterThan(2));
    api.proxy.dropConnections();
    await api.put('a');
    await holds('a=1');
    expect([api.sent('list'), states]).toEqual([1, ['watch']]);
    expect(cache.lastContact).toBeGreaterThan(0);
  });

  it('replaces a stalled watch, on another connection', async () => {
    const { holds } = start({ watchSeconds: 1 });
    await watchesOpen(1);
    api.proxy.inject({ type: 'stall' }, { times: 1 });
    await api.put('a');
    await holds('a=1');
    expect([api.sent('list'), api.proxy.connectionsOpened]).toEqual([1, 3]);
  });

  it('stays current by listing when every watch fails', async () => {
    api.proxy.inject({ type: 'status', code: 500 }, { when: isWatch });
    const { cache, holds } = start();
    await cache.ready();
    await api.put('a');
    await holds('a=1');
  });

  it('reports only the differences after a 410', async () => {
    await Promise.all(['a', 'b', 'c'].map((name) => api.put(name)));
    const { changes, holds } = start();
    await watchesOpen(1);
    api.proxy.inject({ type: 'lag', ms: 60_000 }, { times: 1 });
    await api.remove('a');
    await api.put('b', '2');
    api.proxy.inject({ type: 'gone' }, { times: 1 });
    await holds('b=2', 'c=1');
    expect(changes.slice(3)).toEqual(['a=1>', 'b=1>b=2']);
  });

  it('serves requests beside more watches than a connection has streams', async () => {
    const caches = Array.from({ length: 320 }, (_, index) => start({ name: `c${index}` }, api.admin));
    await Promise.all(caches.map(({ cache }) => cache.ready()));
    await Promise.all([api.put('c0'), api.put('c319')]);
    await Promise.all([caches[0].holds('c0=1'), caches[319].holds('c319=1')]);
  });
});

describe('failing', () => {
  it('shows nothing of a list that fails on its second page', async () => {
    await Promise.all(['a', 'b', 'c'].map((name) => api.put(name)));
    const failPage = () => api.proxy.inject({ type: 'status', code: 500 }, { when: isLaterPage });
    failPage();
    const { cache, changes, states, holds } = start({ pageSize: 2 });
    await expect(cache.ready()).rejects.toMatchObject({ status: 500 });
    expect([cache.size, cache.synced, changes]).toEqual([0, false, []]);
    api.proxy.heal();
    await holds('a=1', 'b=1', 'c=1');

    failPage();
    await expect(cache.refresh()).rejects.toMatchObject({ status: 500 });
    expect([cache.size, cache.synced, states]).toEqual([3, false, ['failed', 'watch', 'failed']]);
  });

  it('fails, polls and watches as its rights come and go', async () => {
    const { cache, states, holds } = start({ watchSeconds: 1 }, api.client.as('reader'));
    await expect(cache.ready()).rejects.toMatchObject({ status: 403, request: { verb: 'list', user: 'reader' } });
    await api.grant(['list']);
    await eventually(() => expect(cache.mode).toBe('poll'));
    await api.put('a');
    await holds('a=1');
    await api.grant(['list', 'watch']);
    await eventually(() => expect(cache.mode).toBe('watch'));
    await api.grant([]);
    await eventually(() => expect(cache.error).toMatchObject({ status: 403 }));
    expect(states.slice(-3)).toEqual(['poll', 'watch', 'failed']);
    await holds('a=1');
  });

  it('polls one object by get when it may not list', async () => {
    await api.grant(['get']);
    const { cache, changes, holds } = start({ name: 'a' }, api.client.as('reader'));
    await cache.ready();
    expect(cache.mode).toBe('poll');
    await api.put('a');
    await holds('a=1');
    await cache.refresh();
    await api.remove('a');
    await holds();
    expect(changes).toEqual(['>a=1', 'a=1>']);
    await api.grant(['list', 'watch']);
    await eventually(() => expect(cache.mode).toBe('watch'));
  });

  it('fails when its CRD is removed', async () => {
    const { cache } = start({}, api.client, await api.installWidgets('going.example.com'));
    await cache.ready();
    await api.admin.delete(CRDS, { name: 'widgets.going.example.com' });
    await eventually(() => expect(cache.error).toMatchObject({ status: 404 }), 40_000);
  });

  it('comes back after the API server restarts', async () => {
    await api.put('a');
    const { cache, holds } = start({}, api.admin);
    await cache.ready();
    await api.plane.apiServer.kill();
    await eventually(() => expect(cache.error).toMatchObject({ status: 0 }));
    await api.plane.apiServer.start();
    await api.put('b');
    await holds('a=1', 'b=1');
  });
});

describe('our own writes', () => {
  it('show at once, and a lagging watch neither undoes nor repeats them', async () => {
    const { cache, changes, holds } = start({ labelSelector: '!released' });
    await watchesOpen(1);
    api.proxy.inject({ type: 'lag', ms: 500 }, { when: isWatch });
    cache.observe(await api.put('a'));
    cache.observe(await api.put('a', '2'));
    const deleted = await api.put('b');
    cache.observe(deleted);
    await api.remove('b');
    cache.observeDeletion(`${api.namespace}/b`, deleted.metadata.uid!);
    cache.observe(await api.put('c'));
    cache.observe(await api.put('c', '1', { labels: { released: 'yes' } }));
    expect([...cache.values()]).toEqual(['a=2']);

    await api.remove('a');
    await holds();
    expect(changes).toEqual(['>a=1', 'a=1>a=2', '>b=1', 'b=1>', '>c=1', 'c=1>', 'a=2>']);
  });
});
