import { ApiError, type RequestInfo } from './errors.ts';
import type { Resource } from './objects.ts';

export type Query = Record<string, string | number | boolean | undefined>;

const COLLECTION_VERBS = new Set(['list', 'watch']);

/** The URL path of a request. Only lists and watches may span namespaces. */
export function pathOf({ apiVersion, group, plural, namespaced }: Resource, request: RequestInfo): string {
  const { verb, namespace, name, subresource } = request;
  const isCollection = COLLECTION_VERBS.has(verb);
  let path = group ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
  if (namespaced && !(isCollection && namespace === undefined)) {
    path += `/namespaces/${segment('namespace', namespace, request)}`;
  }
  path += `/${plural}`;
  if (isCollection || (verb === 'create' && !subresource)) return path;
  path += `/${segment('name', name, request)}`;
  return subresource ? `${path}/${segment('subresource', subresource, request)}` : path;
}

/** Escaping is not enough for a slash: the API server decodes the path before it splits it. */
function segment(what: string, value: unknown, request: RequestInfo): string {
  if (typeof value === 'string' && !/^\.{0,2}$|[/%]|\p{Surrogate}/u.test(value)) return encodeURIComponent(value);
  const rule = 'it must be a string, not empty, "." or "..", and without "/" or "%"';
  const message = `${JSON.stringify(value ?? '')} is not a valid ${what} for ${request.plural}: ${rule}`;
  throw new ApiError(message, { status: 400, reason: 'BadRequest', request });
}

/** Leaves out what is undefined or empty. */
export function withQuery(path: string, query: Query = {}): string {
  let separator = '?';
  for (const name in query) {
    const value = query[name];
    if (value === undefined || value === '') continue;
    path += `${separator}${name}=${encodeURIComponent(value)}`;
    separator = '&';
  }
  return path;
}
