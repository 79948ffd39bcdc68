import { intern } from '../../kube/intern.ts';
import type { Held } from '../held.ts';
import { SmallMap } from './small-map.ts';
import type { Unit } from './state.ts';

/** Repairs in quick succession that mean another controller keeps changing the object back. */
const FIGHT_REPAIRS = 8;
export const FIGHT_FORGOTTEN_MS = 60_000;
const FIRST_TRUCE_MS = 500;
const LONGEST_TRUCE_MS = 20_000;

/** Everyone who wants one object. */
export class Claim {
  readonly key: string;
  /** Each unit, with the hash of what it wants the object to be. */
  readonly wanters = new SmallMap<Unit, string>();
  apiVersion = '';
  /** The object as it was when last found right. */
  verified: Held | undefined;
  /** Its generation after this process last applied it; 0 for a kind that has none. */
  appliedGeneration: number | undefined;
  /** Since when its holder has been letting go, and which units may not take it. */
  offer: { since: number; declined: Set<Unit> } | undefined;
  fight: { repairs: number; last: number; manager: string | undefined } | undefined;
  #turn: Promise<unknown> | undefined;

  constructor(key: string) {
    this.key = key;
  }

  /** A request for the object is under way, so its watch events are our own echo. */
  get busy(): boolean {
    return this.#turn !== undefined;
  }

  get contested(): boolean {
    return (
      this.fight !== undefined &&
      this.fight.repairs >= FIGHT_REPAIRS &&
      Date.now() - this.fight.last < FIGHT_FORGOTTEN_MS
    );
  }

  /** How long to wait before the next repair. */
  get truceMs(): number {
    if (!this.fight || !this.contested) return 0;
    const pause = Math.min(FIRST_TRUCE_MS * 2 ** (this.fight.repairs - FIGHT_REPAIRS), LONGEST_TRUCE_MS);
    return Math.max(this.fight.last + pause - Date.now(), 0);
  }

  countRepair(manager: string | undefined): void {
    const earlier = this.fight && Date.now() - this.fight.last < FIGHT_FORGOTTEN_MS ? this.fight : undefined;
    this.fight = { repairs: (earlier?.repairs ?? 0) + 1, last: Date.now(), manager: manager ?? earlier?.manager };
  }

  /** All owners write under one field manager, so nothing but this keeps two from overwriting each other. */
  async exclusively<T>(act: () => Promise<T>): Promise<T> {
    const turn = this.#turn ? this.#turn.then(act, act) : Promise.resolve().then(act);
    this.#turn = turn;
    try {
      return await turn;
    } finally {
      if (this.#turn === turn) this.#turn = undefined;
    }
  }
}

export class Claims {
  readonly #claims = new Map<string, Claim>();

  find(key: string): Claim | undefined {
    return this.#claims.get(key);
  }

  open(key: string): Claim {
    let claim = this.#claims.get(key);
    if (!claim) {
      claim = new Claim(intern(key));
      this.#claims.set(claim.key, claim);
    }
    return claim;
  }

  forgetIfUnused(claim: Claim): void {
    if (claim.wanters.size === 0 && !claim.busy && this.#claims.get(claim.key) === claim)
      this.#claims.delete(claim.key);
  }

  /** Makes `claims` all that the unit wants. */
  replace(unit: Unit, claims: readonly Claim[]): void {
    const previous = unit.claims;
    unit.claims = claims;
    if (previous.every((claim, index) => claim === claims[index])) return;
    const kept = new Set(claims);
    for (const claim of previous) {
      if (kept.has(claim)) continue;
      claim.wanters.delete(unit);
      this.forgetIfUnused(claim);
    }
  }
}
