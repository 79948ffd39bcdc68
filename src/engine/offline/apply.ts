// Makes in memory the writes that the operator would make for one unit.
import { describeRef, type FieldSet, identityOf, type KubeObject, NAMESPACE, refOf } from '../../kube/objects.ts';
import { combine, Failure, Reason } from '../failure.ts';
import type { Held } from '../held.ts';
import { markLazily, type Marks } from '../marks.ts';
import { decide, decorate, renderedDifferently, WantedMarks, withMarks, type Holder } from '../plan.ts';
import { accountOf } from '../settings.ts';
import { isSameContent, prerequisitesOf, type Wanted } from '../wanted.ts';
import { formatPath, type Flaw } from './conform.ts';
import { metadataBefore, objectBefore } from './holdings.ts';
import { isDefinition } from './kinds.ts';
import { controllerOf, follow, reconsider } from './owners.ts';
import { merge, validate, withoutFields } from './server.ts';
import type { Placement, Run, Unit } from './state.ts';
import type { Access } from './world.ts';

export async function applyUnit(run: Run, unit: Unit): Promise<void> {
  const failures: Failure[] = [];
  const blocked = new Set<string>();
  try {
    for (const wanted of run.permit ? unit.wanted : []) await permit(run, unit, wanted, 'list');
    for (const wanted of unit.wanted.toSorted((first, second) => first.stage - second.stage)) {
      if (blocked.size > 0 && prerequisitesOf(wanted).some((key) => blocked.has(key))) continue;
      const placed = run.placements.get(wanted.key);
      if (placed?.unit === unit && isSameContent(placed.wanted, wanted)) continue;
      const failure = await place(run, unit, wanted, placed);
      if (!failure) continue;
      failures.push(failure);
      blocked.add(wanted.key);
    }
    for (const amendment of unit.claimant!.desired.amendments ?? []) await amend(run, unit, amendment);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    failures.push(error);
  }
  unit.failure = combine(unit.postponed ? [...failures, unit.postponed] : failures);
  if (unit.failure) unit.outcome = 'failed';
}

async function place(run: Run, unit: Unit, wanted: Wanted, placed?: Placement): Promise<Failure | undefined> {
  const claimant = unit.claimant!;
  const removal = run.removals.get(wanted.key);
  const original = run.cluster ? await metadataBefore(run, wanted) : run.given.get(wanted.key);
  const before = original && run.summarise(original);
  const isRival = placed !== undefined && placed.unit.owner !== unit.owner;
  const existing = isRival ? run.world.shelf(wanted).objects.get(wanted.key) : original;
  const live = isRival ? run.summarise(existing!) : before;
  const holderOf = (marks: Marks, held: Held) => findHolder(run, marks, held);
  const step = decide(wanted, { live, existing, holderOf }, claimant);
  if (step.action === 'refuse') return step.failure;
  if (step.action === 'leave' || step.action === 'wait' || step.action === 'inspect') return undefined;
  if (placed && !isRival && isSameContent(placed.wanted, wanted)) return undefined;
  const action = isRival && !before ? 'create' : step.action;

  const flaws: Flaw[] = [];
  const applied = validate(decorate(wanted.body, before, claimant), run.world.schemaOf(wanted), flaws);
  if (action !== 'keep') {
    const failure =
      invalid(wanted, flaws) ??
      disagreement(run, unit, wanted, placed ?? before) ??
      run.refusal?.(wanted) ??
      (run.cluster && !before ? await missingNamespace(run, unit, wanted) : undefined);
    if (failure) return failure;
    if (run.permit) await permit(run, unit, wanted, before ? 'patch' : 'create');
  }
  const placement: Placement = { unit, wanted, action, before, claimant, applied };
  run.placements.set(wanted.key, placement);
  if (removal) run.removals.delete(wanted.key);
  if (action !== 'keep' || placed || removal) write(run, placement, before && (await objectBefore(run, wanted)));
  else reachChild(run, wanted.key);
  if (isRival || action === 'adopt') {
    for (const [other] of run.wanters.of(wanted.key)) if (other.owner !== unit.owner) other.wake();
  }
  return undefined;
}

export function writerOf({ settings }: Pick<Run, 'settings'>, { claimant, owner }: Unit): string {
  return claimant?.desired.authority?.account ?? accountOf(settings, owner.controller.api);
}

function permit(run: Run, unit: Unit, { resource, namespace, name }: Wanted, verb: Access['verb']) {
  return run.world.permit({ account: writerOf(run, unit), verb, resource, namespace, name, rendered: true }, unit);
}

function findHolder(run: Run, marks: Marks, held: Held): Holder | undefined {
  const owner = run.ownersByUid.get(marks.uid);
  if (owner?.key !== marks.owner) return undefined;
  if (run.offered.has(held.key) && !run.placements.has(held.key)) return { lettingGo: true };
  return { share: owner.units.get(marks.unit)?.claimant?.desired.share };
}

function invalid(wanted: Wanted, flaws: Flaw[]): Failure | undefined {
  if (flaws.length === 0) return undefined;
  const problems = flaws.map(({ path, problem }) => `${formatPath(path)} ${problem}`);
  return new Failure(Reason.ApplyFailed, `${describeRef(wanted)}: ${problems.join('; ')}`);
}

/** An object that exists changes only if all the namespaces that render it agree. */
function disagreement(run: Run, unit: Unit, wanted: Wanted, existing: object | undefined): Failure | undefined {
  for (const [other, content] of existing ? run.wanters.of(wanted.key) : []) {
    if (other.owner === unit.owner && !isSameContent(content, wanted) && other.outcome !== 'halted')
      return renderedDifferently(wanted, other.name, unit.name);
  }
  return undefined;
}

async function missingNamespace({ world }: Run, unit: Unit, wanted: Wanted): Promise<Failure | undefined> {
  if (!wanted.namespace) return undefined;
  const [resource, ref] = [await world.resolve(NAMESPACE), { ...NAMESPACE, name: wanted.namespace }];
  if (await world.get(resource, ref, { cache: 'kind' })) return undefined;
  await world.get(resource, ref, {}, unit);
  return new Failure(Reason.ApplyFailed, `${describeRef(wanted)}: namespaces "${wanted.namespace}" not found`);
}

/** The body of the apply, with ignored fields as they are. */
export function toSend(placement: Placement, original: KubeObject | undefined): KubeObject {
  const { unit, wanted, before, claimant, applied } = placement;
  const stamped = withMarks(applied, new WantedMarks(wanted, before, unit.name, claimant), markLazily);
  return original && before && claimant.ignored
    ? claimant.ignored.carry(stamped, original, JSON.parse(before.ours) as FieldSet)
    : stamped;
}

/** What the object is once this is applied, short of the defaults of a built-in kind. */
export function afterApply(placement: Placement, original: KubeObject | undefined): KubeObject {
  const { before } = placement;
  if (!original || !before) return toSend(placement, original);
  return merge(withoutFields(original, JSON.parse(before.ours) as FieldSet), toSend(placement, original));
}

function write(run: Run, placement: Placement, original: KubeObject | undefined): void {
  const { wanted, unit } = placement;
  const shelf = run.world.shelf(wanted);
  const store = () => {
    const previous = shelf.objects.get(wanted.key) ?? original;
    const isForeseen = !previous && unit.owner.controller.foreseesCreations;
    return run.world.put(wanted.key, afterApply(placement, original), previous, isForeseen ? unit : undefined);
  };
  if (controllerOf(run, wanted) || isDefinition(wanted)) follow(run, store(), wanted.resource);
  else shelf.whenNeeded(store);
}

/** What an unchanged child holds is part of what its parent leads to. */
function reachChild(run: Run, key: string): void {
  const child = run.owners.get(key);
  if (child && !child.reached) reconsider(run, child);
}

async function amend(run: Run, unit: Unit, amendment: KubeObject): Promise<void> {
  const key = identityOf(refOf(amendment));
  const before = await run.world.get(await run.world.resolve(amendment), refOf(amendment));
  if (before) run.amendments.set(key, { unit, before, after: run.world.put(key, merge(before, amendment), before) });
}
