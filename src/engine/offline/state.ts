import type { KubeObject, Resource } from '../../kube/objects.ts';
import type { Controller, Renderers } from '../api.ts';
import type { Hold } from '../brake.ts';
import type { Failure } from '../failure.ts';
import type { Held, Summarise } from '../held.ts';
import type { Claimant } from '../plan.ts';
import type { RenderError, RenderRequest } from '../render/contract.ts';
import type { Settings } from '../settings.ts';
import type { Wanted } from '../wanted.ts';
import type { Definition } from './kinds.ts';
import type { LiveCluster } from './live-cluster.ts';
import type { Watcher } from './shelf.ts';
import type { Wanters } from './wanters.ts';
import type { Permit, World } from './world.ts';

export interface SettleOptions extends Renderers {
  /** The objects to put into the cluster. A later one replaces an earlier one of the same name. */
  objects: readonly KubeObject[];
  controllers: readonly Controller[];
  /** The custom kinds that are installed, besides those that `objects` define. */
  definitions: readonly Definition[];
  settings: Settings;
  /** Where an object that names no namespace goes. */
  namespace: string;
  secretKey: string;
  /** The objects are laid over this, and only the owners that they reach are reported; with no objects, all are. */
  cluster?: LiveCluster;
  permit?: Permit;
  /** What the API server is known to answer to a write. */
  refusal?: (wanted: Wanted) => Failure | undefined;
  onProgress?: (done: number, due: number) => void;
}

/** A template that failed, and where. */
export interface Fault {
  request: RenderRequest;
  error: RenderError;
}

export interface Unit extends Watcher {
  owner: Owner;
  /** The namespace that it renders, or empty where the owner is one unit. */
  name: string;
  namespace?: KubeObject;
  stale: boolean;
  /** The change reaches it. Otherwise it is only rendered, to learn what it reads and wants. */
  reached: boolean;
  outcome: 'none' | 'halted' | 'failed' | 'clean';
  failure?: Failure;
  fault?: Fault;
  facts?: unknown;
  claimant?: Claimant;
  /** This render or an earlier one read a Secret. */
  confidential?: boolean;
  /** Its last render, in order. */
  wanted: readonly Wanted[];
  /** Objects of an earlier render that stand in for volatile ones. */
  standing: readonly Held[];
  postponed?: Failure;
}

export interface Owner {
  key: string;
  /** With the status that it started with, so that it does not freeze on a half-settled cluster. */
  object: KubeObject;
  resource: Resource;
  controller: Controller;
  units: Map<string, Unit>;
  reached: boolean;
  /** Its own spec is new or changed, so a namespace that leaves it does not leave by itself. */
  revised: boolean;
  gone: boolean;
  selection: Watcher & { stale: boolean };
  statusWatcher: Watcher;
  failure?: Failure;
  fault?: Fault;
  hold?: Hold;
}

/** An object as its owner applies it. */
export interface Placement {
  unit: Unit;
  wanted: Wanted;
  /** From how the object was before anything settled. */
  action: 'create' | 'update' | 'repair' | 'adopt' | 'keep';
  before: Held | undefined;
  /** The unit's, when it placed the object. */
  claimant: Claimant;
  /** With the kind's defaults, and without the marks. */
  applied: KubeObject;
}

/** An object that its owner no longer wants. */
export interface Removal {
  owner: Owner;
  held: Held;
  action: 'delete' | 'release';
  /** Either of these stops it. */
  hold?: Hold;
  failure?: Failure;
}

export interface Run extends SettleOptions {
  world: World;
  summarise: Summarise;
  /** By identity, as are the maps below. */
  owners: Map<string, Owner>;
  ownersByUid: Map<string, Owner>;
  /** What `objects` became. */
  given: Map<string, KubeObject>;
  wanters: Wanters;
  placements: Map<string, Placement>;
  removals: Map<string, Removal>;
  amendments: Map<string, { unit: Unit; before: KubeObject; after: KubeObject }>;
  /** Objects that their holder has offered to the others that want them. */
  offered: Set<string>;
  /** What each owner's UID was on before anything settled, in the kinds that have been looked through. */
  holdings: Map<string, Map<string, Held>>;
  inventoried: WeakSet<KubeObject[]>;
  renderDue: Set<Owner>;
  statusDue: Set<Owner>;
  /** False while the live cluster's owners are first rendered. */
  changing: boolean;
}
