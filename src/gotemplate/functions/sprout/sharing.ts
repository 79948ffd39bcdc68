import type { GoFunction } from '../define.ts';
import { sprigFunctions } from '../sprig.ts';

/** The Sprig function that Sprout has under another name, or with a small change. */
export function fromSprig(name: string): GoFunction {
  const shared = sprigFunctions[name];
  if (!shared) throw new TypeError(`Sprig has no function ${name}`);
  return shared;
}

/** A Sprig function with its first parameter moved to the end, where a pipeline puts its value. */
export function collectionLast(name: string): GoFunction {
  const { parameters, call, ...traits } = fromSprig(name);
  return {
    ...traits,
    parameters: [...parameters.slice(1), ...parameters.slice(0, 1)],
    call(...args) {
      return call.call(this, args.pop(), ...args);
    },
  };
}
