import { once } from '../../gotemplate/lazy.ts';
import { isSameJson } from '../../kube/json.ts';
import { identityOf, refOf, type Kind } from '../../kube/objects.ts';
import type { ObjectReport, Report, Status, UnitReport } from '../api.ts';
import { createReader } from '../authority.ts';
import { withTimes } from '../conditions.ts';
import { Failure } from '../failure.ts';
import { compareText } from '../listing.ts';
import { accountOf } from '../settings.ts';
import { renderersFor } from './render.ts';
import type { Owner, Run, Unit } from './state.ts';

/** Stores an owner's status, which other owners may read. */
export async function updateStatus(run: Run, owner: Owner): Promise<void> {
  const { controller, object } = owner;
  const { settings, world } = run;
  const backend = world.backendFor(owner.statusWatcher);
  const computed = await controller
    .status?.({
      owner: object,
      settings,
      reader: createReader(backend, { account: accountOf(settings, controller.api) }),
      enforcement: 'active',
      report: reportOf(run, owner),
      ...renderersFor(run, owner, '', owner),
    })
    .catch((error: unknown) => {
      // The operator leaves the status as it is, and tries again.
      if (!(error instanceof Failure)) throw error;
    });
  if (!computed) return;
  const [shelf, key] = [world.shelf(object), identityOf(refOf(object))];
  const current = shelf.objects.get(key)!;
  const conditions = computed.conditions && withTimes(computed.conditions, current);
  const status = JSON.parse(JSON.stringify({ ...computed, conditions })) as Status;
  if (!isSameJson(status, current.status)) shelf.set(key, { ...current, status }, 'status');
}

function reportOf(run: Run, owner: Owner): Report<unknown> {
  const units = [...owner.units.values()].sort((first, second) => compareText(first.name, second.name));
  const kinds = new Set<Kind>();
  for (const unit of units) for (const { resource } of unit.wanted) kinds.add(resource);
  return {
    units: units.map((unit) => unitReport(run, unit)),
    failure: owner.failure,
    leftovers: [],
    kinds: [...kinds],
  };
}

function unitReport(run: Run, unit: Unit): UnitReport<unknown> {
  const { name, facts, failure, outcome } = unit;
  const objects = once(() => objectsOf(run, unit));
  return {
    namespace: name || undefined,
    facts,
    failure,
    stage: outcome === 'halted' ? 'halted' : 'applied',
    // Not every status lists them.
    get objects() {
      return objects();
    },
  };
}

function objectsOf(run: Run, unit: Unit): ObjectReport[] {
  const objects: ObjectReport[] = [];
  for (const { key, apiVersion, kind, namespace, name, resource } of unit.wanted) {
    const placement = run.placements.get(key);
    if (unit.reached && placement?.unit.owner !== unit.owner) continue;
    const { uid, generation } = run.world.shelf(resource).objects.get(key)?.metadata ?? placement?.before ?? {};
    objects.push({ apiVersion, kind, namespace, name, uid, generation });
  }
  return [...objects, ...unit.standing];
}
