// The writes of a rehearsal, each with what it changes.
import { describeOwner, readMarks, STRICT_LABEL } from '../engine/marks.ts';
import { afterApply } from '../engine/offline/apply.ts';
import type { Settled } from '../engine/offline/settle.ts';
import type { Owner, Placement, Unit } from '../engine/offline/state.ts';
import { compareText } from '../engine/listing.ts';
import { wantsStrict } from '../engine/plan.ts';
import { identityOf, refOf, type KubeObject, type ObjectRef } from '../kube/objects.ts';
import { inParallel } from '../kube/parallel.ts';
import { differingParts, diffValues, hidden } from './differences.ts';
import type { Rehearsal } from './rehearsal.ts';
import { presentable } from './simulation.ts';

export const ACTIONS = ['delete', 'recreate', 'release', 'adopt', 'update', 'repair', 'create'] as const;

export interface Change extends ObjectRef {
  action: (typeof ACTIONS)[number];
  owner: string;
  /** The brake stops it until it is approved. */
  held?: true;
  remark?: string;
  diff?: string;
}

const PARALLEL_READS = 16;

export async function changesOf(rehearsal: Rehearsal): Promise<Change[]> {
  const { placements, removals, amendments } = rehearsal.settled;
  const changes: Change[] = [];
  const writes = [...placements.values()].filter(({ action }) => action !== 'keep');
  await inParallel(
    writes,
    PARALLEL_READS,
    async (placement) => void changes.push(await describeWrite(placement, rehearsal)),
  );
  for (const { action, before, claimant, wanted, unit } of placements.values()) {
    if (action !== 'keep' || !before || before.strict === wantsStrict(claimant)) continue;
    const remark = `only its label ${STRICT_LABEL} is ${before.strict ? 'removed' : 'added'}`;
    changes.push({ ...entry('update', wanted, unit.owner), remark });
  }
  for (const { unit, before, after } of amendments.values()) {
    changes.push({
      ...entry('update', refOf(before), unit.owner),
      diff: diffObjects(before, after, unit.owner, false),
    });
  }
  for (const { action, held, owner, hold, failure } of removals.values()) {
    if (!failure) changes.push({ ...entry(action, held, owner), ...(hold && { held: true }) });
  }
  const rank = ({ action }: Change) => ACTIONS.indexOf(action);
  return changes.sort(
    (first, second) => rank(first) - rank(second) || compareText(identityOf(first), identityOf(second)),
  );
}

function entry(action: Change['action'], { apiVersion, kind, namespace, name }: ObjectRef, owner: Owner): Change {
  return { action, apiVersion, kind, ...(namespace && { namespace }), name, owner: describeOwner(owner.key) };
}

async function describeWrite(placement: Placement, { settled, verdictOn }: Rehearsal): Promise<Change> {
  const { wanted, unit, before: held } = placement;
  const live = held && (await settled.world.cluster!.get(wanted.resource, wanted));
  const before = held && (live ?? settled.given.get(wanted.key));
  const { after: answer, recreatedFor } = verdictOn(wanted) ?? {};
  const after = (live && answer) ?? afterApply(placement, before);
  const change = entry(recreatedFor ? 'recreate' : (placement.action as Change['action']), wanted, unit.owner);
  if (recreatedFor) change.remark = `${recreatedFor.join(', ')} is immutable, so it is deleted and made again`;
  if (placement.action === 'repair') change.remark = 'something else has changed it';
  if (placement.action === 'adopt') {
    change.remark = held?.marks
      ? `it passes from ${describeOwner(held.marks.owner)}`
      : 'it exists, and Tenon did not make it';
  }
  return { ...change, diff: diffObjects(before, after, unit.owner, mayHoldSecrets(unit, settled)) };
}

/** Its render read a Secret, or that of an owner above it did, which can hand values down as plain parameters. */
function mayHoldSecrets(start: Unit, { ownersByUid }: Settled): boolean {
  const units = new Set([start]);
  for (const { confidential, owner } of units) {
    if (confidential) return true;
    const parent = ownersByUid.get(readMarks(owner.object)?.uid ?? '');
    for (const unit of parent?.units.values() ?? []) units.add(unit);
  }
  return false;
}

function diffObjects(before: KubeObject | undefined, after: KubeObject, owner: Owner, confidential: boolean): string {
  const [was, is] = differingParts(before ? content(before, owner) : {}, content(after, owner)) as [Content, Content];
  if (!confidential && after.kind !== 'Secret') return diffValues(was, is);
  const hide = (one: Content, other: Content, side: 'before' | 'after') => {
    const masked = hidden(one, other, side) as Content;
    // What the API adds to every object does not come from the render.
    for (const field of ['labels', 'annotations'] as const) {
      const added = owner.units.values().next().value?.claimant?.desired[field] ?? {};
      for (const [key, value] of Object.entries(one.metadata?.[field] ?? {})) {
        if (added[key] === value) masked.metadata![field]![key] = value;
      }
    }
    return masked;
  };
  return diffValues(hide(was, is, 'before'), hide(is, was, 'after'));
}

type Content = { metadata?: Partial<KubeObject['metadata']> };

/** Without its name, what the server keeps, and what only says who owns it. */
function content(object: KubeObject, owner: Owner): Content {
  const { uid } = owner.object.metadata;
  const { labels = {}, annotations, finalizers, ownerReferences = [] } = presentable(object).metadata;
  const metadata = {
    labels: Object.fromEntries(Object.entries(labels).filter(([, value]) => value !== uid)),
    annotations,
    finalizers,
    ownerReferences: ownerReferences.filter((reference) => reference.uid !== uid),
  };
  const filled = Object.entries(metadata).filter(([, value]) => value && Object.keys(value).length > 0);
  const body = Object.entries(object).filter(([key]) => !['apiVersion', 'kind', 'metadata', 'status'].includes(key));
  return { ...Object.fromEntries(body), ...(filled.length > 0 && { metadata: Object.fromEntries(filled) }) };
}
