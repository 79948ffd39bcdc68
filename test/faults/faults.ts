// Each fault starts when called, and returns `hits()`, how often it has struck, and `heal()`.
import { eventually, NAMESPACE, RELEASE } from '../support/cluster.ts';
import { isLaterPage, isWatch, isWrite } from '../support/fault-proxy.ts';
import { WIDGET_CRD } from './world.ts';

const forOwner = ({ user }) => user !== undefined;
const notLease = ({ plural }) => plural !== 'leases';
const WATCHED = ['configmaps', 'secrets', 'namespaces', 'templates', 'templateinstances', 'managedresources'];
const ALSO_WATCHED = ['widgets', 'tenants', 'quotas', 'rolebindings', 'roles', 'openbaotenants', 'openbaoclusters'];

function someWatches({ pick, chance }) {
  const plurals = [pick(WATCHED), ...[...WATCHED, ...ALSO_WATCHED].filter(() => chance(0.3))];
  return ({ plural }) => plurals.includes(plural);
}

/** The first injection is the one that counts. */
const injected = (...injections) => ({
  hits: () => injections[0].hits,
  heal: () => injections.forEach((injection) => injection.remove()),
});

const answering = (fault, when, share) => (stage, random, users) => ({
  ...injected(stage.proxy.inject(fault, { when: (request) => when(request) && random.chance(share) })),
  // A process that is only starting makes few requests, and the fault should outlast that.
  leastHits: Math.min(users, 10),
});

/** Kills the operator while one of its writes is on its way, which the API server then carries out. */
const killDuring =
  (verb) =>
  ({ proxy, operator }, { below }, users) => {
    let toSpare = below(users);
    let killed;
    const when = (request) => {
      if (killed || request.verb !== verb || !forOwner(request) || toSpare-- > 0) return false;
      killed = new Promise((resolve) => setTimeout(resolve, 2)).then(() => operator.kill());
      return true;
    };
    const injection = proxy.inject({ type: 'lose-response' }, { when });
    return {
      hits: () => injection.hits,
      async heal() {
        injection.remove();
        await killed;
        // The next fault meets it starting.
        await operator.start({ wait: false });
      },
      brief: true,
    };
  };

const restartOf = (server) => async (stage) => {
  const { plane } = stage.cluster;
  const hits = plane[server].pid ? 1 : 0;
  await plane[server].kill();
  return {
    hits: () => hits,
    async heal() {
      await plane[server].start();
      await plane.apiServer.start();
    },
    brief: true,
  };
};

/** By the opening of the act that each belongs to. */
export const KILLS = { apply: killDuring('patch'), prune: killDuring('delete'), teardown: killDuring('delete') };

export const FAULTS = {
  'API server restart': restartOf('apiServer'),
  'etcd restart': restartOf('etcd'),
  429: answering({ type: 'status', code: 429, retryAfter: 1 }, notLease, 0.5),
  500: answering({ type: 'status', code: 500 }, () => true, 0.5),
  403: answering({ type: 'status', code: 403 }, forOwner, 0.5),
  'lost response': answering({ type: 'lose-response' }, (request) => !isWatch(request), 0.5),

  'list fails on page 2': ({ proxy }, { pick }) =>
    injected(
      proxy.inject({ type: 'status', code: pick([410, 500]) }, { when: isLaterPage }),
      proxy.inject({ type: 'short-page', size: 2 }),
      proxy.inject({ type: 'gone' }),
    ),
  'watch stalls': ({ proxy }, random) => injected(proxy.inject({ type: 'stall' }, { when: someWatches(random) })),
  'watch lags': ({ proxy }, random) => {
    const chosen = someWatches(random);
    return injected(proxy.inject({ type: 'lag', ms: 1500 }, { when: (each) => isWatch(each) && chosen(each) }));
  },
  'watch answers 410': ({ proxy }, random) => injected(proxy.inject({ type: 'gone' }, { when: someWatches(random) })),

  'broken discovery group': ({ proxy }, { pick }) => {
    const { group } = WIDGET_CRD.spec;
    let hits = 0;
    // The catalog is struck too, but only a request for the group shows that Tenon needed it.
    const when = (request) => {
      if (request.group === group) hits++;
      return true;
    };
    const injection = proxy.inject({ type: 'broken-group', group, catalog: pick(['stale', 'missing']) }, { when });
    return { hits: () => hits, heal: injection.remove };
  },

  async 'RBAC revoked'(stage) {
    const mark = stage.cluster.mark();
    await stage.revoke();
    const isRefused = (request) => request.code === 403 && isWrite(request);
    return { hits: () => stage.cluster.requestsSince(mark).filter(isRefused).length, heal: stage.grant };
  },

  async 'CRD removed'({ cluster }) {
    await eventually(() => cluster.delete(WIDGET_CRD, WIDGET_CRD));
    let removals = 0;
    const gone = cluster.waitUntilGone(WIDGET_CRD, WIDGET_CRD, { timeout: 90_000 }).then(() => removals++);
    return { hits: () => removals, heal: () => gone.then(() => cluster.apply(WIDGET_CRD)) };
  },

  'expired token'(stage) {
    const expiry = stage.proxy.expireToken(stage.token);
    return { hits: () => expiry.hits, heal: stage.renewToken };
  },

  async 'certificate rotation'({ cluster }) {
    const target = `${NAMESPACE}/${RELEASE}-webhook-tls`;
    const { data } = await cluster.waitFor('Secret', target);
    await cluster.delete('Secret', target);
    const hits = async () => {
      const issued = await cluster.get('Secret', target);
      return issued && issued.data['tls.crt'] !== data['tls.crt'] ? 1 : 0;
    };
    return { hits, heal() {} };
  },
};

/**
 * Deals every fault to one of the acts. Discovery matters most to a process that is starting, so that fault follows a
 * kill. The two refusals go to different acts: together they could outlast teardown's documented patience.
 */
export function schedule({ below }) {
  const acts = Object.keys(KILLS).map((opening) => ({ opening, faults: [] }));
  const placed = ['403', 'RBAC revoked', 'broken discovery group'];
  const insert = ({ faults }, name) => faults.splice(below(faults.length + 1), 0, name);
  const deck = { faults: [] };
  for (const name of Object.keys(FAULTS)) if (!placed.includes(name)) insert(deck, name);
  deck.faults.forEach((name, index) => acts[index % acts.length].faults.push(name));
  const first = below(acts.length);
  insert(acts[first], '403');
  insert(acts[(first + 1) % acts.length], 'RBAC revoked');
  acts[below(acts.length)].faults.unshift('broken discovery group');
  return acts;
}
