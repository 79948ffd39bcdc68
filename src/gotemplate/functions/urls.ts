import { FunctionError } from '../errors.ts';
import { formatUrl, hostname, parseUrl, type UrlParts } from '../net/url.ts';
import type { Budget } from '../runtime/budget.ts';
import { GoMap } from '../values/map.ts';
import { DICT, STRING } from '../values/types.ts';
import { kindOf, stringOf } from '../values/value.ts';
import { define, type FunctionTable } from './define.ts';
import { explained } from './explained.ts';

function charged(budget: Budget, text: string): string {
  budget.step(10 + text.length * 4);
  budget.reserve(text.length * 16);
  return text;
}

function partOf(dict: GoMap, key: keyof UrlParts): string {
  const value = dict.get(key);
  if (value === null) throw new FunctionError('runtime error: invalid memory address or nil pointer dereference');
  const text = value === undefined ? '' : stringOf(value);
  if (text !== undefined) return text;
  throw new FunctionError(`unable to parse ${key} key, must be of type string, but ${kindOf(value)} found`);
}

export const urlFunctions = {
  urlParse: define([STRING], function (text) {
    const parts = explained('unable to parse url', () => parseUrl(charged(this, text)));
    return new GoMap(new Map(Object.entries({ ...parts, hostname: hostname(parts.host) })));
  }),
  urlJoin: define([DICT], function (dict) {
    const keys = ['scheme', 'host', 'path', 'query', 'opaque', 'fragment', 'userinfo'] as const;
    const parts = Object.fromEntries(keys.map((key) => [key, charged(this, partOf(dict, key))])) as UrlParts;
    const { userinfo } = explained('unable to parse userinfo in dict', () =>
      parseUrl(`proto://${parts.userinfo}@host`),
    );
    return formatUrl({ ...parts, userinfo });
  }),
} satisfies FunctionTable;
