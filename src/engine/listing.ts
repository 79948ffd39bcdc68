import type { KubeObject } from '../kube/objects.ts';
import { compileSelector } from '../kube/selectors.ts';
import { Failure, messageOf, Reason } from './failure.ts';
import type { ListOptions } from './reader.ts';

export function compareText(first: string, second: string): number {
  return first < second ? -1 : Number(first > second);
}

/** The order of every list that a Reader gives. */
export function compareByName({ metadata: first }: KubeObject, { metadata: second }: KubeObject): number {
  return compareText(first.namespace ?? '', second.namespace ?? '') || compareText(first.name, second.name);
}

/** Whether an object is in the list that the options ask for, `within` aside. */
export function listFilter({ namespace, selector, index }: ListOptions<KubeObject>): (object: KubeObject) => boolean {
  let selects: ReturnType<typeof compileSelector> | undefined;
  try {
    selects = selector && compileSelector(selector);
  } catch (error) {
    throw new Failure(Reason.InvalidObject, messageOf(error));
  }
  return (object) =>
    (!namespace || object.metadata.namespace === namespace) &&
    (selects?.(object.metadata.labels) ?? true) &&
    (index?.by(object).includes(index.value) ?? true);
}
