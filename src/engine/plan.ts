import { copyOf, describeRef, refOf, type FieldSet, type KubeObject, type ObjectRef } from '../kube/objects.ts';
import type { Controller, Desired } from './api.ts';
import { Failure, Reason } from './failure.ts';
import { coversObject } from './field-coverage.ts';
import { looksTheSame, type Held } from './held.ts';
import type { IgnoredFields } from './ignored-fields.ts';
import { describeOwner, mark, MARKS_ANNOTATION, OWNER_LABEL, ownerKeyOf, parseOwnerKey } from './marks.ts';
import { STRICT_LABEL, type Marks } from './marks.ts';
import { groupKindOf } from './record.ts';
import { isTrusted, type Settings } from './settings.ts';
import type { Wanted } from './wanted.ts';

/** The owner that wants an object, with all that it asked for. */
export interface Claimant {
  owner: KubeObject;
  controller: Controller;
  desired: Desired<unknown>;
  ignored?: IgnoredFields;
  settings: Settings;
}

/** What is known of the other owner that an object's marks name. */
export interface Holder {
  share?: Desired<unknown>['share'];
  /** It no longer wants the object, and would delete it. */
  lettingGo?: boolean;
  /** It has not been rendered yet, so `share` is not known. */
  pending?: boolean;
}

export interface Sighting {
  live: Held | undefined;
  /** The object's whole metadata, once `inspect` has asked for it. */
  existing?: KubeObject;
  /** The object as it was when last found right. */
  verified?: Held;
  /** Undefined when that owner is gone. */
  holderOf(marks: Marks, live: Held): Holder | undefined;
}

export type Step =
  /** `keep`: it is ours and right. `leave`: it is not ours, and that is in order. `wait`: for its holder's render. */
  | { action: 'create' | 'update' | 'repair' | 'adopt' | 'keep' | 'leave' | 'inspect' | 'wait' }
  | { action: 'refuse'; failure: Failure };

/** What to do about one wanted object. */
export function decide(wanted: Wanted, sighting: Sighting, claimant: Claimant): Step {
  const { live, existing } = sighting;
  if (!live) return { action: 'create' };
  if (live.deleting)
    return refuse(wanted, Reason.ApplyFailed, 'is being deleted, and will be made again once it is gone');
  if (live.marks && live.marks.uid === claimant.owner.metadata.uid) {
    if (wanted.createOnly && live.labelled) return { action: 'keep' };
    if (live.marks.hash !== wanted.hash) return { action: wanted.createOnly ? 'leave' : 'update' };
    if (!hasDrifted(wanted, live, sighting.verified, claimant)) return { action: 'keep' };
    return { action: wanted.createOnly ? 'leave' : 'repair' };
  }
  const holder = live.marks && sighting.holderOf(live.marks, live);
  const unowned: Step = { action: wanted.createOnly ? 'leave' : 'adopt' };
  const step = live.marks && holder ? contest(wanted, live.marks, holder, claimant) : unowned;
  if (step.action !== 'adopt') return step;
  if (!existing) return { action: 'inspect' };
  const objection = claimant.controller.refusesAdoption?.(claimant.owner, existing);
  if (objection) return refuse(wanted, Reason.Refused, `already exists: ${objection}`);
  const { owner, controller, desired } = claimant;
  if (holder || !desired.untrusted || controller.invites?.(owner, existing.metadata)) return step;
  const rule = 'an owner outside the trusted namespaces adopts only an object that names it';
  const advice = controller.howToInvite?.(owner) ?? 'Delete it';
  return refuse(wanted, Reason.Refused, `already exists, and ${rule}. ${advice}`);
}

function refuse(wanted: Wanted, reason: string, text: string): Step {
  return { action: 'refuse', failure: new Failure(reason, `${describeRef(wanted)} ${text}`, { retry: true }) };
}

function contest(wanted: Wanted, marks: Marks, holder: Holder, { owner, desired, settings }: Claimant): Step {
  if (holder.lettingGo) return { action: 'adopt' };
  if (desired.share && holder.pending) return { action: 'wait' };
  if (desired.share && desired.share.key === holder.share?.key) {
    return { action: desired.share.rank > holder.share.rank ? 'adopt' : 'leave' };
  }
  const outranks =
    isTrusted(settings, owner.metadata.namespace) && !isTrusted(settings, parseOwnerKey(marks.owner).namespace);
  if (outranks && !wanted.createOnly) return { action: 'adopt' };
  if (desired.createOnly) return { action: 'leave' };
  return refuse(
    wanted,
    Reason.Conflict,
    `is in conflict: it belongs to ${describeOwner(marks.owner)}, and passes to this owner when that one lets go`,
  );
}

function hasDrifted(wanted: Wanted, live: Held, verified: Held | undefined, claimant: Claimant): boolean {
  if (!live.labelled) return true;
  const earlier = verified?.uid === live.uid && verified.marks?.hash === wanted.hash ? verified : undefined;
  if (earlier && looksTheSame(earlier, live)) return false;
  // Someone applied under our manager's name: that changes values and moves only the time.
  if (earlier && earlier.appliedAt !== live.appliedAt) return true;
  const evidence = JSON.parse(live.foreign) as FieldSet[];
  if (earlier) evidence.push(JSON.parse(earlier.ours) as FieldSet);
  const body = claimant.ignored?.strip(wanted.body) ?? wanted.body;
  return !coversObject(decorate(body, live, claimant), JSON.parse(live.ours) as FieldSet, evidence);
}

export const wantsStrict = ({ desired }: Claimant): boolean => desired.labels?.[STRICT_LABEL] !== undefined;

/** They hold data that Tenon did not make. */
const KEPT_WHEN_ADOPTED = new Set([
  '/Namespace',
  '/Secret',
  '/PersistentVolume',
  '/PersistentVolumeClaim',
  'apiextensions.k8s.io/CustomResourceDefinition',
]);

/** What becomes of an object that its owner no longer wants. */
export function disposalOf(
  object: ObjectRef & { retained: boolean; marks?: Pick<Marks, 'adopted'> },
  { owner, controller }: Pick<Claimant, 'owner' | 'controller'>,
  when: 'prune' | 'teardown',
): 'delete' | 'release' {
  const kept =
    (object.retained && controller.retains !== undefined) ||
    (object.marks?.adopted === true && KEPT_WHEN_ADOPTED.has(groupKindOf(object)));
  return controller.disposal?.(owner, object, when) ?? (kept ? 'release' : 'delete');
}

/** Whether the object is someone else's work: it exists, and no owner's marks say that Tenon made it. */
function isAdopted(live: Held | undefined): boolean {
  return live !== undefined && (live.marks?.adopted ?? true);
}

/** The object with its API's labels, annotations and owner reference, and without marks. */
export function decorate(body: KubeObject, live: Held | undefined, claimant: Omit<Claimant, 'settings'>): KubeObject {
  const { owner, controller, desired } = claimant;
  const metadata = copyOf(body.metadata);
  if (desired.labels) metadata.labels = copyOf(metadata.labels, desired.labels);
  if (desired.annotations) metadata.annotations = copyOf(metadata.annotations, desired.annotations);
  if (desired.ownerReference) {
    const retained = live?.retained === true || (controller.retains?.(metadata) ?? false);
    const fate = disposalOf(
      Object.assign(refOf(body), { retained, marks: { adopted: isAdopted(live) } }),
      claimant,
      'teardown',
    );
    const { name, uid = '' } = owner.metadata;
    // A second controller reference is refused. One that we applied for an earlier owner goes with this apply.
    const controls = !live?.controllerUid || live.controllerUid === uid || live.ours.includes(live.controllerUid);
    const reference = {
      apiVersion: owner.apiVersion,
      kind: owner.kind,
      name,
      uid,
      controller: controls,
      blockOwnerDeletion: true,
    };
    if (fate === 'delete') metadata.ownerReferences = [reference];
  }
  return copyOf(body, { metadata });
}

/** The object as it is applied. `body` is the wanted one, or that with ignored fields carried over. */
export function stamp(
  wanted: Wanted,
  body: KubeObject,
  live: Held | undefined,
  unit: string,
  claimant: Claimant,
): KubeObject {
  return withMarks(decorate(body, live, claimant), new WantedMarks(wanted, live, unit, claimant), mark);
}

/** They leave the hash alone until it is asked for. */
export class WantedMarks implements Marks {
  readonly uid: string;
  readonly owner: string;
  readonly unit: string;
  readonly adopted: boolean;
  readonly #wanted: Wanted;

  constructor(wanted: Wanted, live: Held | undefined, unit: string, { owner }: Claimant) {
    this.uid = owner.metadata.uid ?? '';
    this.owner = ownerKeyOf(refOf(owner));
    this.unit = unit;
    this.adopted = isAdopted(live);
    this.#wanted = wanted;
  }

  get hash(): string {
    return this.#wanted.hash;
  }

  get identity(): string {
    return this.#wanted.key;
  }
}

/** A copy of a decorated object. */
export function withMarks(object: KubeObject, marks: WantedMarks, write: typeof mark): KubeObject {
  const metadata = copyOf(object.metadata);
  metadata.labels = copyOf(metadata.labels);
  metadata.labels[OWNER_LABEL] = marks.uid;
  metadata.annotations = copyOf(metadata.annotations);
  write(metadata.annotations, marks, marks.identity);
  const marked = copyOf(object);
  marked.metadata = metadata;
  return marked;
}

/** A name made from `now` differs on each render. While the inputs are the same, the objects made before stand. */
export function standingVolatile(objects: readonly Wanted[], holdings: () => Held[]): Held[] | undefined {
  const volatile = objects.filter((wanted) => wanted.volatile);
  if (volatile.length === 0) return undefined;
  const standing = holdings().filter(({ marks }) => marks?.hash === volatile[0]!.hash);
  const renamed = volatile.some(({ key }) => !standing.some((held) => held.key === key));
  return renamed && standing.length === volatile.length ? standing : undefined;
}

export function renderedDifferently(wanted: Wanted, one: string, other: string): Failure {
  const message = `${describeRef(wanted)} is rendered differently by namespaces ${one} and ${other}`;
  return new Failure(Reason.Conflict, message, { retry: true });
}

export function keysLostOnRelease({ releases }: Controller): { labels: string[]; annotations: string[] } {
  return {
    labels: [OWNER_LABEL, STRICT_LABEL, ...(releases?.labels ?? [])],
    annotations: [MARKS_ANNOTATION, ...(releases?.annotations ?? [])],
  };
}
