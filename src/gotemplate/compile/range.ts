import { formatV } from '../fmt/print.ts';
import type { BranchNode } from '../parse/nodes.ts';
import type { Run, Slots } from '../runtime/run.ts';
import { GoMap } from '../values/map.ts';
import { ANY } from '../values/types.ts';
import { integerOf, Pointer, Slice, typeOf, type MaybeValue, type Value } from '../values/value.ts';
import { integerOfType } from '../values/zero.ts';
import type { CompiledPipeline } from './pipeline.ts';
import type { Unit } from './unit.ts';

/** Runs a statement, and says whether a `break` or `continue` is on its way out. */
export type Execute = (run: Run, slots: Slots) => 'break' | 'continue' | void;

export interface RangeParts {
  readonly pipeline: CompiledPipeline;
  readonly dotSlot: number;
  readonly body: Execute;
  readonly otherwise: Execute | undefined;
}

/** Past this many items, keeping what was read of each costs the garbage collector more than reading it again. */
const LONG_LIST = 256;

export function compileRange(
  unit: Unit,
  node: BranchNode,
  { pipeline, dotSlot, body, otherwise }: RangeParts,
): Execute {
  const { evaluate, site, targets } = pipeline;
  const keySlot = targets.length > 1 ? (targets[0] as number) : unit.newSlot();
  const itemSlot = targets.at(-1) ?? dotSlot;
  // Holding the collection in a slot keeps it counted as live memory.
  const collectionSlot = unit.newSlot();

  /** Returns false after a `break`. */
  function iterate(run: Run, slots: Slots, key: MaybeValue, item: Value, isBoxed: boolean): boolean {
    slots[keySlot] = key;
    slots[dotSlot] = slots[itemSlot] = item;
    slots[dotSlot + 1] = slots[itemSlot + 1] = isBoxed;
    run.beginIteration();
    return body(run, slots) !== 'break';
  }

  /** Returns whether there was anything to iterate over. */
  function iterateAll(run: Run, slots: Slots, collection: NonNullable<Value>): boolean {
    if (collection instanceof Slice) {
      const isBoxed = collection.type.elem === ANY;
      const forgets = collection.length > LONG_LIST && !unit.dialect.mayChangeData;
      for (let index = 0; index < collection.length; index++) {
        const item = collection.at(index);
        if (!iterate(run, slots, index, item, isBoxed)) break;
        if (forgets && item instanceof GoMap) item.forgetChildren();
      }
      return collection.length > 0;
    }
    if (collection instanceof GoMap) {
      // Go ranges over a snapshot, whatever the body sets or unsets.
      const { keys, items } = collection.snapshot(run);
      slots[collectionSlot + 1] = items;
      run.allocate(keys.length * 16);
      const isBoxed = collection.type.elem === ANY;
      for (let index = 0; index < keys.length; index++)
        if (!iterate(run, slots, collection.keyAt(keys[index] as string), items.at(index), isBoxed)) break;
      return keys.length > 0;
    }
    const count = integerOf(collection) ?? unit.fail(run, site, `range can't iterate over ${formatV(collection, run)}`);
    if (targets.length > 1)
      unit.fail(run, site, `can't use ${formatV(collection, run)} to iterate over more than one variable`);
    const type = typeOf(collection);
    for (let index = 0, end = Number(count); index < end; index++) {
      const item = typeof collection === 'number' ? index : integerOfType(type, BigInt(index));
      if (!iterate(run, slots, undefined, item, false)) break;
    }
    return count > 0n;
  }

  return (run, slots) => {
    const value = evaluate(run, slots);
    const collection = (slots[collectionSlot] = value instanceof Pointer ? (value.target ?? value) : value);
    try {
      if (collection != null && iterateAll(run, slots, collection)) return undefined;
    } catch (error) {
      throw unit.positioned(error, node.pipeline);
    }
    // In Go a `break` in the else branch ends this range, though a `continue` there reaches the enclosing one.
    return otherwise?.(run, slots) === 'continue' ? 'continue' : undefined;
  };
}
