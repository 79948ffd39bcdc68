import fc from 'fast-check';
import { expect, it } from 'vitest';
import { WatchStore } from '../../src/kube/watch-store.ts';

const object = (version: number, uid = 'first', name = 'a') => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, uid, resourceVersion: String(version) },
});

function setUp() {
  const seen: (number | undefined)[] = [];
  const store = new WatchStore(
    ({ metadata }) => Number(metadata.resourceVersion),
    (_key, now) => seen.push(now),
  );
  const list = (version: number, ...objects: ReturnType<typeof object>[]) => {
    const listing = store.beginList();
    objects.forEach(listing.add);
    return () => listing.commit(String(version));
  };
  return { store, seen, list };
}

it('compares versions as numbers', () => {
  const { store, seen } = setUp();
  for (const version of [9, 10, 9, 10, 100]) store.watched(object(version));
  expect(seen).toEqual([9, 10, 100]);
});

it('keeps a write that a list under way is too old to hold', () => {
  const { store, seen, list } = setUp();
  const commit = list(5);
  store.written(object(6), true);
  commit();
  expect(seen).toEqual([6]);
});

it('drops a write that a list under way knows to be deleted', () => {
  const { store, seen, list } = setUp();
  const commit = list(7);
  store.written(object(6), true);
  commit();
  expect(seen).toEqual([6, undefined]);
});

it('does not let a list under way bring back what we deleted', () => {
  const { store, seen, list } = setUp();
  list(5, object(5))();
  const commit = list(6, object(6));
  store.writtenDeletion('/a', 'first');
  commit();
  expect(seen).toEqual([5, undefined]);
});

it('trusts a new list over all else, as after etcd is restored', () => {
  const { store, seen, list } = setUp();
  list(50, object(50), object(49, 'second', 'b'))();
  store.writtenDeletion('/b', 'second');
  list(20, object(20), object(19, 'second', 'b'))();
  expect(seen).toEqual([50, 49, undefined, 20, 19]);
});

it('tells of every difference though a handler throws', () => {
  const keys: string[] = [];
  const listing = new WatchStore(String, (key) => {
    keys.push(key);
    throw new Error(key);
  }).beginList();
  listing.add(object(1));
  listing.add(object(2, 'second', 'b'));
  expect(() => listing.commit('2')).toThrow('/a');
  expect(keys).toEqual(['/a', '/b']);
});

it('never goes back, and ends right, however our answers and the watch interleave', () => {
  const step = fc.constantFrom('our write', 'our delete', 'their write', 'their delete', 'event', 'answer', 'list');
  const property = fc.property(fc.array(step, { maxLength: 40, size: 'max' }), (steps) => {
    const { store, seen, list } = setUp();
    let events: (() => void)[] = [];
    let answer: (() => void) | undefined;
    let live: ReturnType<typeof object> | undefined;
    let version = 0;
    const deliverAnswer = () => {
      answer?.();
      answer = undefined;
    };
    for (const name of steps) {
      // We write one object one request at a time.
      if (name === 'answer' || name.startsWith('our')) deliverAnswer();
      if (name === 'event') events.shift()?.();
      if (name === 'list') {
        const commit = list(version, ...(live ? [live] : []));
        deliverAnswer();
        commit();
        events = [];
      }
      const isDelete = name.endsWith('delete');
      if (!name.endsWith('write') && !(isDelete && live)) continue;
      const changed = object(++version, live?.metadata.uid ?? `uid-${version}`);
      live = isDelete ? undefined : changed;
      events.push(() => {
        if (isDelete) store.watchedDeletion(changed);
        else store.watched(changed);
        store.position = changed.metadata.resourceVersion;
      });
      if (name === 'our write') answer = () => store.written(changed, true);
      if (name === 'our delete') answer = () => store.writtenDeletion('/a', changed.metadata.uid);
    }
    for (const deliver of events) deliver();
    deliverAnswer();

    const versions = seen.filter((value) => value !== undefined);
    expect(versions).toEqual([...new Set(versions)].sort((left, right) => left - right));
    expect(store.get('/a')).toBe(live && Number(live.metadata.resourceVersion));
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
});
