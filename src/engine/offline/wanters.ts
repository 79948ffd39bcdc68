import type { Wanted } from '../wanted.ts';
import type { Unit } from './state.ts';

type Content = Pick<Wanted, 'hash'>;
export type Want = readonly [unit: Unit, content: Content];

/** The units that want each object, by its identity. Nearly every object has one, which is kept without a Map. */
export class Wanters {
  /** Until a unit lets go of something, all that has been placed is still wanted. */
  hasShrunk = false;
  readonly #byKey = new Map<string, Want | Map<Unit, Content>>();

  /** In the order in which they came. */
  of(key: string): Iterable<Want> {
    const known = this.#byKey.get(key);
    return known instanceof Map ? known : known ? [known] : [];
  }

  add(key: string, unit: Unit, content: Content): void {
    const known = this.#byKey.get(key);
    if (known instanceof Map) known.set(unit, content);
    else this.#byKey.set(key, known ? new Map([known, [unit, content]]) : [unit, content]);
  }

  remove(key: string, unit: Unit): void {
    this.hasShrunk = true;
    const known = this.#byKey.get(key);
    if (known instanceof Map) known.delete(unit);
    else if (known?.[0] === unit) this.#byKey.delete(key);
  }
}
