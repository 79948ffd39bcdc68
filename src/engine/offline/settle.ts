// Runs the controllers on a cluster in memory until nothing changes any more.
import { describeRef, identityOf, refOf, type KubeObject } from '../../kube/objects.ts';
import { inParallel } from '../../kube/parallel.ts';
import { firstFew } from '../conditions.ts';
import { createSummariser } from '../held.ts';
import { applyUnit } from './apply.ts';
import { checkGiven, putGiven } from './given.ts';
import { follow, isActive, reconsider, select } from './owners.ts';
import { renderUnit } from './render.ts';
import type { Owner, Run, SettleOptions } from './state.ts';
import { updateStatus } from './status.ts';
import { sweep } from './sweep.ts';
import { Wanters } from './wanters.ts';
import { World } from './world.ts';

export type Settled = Pick<
  Run,
  'world' | 'settings' | 'owners' | 'ownersByUid' | 'given' | 'placements' | 'removals' | 'amendments'
>;

/** Each level of parents and children takes a few. */
const MOST_WAVES = 200;
const MOST_OBJECTS = 1_000_000;
const PARALLEL_READS = 16;

/** Rejects with a RejectedError if an object is invalid. What an owner fails at is in the result. */
export async function settle(options: SettleOptions): Promise<Settled> {
  const { controllers, definitions, cluster, permit } = options;
  const run: Run = {
    ...options,
    world: new World(definitions, cluster, permit),
    summarise: createSummariser((metadata) => controllers.some((controller) => controller.retains?.(metadata))),
    owners: new Map(),
    ownersByUid: new Map(),
    given: new Map(),
    wanters: new Wanters(),
    placements: new Map(),
    removals: new Map(),
    amendments: new Map(),
    offered: new Set(),
    holdings: new Map(),
    inventoried: new WeakSet(),
    renderDue: new Set(),
    statusDue: new Set(),
    changing: false,
  };
  const checked = await checkGiven(run);
  if (cluster) await renderLiveOwners(run);
  run.changing = true;
  if (checked.length === 0) for (const owner of run.owners.values()) reconsider(run, owner);
  await putGiven(run, checked);
  await runToRest(run);
  if (cluster?.trouble) throw cluster.trouble as Error;
  return run;
}

/** Only a render tells what an owner reads, and so whether the files reach it. */
async function renderLiveOwners(run: Run): Promise<void> {
  for (const { kind } of run.controllers) {
    const resource = await run.world.resolve(kind);
    for (const object of await run.world.list(resource)) follow(run, object, resource);
  }
  await inParallel([...run.renderDue], PARALLEL_READS, (owner) => renderOwner(run, owner));
  run.renderDue.clear();
}

async function runToRest(run: Run): Promise<void> {
  let done = 0;
  for (let wave = 0; ; wave++) {
    if (run.renderDue.size === 0 && run.statusDue.size === 0) await sweep(run);
    const [due, owners] = nextWave(run);
    if (owners.length === 0) return;
    if (wave >= MOST_WAVES || run.placements.size > MOST_OBJECTS) {
      const names = firstFew(owners.map(({ object }) => describeRef(refOf(object))));
      throw new Error(
        `the cluster does not settle: these owners keep changing what they, or each other, read:\n${names}`,
      );
    }
    for (const owner of owners) {
      due.delete(owner);
      if (!isActive(owner)) continue;
      if (due === run.renderDue) await renderOwner(run, owner);
      else if (owner.reached) await updateStatus(run, owner);
      run.onProgress?.(++done, run.renderDue.size + run.statusDue.size);
    }
  }
}

/** What makes namespaces goes before what fills them, statuses included, so that little is rendered twice. */
function nextWave({ renderDue, statusDue }: Run): [Set<Owner>, Owner[]] {
  const isEarly = ({ controller }: Owner) => controller.api === 'tenants';
  for (const test of [isEarly, () => true]) {
    for (const due of [renderDue, statusDue]) {
      const owners = [...due].filter(test);
      if (owners.length > 0) return [due, owners];
    }
  }
  return [renderDue, []];
}

async function renderOwner(run: Run, owner: Owner): Promise<void> {
  if (!isActive(owner)) return;
  await select(run, owner);
  // All are rendered before any is applied, as units that share an object must agree on it.
  const units = owner.failure ? [] : [...owner.units.values()].filter(({ stale }) => stale);
  for (const unit of units) await renderUnit(run, unit);
  for (const unit of units) if (unit.reached && unit.outcome === 'clean') await applyUnit(run, unit);
  if (owner.reached) run.statusDue.add(owner);
}

/** An object as it is once everything has settled. */
export function currentOf({ world }: Settled, object: KubeObject): KubeObject {
  return world.shelf(object).objects.get(identityOf(refOf(object))) ?? object;
}
