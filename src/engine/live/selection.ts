import { type KubeObject, NAMESPACE } from '../../kube/objects.ts';
import { explainRead } from '../explain.ts';
import { accountOf } from '../settings.ts';
import { openRecordedShelves } from './owner-record.ts';
import { QUICK_RETRY_MS, type Runtime } from './runtime.ts';
import { ownerProgressed, statusSoon, suspect, suspectDeparted, unitSettled, wakeUnit } from './schedule.ts';
import type { Owner, Unit } from './state.ts';
import { takeOver } from './takeover.ts';
import { retire } from './unit-pass.ts';

const FEW_UNITS = 8;

/** Gives an owner one unit for each namespace that it selects, and wakes them all. */
export async function select(runtime: Runtime, owner: Owner): Promise<void> {
  const { queue, sources } = runtime;
  if (!owner.active) return;
  const account = accountOf(runtime.settings, owner.controller.api);
  const { revision } = owner;
  try {
    const selects = owner.controller.selects!(owner.object);
    const source = sources.acquire(owner.sources, account, await runtime.discovery.resolve(NAMESPACE), {});
    // The namespaces are being listed meanwhile.
    await takeOver(runtime, owner);
    const shut = await openRecordedShelves(runtime, owner, account);
    await source.cache.ready();
    if (owner.revision !== revision || !owner.active) return;
    if (shut.length > 0) queue.retry(owner.jobs.select, QUICK_RETRY_MS);
    owner.failure = undefined;
    suspect(owner, undefined);
    // Only a kind that could not be listed before has anything new to show.
    if (owner.selection) return ownerProgressed(runtime, owner);

    const matches = (namespace: KubeObject) => !namespace.metadata.deletionTimestamp && selects(namespace);
    owner.selection = { matches, source };
    owner.onNamespace ??= (now, before) => namespaceChanged(runtime, owner, now, before);
    source.listeners.add(owner.onNamespace);
    const names = new Set(source.list({}).flatMap((namespace) => (matches(namespace) ? namespace.metadata.name : [])));
    const leaving = [...owner.units.values()].filter(({ name }) => !names.has(name));
    for (const name of names)
      wakeUnit(runtime, unitFor(runtime, owner, name), names.size > FEW_UNITS ? 'bulk' : 'fresh');
    for (const unit of leaving) leave(runtime, unit, false);
    ownerProgressed(runtime, owner);
  } catch (error) {
    owner.failure = explainRead(error);
    if (owner.failure.retry) queue.retry(owner.jobs.select, QUICK_RETRY_MS);
    statusSoon(runtime, owner);
  } finally {
    if (owner.gone) {
      sources.pool.releaseAll(owner.sources);
      runtime.inventory.pool.releaseAll(owner.shelves);
    }
  }
}

function namespaceChanged(
  runtime: Runtime,
  owner: Owner,
  now: KubeObject | undefined,
  before: KubeObject | undefined,
): void {
  if (!owner.selection || !owner.active) return;
  const { name } = (now ?? before)!.metadata;
  const unit = owner.units.get(name);
  if (now && owner.selection.matches(now)) wakeUnit(runtime, unit ?? unitFor(runtime, owner, name), 'fresh');
  else if (unit) leave(runtime, unit, true);
  else if (owner.suspects.has(name)) ownerProgressed(runtime, owner);
}

function unitFor(runtime: Runtime, owner: Owner, name: string): Unit {
  const known = owner.units.get(name);
  if (known) return known;
  // It is back before its objects were pruned, so the reason that it left for no longer holds.
  if (owner.suspects.has(name)) suspect(owner, name);
  return runtime.createUnit(owner, name);
}

function leave(runtime: Runtime, unit: Unit, byItself: boolean): void {
  const { owner } = unit;
  owner.units.delete(unit.name);
  owner.waiting.delete(unit);
  retire(runtime, unit);
  unit.leftByItself = byItself;
  suspectDeparted(unit);
  unitSettled(runtime, unit);
}
