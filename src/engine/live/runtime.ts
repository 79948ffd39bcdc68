import type { Client } from '../../kube/client.ts';
import type { Discovery } from '../../kube/discovery.ts';
import type { WorkQueue } from '../../kube/queue.ts';
import type { Controller, StatusContext } from '../api.ts';
import { Reason, type Failure } from '../failure.ts';
import type { Observer } from '../observer.ts';
import type { Render, RenderChart } from '../render/contract.ts';
import type { Settings } from '../settings.ts';
import type { WantedMemo } from '../wanted.ts';
import type { Claims } from './claims.ts';
import type { Inventory } from './inventory.ts';
import type { Sources } from './sources.ts';
import type { Group, Owner, Unit } from './state.ts';

export interface EngineOptions {
  controllers: readonly Controller[];
  client: Client;
  discovery: Discovery;
  sources: Sources;
  settings: Settings;
  render: Render;
  renderChart: RenderChart;
  secretKey: string | Buffer;
  observer: Observer;
}

/** What every step of the running engine works with. */
export interface Runtime extends EngineOptions {
  readonly queue: WorkQueue;
  readonly inventory: Inventory;
  readonly claims: Claims;
  readonly memo: WantedMemo;
  /** Both hold every owner: by UID, and by `Kind/namespace/name`. */
  readonly owners: Map<string, Owner>;
  readonly ownersByKey: Map<string, Owner>;
  /** Owners that have changed and have not been rendered since. */
  readonly undecided: Set<Owner>;
  readonly groups: Map<string, Group>;
  /** Every kind that can own objects, its API switched on or not. */
  readonly ownerKinds: ReadonlySet<string>;
  /** The kinds whose owners have been listed. */
  readonly listed: Set<string>;
  /** Just after a start, who wants what is not known yet, so deletions wait. */
  warmingUp: boolean;
  stopped: boolean;
  enforcement: StatusContext<unknown, unknown>['enforcement'];
  createUnit(owner: Owner, name: string): Unit;
}

/** How many requests one unit or sweep has under way at once. */
export const PARALLEL_WRITES = 64;

/** An owner must recover within 20 s of its RBAC being mended, and a cache may take 5 s to notice. */
export const QUICK_RETRY_MS = 10_000;
const SLOW_RETRY_MS = 20_000;

export function longestRetry(failure: Failure | undefined): number {
  return failure?.reason === Reason.ApplyFailed ? SLOW_RETRY_MS : QUICK_RETRY_MS;
}
