// What a seed's user does. Each action depends on the seed and the world alone, never on the cluster or the clock.
import { createRandom } from '../reference/random.mjs';
import { MISTAKES, newSpace, tenantName } from './world.ts';

/** Small seeds are spread out, since the generator's first numbers follow its seed. */
export const randomFor = (seed) => createRandom(Math.imul(seed, 0x9e3779b1));

const toggle = (list, item) => (list.includes(item) ? list.filter((other) => other !== item) : [...list, item]);
const teamSpaces = (world) => Object.keys(world.spaces).filter((space) => space !== 'home');
const anySpace = (world, { pick }) => world.spaces[pick(Object.keys(world.spaces))];

function toggleEntry(map, key, value) {
  if (map[key]) delete map[key];
  else map[key] = value;
}

/** These change the world, which the user then applies. */
export const CHANGES = {
  editKeys(world, random) {
    const space = anySpace(world, random);
    space.keys = toggle(space.keys, random.pick(['k1', 'k2', 'k3', 'k4']));
  },
  editColour: (world, random) => (anySpace(world, random).colour = `c${++world.counter}`),
  rotateSecret: (world, random) => (anySpace(world, random).token = ++world.counter),
  relabelNamespace(world, { pick }) {
    const space = world.spaces[pick(teamSpaces(world))];
    space.selected = !space.selected;
  },
  toggleNamespace(world, { pick }) {
    const space = pick(['b', 'c']);
    toggleEntry(world.spaces, space, newSpace());
    for (const target of Object.keys(world.instances))
      if (target.startsWith(`${space}/`)) delete world.instances[target];
    delete world.requests[space];
    if (world.requests.central?.target === space) world.requests.central.target = 'a';
  },
  editTemplate({ app }, { chance }) {
    app.version++;
    if (chance(0.4)) app.widgets = !app.widgets;
    if (chance(0.4)) app.optional = !app.optional;
  },
  switchMode: ({ app }) => (app.mode = app.mode === 'strict' ? 'revert' : 'strict'),
  toggleInstance(world, { pick }) {
    const name = pick(['web', 'db', 'frozen']);
    const template = name === 'frozen' ? name : 'app';
    toggleEntry(world.instances, `${pick(teamSpaces(world))}/${name}`, { template, suffix: 'x' });
  },
  editInstance(world, { pick }) {
    const instance = pick(Object.values(world.instances));
    if (instance) instance.suffix = `x${++world.counter}`;
  },
  editFleet(world, { chance }) {
    world.fleet = world.fleet && chance(0.4) ? undefined : { version: ++world.counter };
  },
  editManaged(world, { chance }) {
    world.managed = world.managed && chance(0.3) ? undefined : { version: ++world.counter, widgets: chance(0.7) };
  },
  editTenant({ tenant }, { pick, chance, below }) {
    if (!tenant) return;
    if (chance(0.4)) tenant.listed = toggle(tenant.listed, pick(['dev', 'prod']));
    if (chance(0.6)) tenant.editors = toggle(tenant.editors, pick(['ann', 'bob']));
    if (chance(0.4)) tenant.selected = !tenant.selected;
    tenant.cpu = 1 + below(3);
  },
  toggleTenant(world, { chance }) {
    if (world.tenant) world.formerTenants[tenantName(world)] = { purged: world.tenant.purge };
    world.tenant = world.tenant
      ? undefined
      : { number: ++world.counter, purge: chance(0.5), listed: ['dev'], editors: [], selected: chance(0.5), cpu: 1 };
  },
  editRequest(world, { pick, chance, below }) {
    const target = pick(teamSpaces(world));
    const asker = chance(0.5) ? 'central' : target;
    if (world.requests[asker] && chance(0.5)) delete world.requests[asker];
    else world.requests[asker] = { target, cpu: below(3) };
  },
  editVault(world, { chance }) {
    world.vault = world.vault && chance(0.4) ? undefined : { selfInit: !world.vault?.selfInit };
  },
  toggleMistake({ mistakes, spaces }, { pick }) {
    const place = pick(['app', 'managed', 'token']);
    toggleEntry(mistakes, place, pick(Object.keys(place === 'token' ? spaces : MISTAKES)));
  },
};

/** These go straight to a rendered object. */
const MEDDLING = ['editRendered', 'deleteRendered', 'copyRendered'];

export const drawAction = ({ pick }) => pick([...Object.keys(CHANGES), ...MEDDLING]);

/** Each act opens with one of these, so that the kill that comes with it lands in that kind of work. */
export const OPENINGS = {
  apply: ({ app }) => app.version++,
  prune: (world) => (world.instances['a/main'].suffix = `x${++world.counter}`),
  teardown(world) {
    delete world.instances['a/main'];
    world.managed = undefined;
  },
};

/** What a failed render leaves depends on timing, so every mistake is mended before the checks. */
export function mend(world) {
  world.mistakes = {};
  world.instances['a/main'] ??= { template: 'app', suffix: 'x' };
}
