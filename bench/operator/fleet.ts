import { deepStrictEqual } from 'node:assert';
import { inParallel } from './bare-client.ts';
import { CONFIG_MAP, configMaps, fanOut, FLEET, namespace, OBJECTS_PER_NAMESPACE, written } from './manifests.ts';
import { isCapped, sample, timeUntil } from './measure.ts';

const SAMPLES = 21;

/** The same ConfigMaps in every namespace of the fleet, as one actor keeps them. */
export class FanOut {
  #rig;
  #declare;
  #join;
  #capMs;
  #added = [];

  /** `declare(id, revision)` asks for the objects; `join(namespace, id, revision)` adds a namespace. */
  constructor(rig, { declare, join = (object) => rig.client.apply(object), capMs }) {
    this.id = rig.unique('fan');
    this.#rig = rig;
    this.#declare = declare;
    this.#join = join;
    this.#capMs = capMs;
  }

  static byFloor(rig) {
    const { client, fleet } = rig;
    return new FanOut(rig, {
      declare: (id, revision) => client.applyAll(fleet.flatMap((name) => configMaps(id, name, revision))),
      // Without the fleet's label, or a running controller would fill it too.
      async join({ metadata: { name } }, id, revision) {
        await client.apply(namespace(name));
        await client.applyAll(configMaps(id, name, revision));
      },
    });
  }

  static byTenon(rig) {
    return new FanOut(rig, { declare: (id, revision) => rig.client.apply(fanOut(id, revision)) });
  }

  /** The first fill, or an edit. `meanwhile` starts when the first object has been written. */
  async rollOut(revision, meanwhile) {
    this.revision = revision;
    const { fleet, observer } = this.#rig;
    const members = new Set(fleet);
    const goal = written(this.id, revision, fleet.length * OBJECTS_PER_NAMESPACE);
    const matches = (object, type) => {
      const counts = members.has(object.metadata.namespace) && goal.matches(object, type);
      if (counts) meanwhile?.();
      return counts;
    };
    const timing = await timeUntil(
      this.#rig,
      [{ ...goal, matches }],
      () => this.#declare(this.id, revision),
      this.#capMs,
    );
    if (!isCapped(timing)) {
      const [expected] = configMaps(this.id, fleet.at(-1), revision);
      deepStrictEqual((await observer.get(expected)).data, expected.data);
    }
    return timing;
  }

  /** From creating a namespace until it holds its objects. */
  addNamespace() {
    const name = this.#rig.unique('new');
    this.#added.push(name);
    const goal = written(this.id, this.revision, OBJECTS_PER_NAMESPACE, {
      ...CONFIG_MAP,
      metadata: { namespace: name },
    });
    return timeUntil(this.#rig, [goal], () => this.#join(namespace(name, FLEET), this.id, this.revision), this.#capMs);
  }

  addNamespaces(more = () => true) {
    return sample(
      () => this.addNamespace(),
      (taken) => taken < SAMPLES && more(),
    );
  }

  async addNamespacesDuring(revision) {
    let adding;
    let rolling = true;
    await this.rollOut(revision, () => (adding ??= this.addNamespaces(() => rolling)));
    rolling = false;
    return adding;
  }

  /** Brings the fleet back to its size. */
  async dropAdded() {
    await inParallel(this.#added.splice(0), (name) => this.#rig.client.apply(namespace(name)));
  }
}
