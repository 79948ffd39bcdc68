// Runs the CEL rules of Tenon's kinds on the user's objects. `render` leaves them out, to start sooner.
import { evaluate } from '@marcbachmann/cel-js';
import { conform, formatPath, type Flaw, type Path, type Schema } from '../engine/offline/conform.ts';
import { describeRef, isRecord, refOf } from '../kube/objects.ts';
import { placeOfField, type Input } from './locate.ts';
import { InputError, type Problem } from './problem.ts';
import { definitions } from './simulation.ts';
import { isKind } from './templates.ts';

/** An object that does not fit its schema is passed over, as by the API server. */
export function brokenRules(inputs: readonly Input[]): Problem[] {
  return inputs.flatMap((input) => {
    const { schema } = definitions().find(({ resource }) => isKind(input.object, resource)) ?? {};
    const flaws: Flaw[] = [];
    const object = schema && conform(input.object, schema, flaws);
    if (!schema || flaws.length > 0) return [];
    return flawsIn(object, schema, []).map(({ path, problem }) => ({
      message: `${describeRef(refOf(input.object))}: ${formatPath(path)}: ${problem}`,
      place: placeOfField(input, path),
    }));
  });
}

function flawsIn(value: unknown, schema: Schema | undefined, path: Path): Flaw[] {
  if (!schema) return [];
  const broken = (schema['x-kubernetes-validations'] ?? []).filter(({ rule }) => !holds(rule, value));
  const children = Array.isArray(value)
    ? value.map((item, index) => flawsIn(item, schema.items, [...path, index]))
    : Object.entries(isRecord(value) ? value : {}).map(([name, field]) =>
        flawsIn(field, schema.properties?.[name], [...path, name]),
      );
  return [...broken.map(({ message }) => ({ path, problem: message })), ...children.flat()];
}

function holds(rule: string, value: unknown): boolean {
  // Kubernetes escapes a field whose name CEL reserves.
  const self = isRecord(value) && 'namespace' in value ? { ...value, __namespace__: value.namespace } : value;
  try {
    return evaluate(rule, { self }) !== false;
  } catch {
    // Such as a regular expression in syntax that only Go has: the API server will judge it.
    return true;
  }
}

export function requireRules(inputs: readonly Input[]): void {
  const problems = brokenRules(inputs);
  if (problems.length > 0) throw new InputError(problems);
}
