import { isStatus } from '../../kube/errors.ts';
import { refOf, type KubeObject, type Resource } from '../../kube/objects.ts';
import type { Job } from '../../kube/queue.ts';
import type { Controller, Desired, Status } from '../api.ts';
import type { Hold } from '../brake.ts';
import type { Failure } from '../failure.ts';
import type { Held } from '../held.ts';
import { ownerKeyOf, says } from '../marks.ts';
import type { Authority } from '../reader.ts';
import { readRecord, type OwnerRecord } from '../record.ts';
import type { Claim } from './claims.ts';
import type { Shelf } from './inventory.ts';
import type { Pooled } from './pool.ts';
import type { Reads } from './reads.ts';
import type { Listener, Source } from './source.ts';

/** The smallest piece of work that can fail alone: an owner, or one namespace of it. */
export interface Unit extends Job {
  readonly owner: Owner;
  /** The namespace, or empty where the owner is one unit. */
  readonly name: string;
  /** Something that it reads has changed. Without this a pass only repairs. */
  stale: boolean;
  /** How its last pass ended. `waiting` is for other units to be rendered first. */
  outcome: 'none' | 'clean' | 'waiting' | 'failed' | 'halted';
  /** The owner's revision when its last finished pass began. */
  revision?: string;
  /** Whether `claims` comes from a render. */
  rendered: boolean;
  claimedAt?: number;
  failure?: Failure;
  facts?: unknown;
  share?: Desired<unknown>['share'];
  /** It wants none of its drift repaired. */
  passive?: boolean;
  rerunAfterStatus?: boolean;
  /** It has left the selection, by a change to its namespace and not to the owner. */
  leftByItself?: boolean;
  /** A slow render is followed by as long a rest, so that a stream of changes cannot take the whole process. */
  restsUntil?: number;
  claims: readonly Claim[];
  reads?: Reads;
}

/** Owners whose deletions the brake judges together. */
export interface Group extends Job {
  /** The owner key of what they have in common: their Template, or the owner itself. */
  readonly key: string;
  readonly members: Set<Owner>;
  /** Members that may hold objects that they no longer want. */
  readonly suspects: Set<Owner>;
  /** Units still to be rendered for a change that they share. Nothing is pruned until there are none. */
  readonly rollout: Set<Unit>;
  hold?: Hold;
  judged: boolean;
  /** What its newest member renders. */
  usualKinds?: string[];
}

/** A live object, with the shelf that it was found on. */
export interface Holding {
  held: Held;
  shelf: Shelf;
}

export interface Leftover {
  held: Held;
  error?: string;
  /** `approved` outlasts the token, which no longer fits once a part has been deleted. */
  brake?: 'held' | 'approved';
}

/** Fingerprints from the status at a start, of objects that have not been seen since. */
export interface Recalled {
  readonly held: Set<string>;
  readonly approved: Set<string>;
  sought: boolean;
}

export class Owner {
  object: KubeObject;
  readonly controller: Controller;
  readonly resource: Resource;
  readonly uid: string;
  readonly key: string;
  /** What a change to the owner is told by. */
  revision = '';
  revisedAt = 0;
  gone = false;
  group: Group | undefined;
  jobs!: Record<'select' | 'status' | 'teardown', Job>;

  readonly units = new Map<string, Unit>();
  /** Units whose inputs changed and that have not been applied since. */
  readonly unsettled = new Set<Unit>();
  /** Units to run again once every unit has been rendered. */
  readonly waiting = new Set<Unit>();
  /** Passes and sweeps under way, which teardown must outwait. */
  writers = 0;
  /** For a controller with `selects`: absent until the current revision's selection is known. */
  selection: { matches(namespace: KubeObject): boolean; source: Source } | undefined;
  readonly sources = new Set<Pooled<Source>>();
  onNamespace: Listener | undefined;
  /** Why the owner failed as a whole. */
  failure: Failure | undefined;

  readonly record: OwnerRecord;
  recordWrite: Promise<void> | undefined;
  /** When its finalizer was first sent. */
  firstRecordAt = -Infinity;
  /** The API server has deleted it in spite of that finalizer, and it is kept in memory for its teardown. */
  vanished = false;
  takeover: Promise<void> | undefined;
  readonly shelves = new Set<Pooled<Shelf>>();
  authority: Authority | undefined;
  /** A write got no answer, so an object may exist that no cache shows yet. */
  unsure = false;

  /** Units that may hold what they no longer want, and whether the brake lets each through. */
  readonly suspects = new Map<string, { exempt: boolean }>();
  /** Every unit in the inventory is a suspect: set by a change to the owner. */
  suspectAll = false;
  sweepDue = false;
  /** How often a sweep was asked for, so that one under way can tell that another is due. */
  suspicions = 0;
  /** It has not changed since a status that showed nothing held or failing was written for it. */
  unchangedAtStart = false;
  leftovers: Leftover[] = [];
  hold: Hold | undefined;
  /** The token of its latest hold. */
  heldUnder: string | undefined;
  recalled: Recalled | undefined;
  teardown:
    { waitingFor: string; troubleSince?: number; refusedSince?: number; orphan: boolean; reads?: Reads } | undefined;

  /** Our own latest writes, which the cache may not show yet. */
  written: { resourceVersion: number; status?: Status; annotation?: string } = { resourceVersion: 0 };
  statusReads: Reads | undefined;
  statusDue: { first: number; last: number } | undefined;
  statusStandsUntil = 0;

  constructor(object: KubeObject, controller: Controller, resource: Resource) {
    this.object = object;
    this.controller = controller;
    this.resource = resource;
    this.uid = object.metadata.uid ?? '';
    this.key = ownerKeyOf(refOf(object));
    this.record = readRecord(object) ?? { kinds: [], places: {} };
  }

  get deleting(): boolean {
    return this.object.metadata.deletionTimestamp !== undefined;
  }

  get suspended(): boolean {
    return says(this.object, 'suspend');
  }

  /** Whether its objects are being kept in line. */
  get active(): boolean {
    return !this.gone && !this.deleting && !this.suspended;
  }

  /** Whether every unit has had its turn since the last change. */
  get settled(): boolean {
    return this.unsettled.size === 0 && (!this.controller.selects || this.selection !== undefined);
  }

  /** Whether a status may speak for this revision: every unit has had a pass for it, and the brake has judged it. */
  get hasRunInFull(): boolean {
    if (this.controller.selects && (!this.selection || this.suspectAll)) return false;
    return [...this.units.values()].every(({ revision }) => revision === this.revision);
  }

  /** A list of what it holds has failed, for another reason than that it is refused or the kind is gone. */
  get blind(): boolean {
    return [...this.shelves].some(({ value: { cache } }) => cache.error && !isStatus(cache.error, 403, 404));
  }

  get cacheIsBehind(): boolean {
    return Number(this.object.metadata.resourceVersion) < this.written.resourceVersion;
  }

  /** The cache's copy serves once it shows them. */
  forgetEchoedWrites(): void {
    if (!this.cacheIsBehind) this.written = { resourceVersion: this.written.resourceVersion };
  }

  /** The owner with the status that we last wrote. */
  get current(): KubeObject {
    return this.cacheIsBehind && this.written.status ? { ...this.object, status: this.written.status } : this.object;
  }

  /** What the inventory shows it to hold, for one unit or for all. */
  holdings(unit?: string): Holding[] {
    const found = new Map<string, Holding>();
    for (const { value: shelf } of this.shelves) {
      const units = shelf.cache.error ? undefined : shelf.unitsOf(this.uid);
      for (const objects of unit === undefined ? (units?.values() ?? []) : [units?.get(unit)]) {
        for (const held of objects?.values() ?? []) if (!held.deleting) found.set(held.key, { held, shelf });
      }
    }
    return [...found.values()];
  }
}
