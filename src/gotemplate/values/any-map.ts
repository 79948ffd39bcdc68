import type { Budget } from '../runtime/budget.ts';
import { GoMap } from './map.ts';
import { ANY, type GoType } from './types.ts';
import { Float, integerOf, Struct, typeName, type Value } from './value.ts';

const ANY_MAP: GoType = { name: 'map[interface {}]interface {}', kind: 'map', elem: ANY };

/** No string starts with this, since strings are bytes. */
const NOT_A_STRING = '\u0100';

/** Go orders keys of different types by where the linker put each type. This is the usual result. */
const TYPE_ORDER = ['<nil>', 'string', 'uint64', 'int', 'float64', 'bool', 'time.Time'];

/** The number by which a key is ordered, if it has one. */
export function magnitudeOf(key: Value): bigint | number | undefined {
  if (key instanceof Struct) return (key.native as { nanos?: bigint } | undefined)?.nanos;
  return key instanceof Float ? key.value : typeof key === 'boolean' ? Number(key) : integerOf(key);
}

/** The string under which an AnyMap stores a key. */
export function slotOf(key: Value): string {
  return typeof key === 'string' ? key : `${NOT_A_STRING}${typeName(key)} ${magnitudeOf(key)}`;
}

/** What `fromYAML` makes of a mapping with a key that is no string. */
export class AnyMap extends GoMap {
  /** The keys that are no strings, by slot. */
  readonly otherKeys: Map<string, Value>;

  constructor(entries: Map<string, Value>, otherKeys: Map<string, Value>) {
    super(entries, ANY_MAP);
    this.otherKeys = otherKeys;
  }

  override keyAt(slot: string): Value {
    return slot.startsWith(NOT_A_STRING) ? (this.otherKeys.get(slot) as Value) : slot;
  }

  override sortedKeys(budget?: Budget): string[] {
    return super.sortedKeys(budget).sort((leftSlot, rightSlot) => {
      budget?.step(8);
      const [left, right] = [this.keyAt(leftSlot), this.keyAt(rightSlot)];
      const byType = TYPE_ORDER.indexOf(typeName(left)) - TYPE_ORDER.indexOf(typeName(right));
      const [first, second] = [magnitudeOf(left) ?? 0, magnitudeOf(right) ?? 0];
      return byType || Number(first > second) - Number(first < second);
    });
  }
}
