import { isSameJson } from '../../kube/json.ts';
import type { Desired, Renderers } from '../api.ts';
import { createReader } from '../authority.ts';
import { seeded } from '../digest.ts';
import { Failure } from '../failure.ts';
import { standingVolatile } from '../plan.ts';
import { RenderError } from '../render/contract.ts';
import { accountOf } from '../settings.ts';
import { resolveWanted } from '../wanted.ts';
import { holdingsOf } from './holdings.ts';
import { letGo } from './owners.ts';
import type { Owner, Run, Unit } from './state.ts';

/** Seeded as in the operator. A template that fails is noted on `subject`, so that its line can be shown. */
export function renderersFor(run: Run, owner: Owner, unit: string, subject: Unit | Owner): Renderers {
  const render = seeded(run.render, run.secretKey, owner.key, unit);
  subject.fault = undefined;
  return {
    renderChart: run.renderChart,
    render: (request) =>
      render(request).catch((error: unknown) => {
        if (error instanceof RenderError) subject.fault = { request, error };
        throw error;
      }),
  };
}

/** Works out what a unit wants. If that fails, it goes on wanting what it did. */
export async function renderUnit(run: Run, unit: Unit): Promise<void> {
  const { owner } = unit;
  const { controller, object } = owner;
  const { settings } = run;
  const backend = run.world.backendFor(unit);
  const previous = unit.outcome === 'clean' ? unit.claimant : undefined;
  Object.assign(unit, { stale: false, outcome: 'halted', failure: undefined, facts: undefined });
  try {
    const desired = await controller.desired!({
      owner: object,
      namespace: unit.namespace,
      settings,
      reader: createReader(backend, { account: accountOf(settings, controller.api) }),
      ...renderersFor(run, owner, unit.name, unit),
    });
    unit.facts = desired.facts;
    if ('halted' in desired) return void (unit.failure = desired.failure);
    // An owner that is woken often wants the same as before.
    const dependsOnMore = desired.volatile ?? desired.authority?.editKindsOnly;
    if (previous?.owner === object && !dependsOnMore && isSameDesire(previous.desired, desired)) {
      unit.outcome = 'clean';
      return;
    }
    unit.outcome = 'failed';
    const { objects, ignored, postponed } = await resolveWanted(object, desired, backend);
    const held = desired.volatile ? await holdingsOf(run, owner) : [];
    const standing = standingVolatile(objects, () => held.filter(({ marks }) => marks?.unit === unit.name));
    letGo(run, unit);
    unit.claimant = { owner: object, controller, desired, ignored, settings };
    unit.confidential ||= desired.confidential;
    unit.postponed = postponed;
    unit.standing = standing ?? [];
    unit.wanted = standing ? objects.filter(({ volatile }) => !volatile) : objects;
    for (const wanted of unit.wanted) run.wanters.add(wanted.key, unit, wanted);
    for (const { key, marks } of unit.standing) run.wanters.add(key, unit, marks!);
    unit.outcome = 'clean';
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    unit.failure = error;
  }
}

/** `createAfter` is a new function each time, and only orders requests. */
function isSameDesire(first: Desired<unknown>, second: Desired<unknown>): boolean {
  return isSameJson({ ...first, createAfter: undefined }, { ...second, createAfter: undefined });
}
