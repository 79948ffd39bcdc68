import { mayBeView } from '../values/bytes.ts';
import { GoMap } from '../values/map.ts';
import { Slice, type MaybeValue, type Value } from '../values/value.ts';
import { CONTAINER_BYTES, ITEM_BYTES, type Budget } from './budget.ts';

/**
 * The size of everything reachable from the frames, or `ceiling` if that is less. Strings are replaced by copies
 * on the way, so that a short one is not counted as short while it holds on to a long one.
 */
export function measureLive(frames: MaybeValue[][], ceiling: number, budget: Budget): number {
  const pending: (GoMap | Slice)[] = [];
  let size = 0;

  function move(value: Value): Value {
    budget.step(1);
    if (typeof value === 'string') {
      size += ITEM_BYTES + value.length;
      budget.step(value.length >> 8);
      return !mayBeView(value) || size > ceiling ? value : ` ${value}`.slice(1);
    }
    if ((value instanceof GoMap || value instanceof Slice) && value.counted !== pending) {
      value.counted = pending;
      pending.push(value);
    }
    size += typeof value === 'number' ? 8 : ITEM_BYTES;
    return value;
  }

  for (const slots of frames) slots.forEach((value, index) => value !== undefined && (slots[index] = move(value)));
  for (let container; size <= ceiling && (container = pending.pop());) {
    if (!(container instanceof GoMap && container.isBorrowed)) size += CONTAINER_BYTES;
    budget.step(4);
    container.relocate(move);
  }
  pending.length = 0;
  return Math.min(size, ceiling);
}
