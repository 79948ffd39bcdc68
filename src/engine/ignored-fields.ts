import { isRecord, type FieldSet } from '../kube/objects.ts';
import { Failure, Reason } from './failure.ts';

/** A map key, an index, or every element. */
type Step = string | number | typeof EVERY;
const EVERY = Symbol('[*]');
const STEP = /\.?(?:\[(\*|\d+)\]|\['([^']*)'\]|\["([^"]*)"\]|((?:\\.|[^.[\\])+))/y;

export interface IgnoredFields {
  /** A copy without the ignored fields; the same object if it has none. */
  strip<T>(object: T): T;
  /** Whether an apply of `desired` could overwrite or remove an ignored field, given the fields that we own. */
  touches(desired: unknown, owned: FieldSet): boolean;
  /** `desired`, with those ignored fields as they are in `live`. */
  carry<T>(desired: T, live: unknown, owned: FieldSet): T;
}

export function compileIgnored(paths: readonly string[]): IgnoredFields {
  const parsed = paths.map(parsePath);
  const strip = <T>(object: T, steps: Step[]) => overlay(object, undefined, steps) as T;
  const touches = (desired: unknown, owned: FieldSet, steps: Step[]) =>
    strip(desired, steps) !== desired || owns(owned, steps);
  return {
    strip: (object) => parsed.reduce(strip, object),
    touches: (desired, owned) => parsed.some((steps) => touches(desired, owned, steps)),
    carry: <T>(desired: T, live: unknown, owned: FieldSet) =>
      parsed
        .filter((steps) => touches(desired, owned, steps))
        .reduce((result, steps) => overlay(result, live, steps) as T, desired),
  };
}

function parsePath(path: string): Step[] {
  const pattern = new RegExp(STEP);
  const steps: Step[] = [];
  do {
    const match = pattern.exec(path);
    if (!match) {
      const advice = 'write it like spec.ports[*].nodePort';
      throw new Failure(Reason.InvalidObject, `ignoreFields: ${JSON.stringify(path)} is not a field path; ${advice}`);
    }
    const [, index, single, double, plain = ''] = match;
    if (index === undefined) steps.push(single ?? double ?? plain.replace(/\\(.)/g, '$1'));
    else steps.push(index === '*' ? EVERY : Number(index));
  } while (pattern.lastIndex < path.length);
  return steps;
}

/** A key may contain dots, so each run of leading steps is a candidate. Yields it with the steps that remain. */
function* keysOf(steps: Step[]): Generator<[string, Step[]]> {
  for (let count = 1; typeof steps[count - 1] === 'string'; count++) {
    yield [steps.slice(0, count).join('.'), steps.slice(count)];
  }
}

const own = (value: unknown, key: string) => (isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined);

/** `target`, with whatever `source` has at the path, or without it where `source` has nothing. */
function overlay(target: unknown, source: unknown, steps: Step[]): unknown {
  const [step] = steps;
  if (step === undefined) return source;
  if (typeof step !== 'string') return overlayElements(target, source, step, steps.slice(1));
  if (target !== undefined && !isRecord(target)) return target;
  let result = target;
  for (const [key, rest] of keysOf(steps)) {
    const before = own(result, key);
    const after = overlay(before, own(source, key), rest);
    if (after === before) continue;
    result = { ...result, [key]: after };
    if (after === undefined) delete result[key];
  }
  // What is left of a map that held only ignored fields is no difference.
  return result !== target && Object.keys(result ?? {}).length === 0 ? undefined : result;
}

function overlayElements(target: unknown, source: unknown, which: number | typeof EVERY, rest: Step[]): unknown {
  if (which === EVERY && rest.length === 0) return source;
  if (!Array.isArray(target)) return target;
  const others: unknown[] = Array.isArray(source) ? source : [];
  const result = (target as unknown[]).map((element, index) => {
    if (which !== EVERY && which !== index) return element;
    const other = counterpart(element, index, others);
    // An element that is new to the live object is being created, so it takes the template's values.
    if (source !== undefined && other === undefined) return element;
    return overlay(element, other, rest) ?? {};
  });
  return result.some((element, index) => element !== target[index]) ? result : target;
}

/** Others may insert into a list, so a named element is found by its name. */
function counterpart(element: unknown, index: number, others: unknown[]): unknown {
  const name = own(element, 'name');
  return name === undefined ? others[index] : others.find((other) => own(other, 'name') === name);
}

function owns(fields: FieldSet | undefined, steps: Step[], depth = 0): boolean {
  if (!fields) return false;
  const children = Object.values(fields);
  // A leaf above the path is an atomic value that may contain it.
  if (steps.length === 0 || (depth > 0 && children.length === 0)) return true;
  if (typeof steps[0] !== 'string') return children.some((child) => owns(child, steps.slice(1), depth + 1));
  return [...keysOf(steps)].some(([key, rest]) => owns(fields[`f:${key}`], rest, depth + 1));
}
