import { FunctionError, NIL_DEREFERENCE } from '../errors.ts';
import type { GoFunction } from '../functions/define.ts';
import type { Site } from '../parse/nodes.ts';
import type { Run, Slots } from '../runtime/run.ts';
import { quote } from '../strconv/quote.ts';
import { interned, isAscii } from '../values/bytes.ts';
import { GoMap } from '../values/map.ts';
import { fieldPath, isExported, methodOf, type BoundMethod } from '../values/reflect.ts';
import { ANY, type GoType } from '../values/types.ts';
import { Pointer, Struct, typeName, type MaybeValue, type Value } from '../values/value.ts';
import type { Input } from './arguments.ts';
import { compileCall, type Call } from './call.ts';
import type { Evaluate, Unit } from './unit.ts';

/** The arguments that follow a field, which make it a method call. */
export type FieldArguments = Pick<Call, 'written' | 'pipedSlot' | 'previous'>;

export const NO_ARGUMENTS: FieldArguments = { written: [], pipedSlot: undefined };

function hasArguments({ written, pipedSlot }: FieldArguments): boolean {
  return written.length > 0 || pipedSlot !== undefined;
}

function withReceiver({ method, receiver }: BoundMethod): GoFunction {
  return {
    ...method,
    parameters: method.parameters.slice(1),
    call(...args) {
      if (receiver === null) throw new FunctionError(NIL_DEREFERENCE);
      return method.call.call(this, receiver, ...args);
    },
  };
}

/** Everything that `.name` can mean. `isBoxed` says that Go holds the receiver in an `interface {}`. */
function select(unit: Unit, call: Call, receiver: MaybeValue, isBoxed: boolean, run: Run, slots: Slots): MaybeValue {
  const { name } = call;
  const fail = (problem: string) => unit.fail(run, call.nameSite, problem);
  if (receiver === undefined) {
    return unit.dialect.failsOnMissingKey ? fail(`nil data; no entry for key ${quote(name)}`) : undefined;
  }
  const type = isBoxed || receiver === null ? ANY.name : typeName(receiver);
  if (receiver === null) return fail(`nil pointer evaluating ${type}.${name}`);
  run.step(4);

  const method = methodOf(receiver, name);
  if (method) {
    run.step(20);
    return compileCall(unit, withReceiver(method), call)(run, slots);
  }
  const target = receiver instanceof Pointer ? receiver.target : receiver;
  const complaint = target instanceof Struct ? target.type.uncallable?.get(name) : undefined;
  if (complaint) fail(complaint);
  if (target instanceof GoMap) {
    if (hasArguments(call)) fail(`${name} is not a method but has arguments`);
    const value = target.get(name);
    return value === undefined && unit.dialect.failsOnMissingKey
      ? fail(`map has no entry for key ${quote(name)}`)
      : value;
  }
  if (target === null) {
    const pointee = (receiver as Pointer).type.elem as GoType;
    if (pointee.kind !== 'struct' || fieldPath(pointee, name)) fail(`nil pointer evaluating ${type}.${name}`);
  }
  const path = target instanceof Struct ? fieldPath(target.type, name) : undefined;
  if (path === undefined) return fail(`can't evaluate field ${name} in type ${type}`);
  if (!isExported(name)) fail(`${name} is an unexported field of struct type ${type}`);
  if (hasArguments(call)) fail(`${name} has arguments but cannot be invoked as function`);
  return path.reduce<Value>((struct, index) => (struct as Struct).field(index), target);
}

/** `receiver.a.b`, where the last name may be a method that takes arguments. */
export function compileFields(
  unit: Unit,
  node: Site & { readonly fields: readonly string[] },
  receiver: Input,
  last: FieldArguments,
): Evaluate {
  const names = node.fields.map(interned);
  const calls = names.map((name, index): Call => ({
    name,
    nameSite: receiver.site,
    site: node,
    ...(index === names.length - 1 ? last : NO_ARGUMENTS),
  }));
  const plainKeys = names.every(isAscii) ? names.length - (hasArguments(last) ? 1 : 0) : 0;
  const { slot = -1, evaluate } = receiver;
  unit.cost += names.length;

  const selectAll: Evaluate = (run, slots) => {
    let value = slot >= 0 ? slots[slot] : evaluate(run, slots);
    let holder: MaybeValue;
    for (let index = 0; index < names.length; index++) {
      let next = index < plainKeys && value instanceof GoMap ? value.getAscii(names[index] as string) : undefined;
      if (next === undefined) {
        const isBoxed =
          index === 0 ? slot >= 0 && slots[slot + 1] === true : holder instanceof GoMap && holder.type.elem === ANY;
        next = select(unit, calls[index] as Call, value, isBoxed, run, slots);
      }
      holder = value;
      value = next;
    }
    return value;
  };
  if (slot < 0 || names.length > 1 || plainKeys === 0) return selectAll;
  const name = names[0] as string;
  return (run, slots) => {
    const map = slots[slot];
    return (map instanceof GoMap ? map.getAscii(name) : undefined) ?? selectAll(run, slots);
  };
}
