import { FunctionError } from '../../errors.ts';
import { fieldPath } from '../../values/reflect.ts';
import { ANY, STRING } from '../../values/types.ts';
import { Pointer, Struct } from '../../values/value.ts';
import { define, type FunctionTable, type GoFunction } from '../define.ts';
import { fromSprig } from './sharing.ts';

function refusingNil(name: string, complaint: string): GoFunction {
  const inner = fromSprig(name);
  return {
    ...inner,
    call(...args) {
      if (args.at(-1) === null) throw new FunctionError(complaint);
      return inner.call.apply(this, args);
    },
  };
}

export const reflectionFunctions = {
  kindOf: refusingNil('kindOf', 'value must not be nil'),
  kindIs: refusingNil('kindIs', 'value must not be nil'),
  deepCopy: refusingNil('deepCopy', 'value cannot be nil'),
  hasField: define([STRING, ANY], (name, value) => {
    const struct = value instanceof Pointer ? value.target : value;
    if (!(struct instanceof Struct)) throw new FunctionError('last argument must be a struct');
    return fieldPath(struct.type, name) !== undefined;
  }),
} satisfies FunctionTable;
