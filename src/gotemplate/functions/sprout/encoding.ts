import type { FunctionTable, GoFunction } from '../define.ts';
import { checksum, decodeBase32, decodeBase64, transcoder } from '../encoding.ts';
import { explained } from '../explained.ts';
import { fromSprig } from './sharing.ts';

function reporting(context: string, inner: GoFunction): GoFunction {
  return {
    ...inner,
    call(argument) {
      return explained(context, () => inner.call.call(this, argument));
    },
  };
}

export const encodingFunctions = {
  base64Decode: reporting('base64 decode error', transcoder(decodeBase64, 0.1)),
  base32Decode: reporting('base32 decode error', transcoder(decodeBase32, 1)),
  fromJSON: reporting('json decode error', fromSprig('mustFromJson')),
  toJSON: reporting('json encode error', fromSprig('mustToJson')),
  toPrettyJSON: reporting('json encode error', fromSprig('mustToPrettyJson')),
  toRawJSON: reporting('json encode error', fromSprig('mustToRawJson')),
  md5Sum: checksum('md5'),
} satisfies FunctionTable;
