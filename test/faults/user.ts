import { isDeepStrictEqual } from 'node:util';
import { identityOf, refOf } from '../../src/kube/objects.ts';
import { configMap, secret } from '../support/manifests.ts';
import { CHANGES, drawAction, randomFor } from './actions.ts';
import { renderInProcess } from './oracle.ts';
import { inputsOf, newWorld, SECRET_MARK } from './world.ts';

export const keyOf = (object) => identityOf(refOf(object));

/** An OpenBaoCluster would keep a deleted request terminating for good, so it comes after one and goes before. */
const namespaceHeldUpBy = ({ kind, metadata }) =>
  ({ Namespace: metadata.name, OpenBaoTenant: metadata.namespace })[kind];

/** One seed: a user who changes a world, applies it as a GitOps tool would, and notes what the checks need. */
export class User {
  world;
  actions = 0;
  /** The keys of objects that every state of the world has wanted since `beginAct`. */
  wantedThroughout = new Set();
  /** Rendered objects that the user deleted since then. */
  deletedByHand = new Set();
  /** Objects that Tenon must never delete, by key. */
  bystanders = new Map();
  /** Every Secret value so far. */
  secrets = new Set();
  lastError;
  #cluster;
  #random;
  #wanted = [];
  /** By key: the object as last sent, and whether the cluster is known to have it so. */
  #sent = new Map();

  constructor(cluster, seed) {
    this.#cluster = cluster;
    this.#random = randomFor(seed);
    this.world = newWorld(seed);
  }

  /** The ManagedResource will adopt the Secret, and must release it where it would delete its own. */
  async moveIn() {
    const space = `${this.world.id}-a`;
    await this.#cluster.namespace(space);
    for (const object of [secret(`${space}/registry`, { value: 'mine' }), configMap(`${space}/unrelated`)])
      this.bystanders.set(keyOf(object), await this.#cluster.create(object));
    await this.change(() => {});
  }

  /** Deletes everything, the namespaces that Tenants left included. Says whether that worked. */
  async moveOut() {
    if (!(await this.#send([]))) return false;
    for (const namespace of await this.#cluster.list('Namespace'))
      if (namespace.metadata.name.startsWith(`${this.world.id}-`)) await this.#cluster.delete(namespace, namespace);
    return true;
  }

  beginAct() {
    this.wantedThroughout = new Set(this.#wanted.map(keyOf));
    this.deletedByHand.clear();
  }

  async act() {
    const action = drawAction(this.#random);
    this.actions++;
    if (CHANGES[action]) await this.change(CHANGES[action]);
    else await this.#meddle(action).catch((error) => (this.lastError = error));
  }

  async change(edit) {
    edit(this.world, this.#random);
    // A failure never prunes, so a mistake makes nothing unwanted.
    this.#wanted = await renderInProcess(inputsOf({ ...this.world, mistakes: {} }));
    const wanted = new Set(this.#wanted.map(keyOf));
    for (const key of this.wantedThroughout) if (!wanted.has(key)) this.wantedThroughout.delete(key);
    await this.sync();
  }

  /** Says whether the cluster now has all the inputs. What it refused or did not answer is sent again next time. */
  sync() {
    return this.#send(inputsOf(this.world));
  }

  async #send(inputs) {
    const objects = new Map(inputs.map((object) => [keyOf(object), object]));
    const unready = new Set();
    try {
      const isCluster = ([, { object }]) => object.kind === 'OpenBaoCluster';
      for (const [key, { object }] of [...[...this.#sent].filter(isCluster), ...this.#sent])
        if (this.#sent.has(key) && !objects.has(key)) await this.#delete(key, object);
      for (const [key, object] of objects) {
        const sent = this.#sent.get(key);
        if (unready.has(object.metadata.namespace) || (sent?.known && isDeepStrictEqual(sent.object, object))) continue;
        if (object.stringData?.value.startsWith(SECRET_MARK)) this.secrets.add(object.stringData.value);
        const entry = { object: structuredClone(object), known: false };
        this.#sent.set(key, entry);
        // One that is still terminating must be made again once it is gone.
        entry.known = !(await this.#cluster.apply(object)).metadata.deletionTimestamp;
        if (!entry.known) unready.add(namespaceHeldUpBy(object) ?? key);
      }
    } catch (error) {
      this.lastError = error;
      return false;
    }
    if (unready.size > 0) this.lastError = new Error(`still terminating: ${[...unready].join(', ')}`);
    return unready.size === 0;
  }

  /** A namespace takes its contents with it, owners included. */
  async #delete(key, object) {
    const isInside = ({ metadata }) => object.kind === 'Namespace' && metadata.namespace === object.metadata.name;
    const going = [...this.#sent].filter(([other, entry]) => other === key || isInside(entry.object));
    for (const [, entry] of going) entry.known = false;
    await this.#cluster.delete(object, object);
    for (const [other] of going) this.#sent.delete(other);
  }

  /** The object may be missing, or `strict`, and then the request fails. */
  async #meddle(action) {
    const cluster = this.#cluster;
    const isRepaired = ({ kind, metadata }) => kind === 'ConfigMap' && !/^(frozen|kept-)/.test(metadata.name);
    const target = this.#random.pick(this.#wanted.filter(isRepaired));
    const name = `copy-${++this.world.counter}`;
    if (!target) return;
    if (action === 'editRendered') return cluster.patch(target, target, { data: { version: name } });
    if (action === 'deleteRendered') {
      this.deletedByHand.add(keyOf(target));
      return cluster.delete(target, target);
    }
    const original = await cluster.get(target, target);
    if (!original) return;
    const { labels, annotations } = original.metadata;
    const copy = configMap(`${this.world.id}-a/${name}`, original.data, { labels, annotations });
    this.bystanders.set(keyOf(copy), await cluster.create(copy));
  }
}
