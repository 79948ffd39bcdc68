import type { Condition, Kind, KubeObject, ObjectMeta, ObjectRef } from '../kube/objects.ts';
import type { Failure } from './failure.ts';
import type { Authority, Reader } from './reader.ts';
import type { Render, RenderChart, Rendered } from './render/contract.ts';
import type { ApiName, Settings } from './settings.ts';

export interface Context<Owner> {
  owner: Owner;
  /** Reads as the API's account. What is read decides when the caller runs again. */
  reader: Reader;
  settings: Settings;
}

export interface Renderers {
  /** Seeded for this owner and namespace. */
  render: Render;
  renderChart: RenderChart;
}

export interface DesireContext<Owner> extends Context<Owner>, Renderers {
  /** The namespace being rendered, for a controller that has `selects`. */
  namespace?: KubeObject;
}

export interface Desired<Facts> {
  objects: readonly KubeObject[];
  /** Passed on to `status`. */
  facts?: Facts;
  /** By default the API's account, anywhere. */
  authority?: Authority;
  /** An untrusted owner adopts only what `invites` it, and loses every conflict with a trusted one. */
  untrusted?: boolean;
  /** Where a namespaced object that names no namespace goes. */
  defaultNamespace?: string;
  /** Added to every object, over its own. */
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  /** Give each object, unless it will be released, a controller reference to the owner. */
  ownerReference?: boolean;
  /** Existing objects are neither changed nor adopted, and drift is not repaired. */
  createOnly?: boolean;
  /** Paths that are set at creation and then left to others. */
  ignoreFields?: readonly string[];
  /** Owners with the same `key` share an object and are not in conflict; the highest `rank` decides its content. */
  share?: { key: string; rank: number };
  /** Objects of an earlier stage that must have been applied before this one is created. */
  createAfter?(object: ObjectRef): readonly ObjectRef[];
  /** Fields to set on existing objects that Tenon does not own. Give one only while it differs; it is never undone. */
  amendments?: readonly KubeObject[];
  /** The objects derive from a Secret, so errors and diffs hide values. */
  confidential?: boolean;
  volatile?: Rendered['volatile'];
  /** Run again once the status is written, as the status may freeze the unit. */
  rerunAfterStatus?: boolean;
}

/** Nothing is written or pruned: the unit failed, or has no `failure` and is frozen. */
export interface Halted<Facts> {
  halted: true;
  failure?: Failure;
  facts?: Facts;
  /** The unit has left `strict` by freezing, so its objects lose the label that the webhook selects. */
  unprotect?: Authority;
}

export interface ObjectReport extends ObjectRef {
  uid?: string;
  generation?: number;
  /** Its generation, or 0, after the last apply. Absent if that was before this process started. */
  appliedGeneration?: number;
  resourceVersion?: string;
}

export interface UnitReport<Facts> {
  /** The namespace rendered, for a controller that has `selects`. */
  namespace?: string;
  facts?: Facts;
  failure?: Failure;
  /** `halted` if `desired` threw or halted, so that a failure is the API's; else the engine ran and a failure is its. */
  stage: 'halted' | 'applied';
  /** What the unit holds, in render order. After a halt: what it held before, as far as that is known. */
  objects: readonly ObjectReport[];
}

export interface Report<Facts> {
  /** One unit, or one per selected namespace in order of name. Empty during teardown, or without `desired`. */
  units: readonly UnitReport<Facts>[];
  /** The owner failed as a whole: `selects` threw, or taking over from a predecessor did. */
  failure?: Failure;
  /** Objects that are no longer wanted and still there. `error` is absent while the deletion is only held or due. */
  leftovers: readonly (ObjectReport & { unit: string; error?: string })[];
  /** Why it cannot be told whether an object that the owner held is still there, if RBAC has since hidden it. */
  hidden?: (object: ObjectRef) => string | undefined;
  /** Set while the owner is being deleted, with what teardown waits for. */
  teardown?: { waitingFor: string };
  /** Every kind recorded for the owner. */
  kinds: readonly Kind[];
}

export interface StatusContext<Owner, Facts> extends Context<Owner>, Renderers {
  report: Report<Facts>;
  /** Whether the `strict` webhook is in force. */
  enforcement: 'active' | 'inactive' | 'unknown';
}

/** The engine sets each condition's time and generation, adds its own, and writes only what differs. */
export interface Status {
  conditions?: Condition[];
  [field: string]: unknown;
}

/** One kind of owner. It makes no request of its own. */
export interface Controller<Owner extends KubeObject = KubeObject, Facts = unknown> {
  api: ApiName;
  kind: Kind;
  /** Added before the first object is applied, or at once if there is no `desired`. Required to render objects. */
  finalizer?: string;

  /** Makes one unit per namespace that matches. Terminating namespaces never do. */
  selects?(owner: Owner): (namespace: KubeObject) => boolean;
  /** A thrown Failure counts as a halt. */
  desired?(context: DesireContext<Owner>): Promise<Desired<Facts> | Halted<Facts>>;
  /** `desired` gives the same once the objects that it creates exist, so their creation need not run it again. */
  foreseesCreations?: boolean;
  /** The whole status, or undefined to leave it. Its reads wake only itself. */
  status?(context: StatusContext<Owner, Facts>): Promise<Status | undefined>;
  /** After how many milliseconds to work a status out again, when no watch would tell that it is outdated. */
  recheckAfter?(status: Status): number | undefined;
  /** For how many milliseconds a status stands at least, when it sums up so much that changes must share a write. */
  statusStandsFor?(status: Status): number;

  /** Why teardown may not start (`before`), or the finalizer not go yet (`after`). Its reads wake the teardown. */
  holdTeardown?(context: Context<Owner>, when: 'before' | 'after'): Promise<string | undefined>;
  /** How far teardown may reach. `account` is the one that last wrote, as the owner's own record claims. */
  teardownAuthority?(owner: Owner, settings: Settings, account: string | undefined): Authority;
  /** Overrides whether an object that is no longer wanted is deleted. */
  disposal?(
    owner: Owner,
    object: ObjectRef & { unreferenced?: boolean },
    when: 'prune' | 'teardown',
  ): 'delete' | 'release' | undefined;
  /** Whether an object's own metadata asks to be released and not deleted. */
  retains?(metadata: ObjectMeta): boolean;
  /** The labels and annotations of the API that a released object loses. */
  releases?: { labels: readonly string[]; annotations: readonly string[] };
  /** Why an existing object that has no owner may not be adopted. It has only metadata. */
  refusesAdoption?(owner: Owner, existing: KubeObject): string | undefined;
  /** Whether an existing object names this owner, so that it may adopt it though untrusted. */
  invites?(owner: Owner, metadata: ObjectMeta): boolean;
  howToInvite?(owner: Owner): string;
  /** Turns the deletion brake on. Owners are judged together with all that give the same subject. */
  brakeSubject?(owner: Owner): ObjectRef;
  /** How many objects its status says it holds, for the brake to weigh while they are not watched. */
  weight?(owner: Owner): number;
  /** Taking over from the operator that this API comes from. */
  predecessor?: {
    /** What it recorded as rendered. */
    objects(owner: Owner): readonly (ObjectRef & { uid?: string; unit?: string })[];
    /** Where to look for more, as its record may be capped. */
    search?(owner: Owner): { kinds: readonly Kind[]; labelSelector: string };
    owned(owner: Owner, metadata: ObjectMeta): boolean;
    /** Its field managers, whose fields become ours. */
    managers: readonly string[];
    finalizer?: string;
  };
}
