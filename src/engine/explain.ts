import { ApiError, isStatus, UnknownKindError } from '../kube/errors.ts';
import { describeRef, type ObjectRef } from '../kube/objects.ts';
import { Failure, messageOf, Reason } from './failure.ts';

export const READ_VERBS = ['get', 'list', 'watch'];
export const WRITE_VERBS = [...READ_VERBS, 'create', 'patch', 'delete'];

const RBAC_REFUSAL = /cannot (\w+) resource "([^"]+)" in API group "([^"]*)"/;
const ESCALATION = 'attempting to grant RBAC permissions not currently held';
const IMMUTABLE =
  /immutable|may not change|cannot change|may not be changed|updates to .* are forbidden|may not change fields/i;

/** Turns the error of a read into a Failure that names the cause and the fix. */
export function explainRead(error: unknown, verbs = READ_VERBS): Failure {
  if (error instanceof Failure) return error;
  if (error instanceof UnknownKindError) {
    const advice = 'Check the apiVersion and kind, or install its CustomResourceDefinition';
    return new Failure(Reason.UnknownKind, `${error.message}. ${advice}`, { retry: true });
  }
  if (error instanceof ApiError && error.status === 403) {
    return new Failure(Reason.Forbidden, missingRule(error, verbs) ?? error.message, { retry: true });
  }
  return new Failure(Reason.Unavailable, messageOf(error), { retry: true });
}

/** The same for a write. The API server quotes values, so for a `confidential` object only its field paths stay. */
export function explainWrite(error: unknown, object: ObjectRef, confidential = false): Failure {
  if (error instanceof Failure) return error;
  const subject = confidential && isMisnamed(error) ? `a rendered ${object.kind}` : describeRef(object);
  const fail = (reason: string, text: string) => new Failure(reason, `${subject}: ${text}`, { retry: true });
  if (!(error instanceof ApiError) || error.status === 0) return fail(Reason.Unavailable, messageOf(error));
  const rule = error.status === 403 && missingRule(error, WRITE_VERBS);
  if (rule) return fail(Reason.Forbidden, rule);
  if (error.status === 403 && error.message.includes(ESCALATION)) {
    const advice = `Grant ${error.request.user} those rules, or the verbs escalate and bind on the role`;
    return fail(Reason.Forbidden, `${confidential ? ESCALATION : error.message}. ${advice}`);
  }
  const immutable = immutableFields(error);
  if (immutable.length > 0) {
    const advice =
      'Undo the change, or annotate the object tenon.dev/recreate: "true" to have it deleted and made again';
    return fail(Reason.ApplyFailed, `${immutable.join(', ')} is immutable. ${advice}`);
  }
  // Only names of objects are in a "not found".
  const text = confidential && error.status !== 404 ? withoutValues(error) : error.message;
  return fail(isOutage(error) ? Reason.Unavailable : Reason.ApplyFailed, text);
}

/** An apply with a field of the wrong type is answered 500 too. */
function isOutage({ status, message }: ApiError): boolean {
  return status === 401 || status === 429 || (status >= 500 && !message.includes('failed to create typed patch'));
}

/** What is no valid name may be a Secret's value that strayed there. */
function isMisnamed(error: unknown): boolean {
  if (isStatus(error, 400)) return /is not a valid name/.test(error.message);
  return isStatus(error, 422) && (error.details?.causes ?? []).some(({ field }) => field === 'metadata.name');
}

/** The fields that a write was refused for, if being immutable is all that was wrong. */
export function immutableFields(error: unknown): string[] {
  const causes = error instanceof ApiError && error.status === 422 ? (error.details?.causes ?? []) : [];
  const onlyImmutable = causes.every(({ field, message = '' }) => field && IMMUTABLE.test(withoutQuoted(message)));
  return onlyImmutable ? [...new Set(causes.map(({ field = '' }) => field))] : [];
}

/** A rejected value is quoted in the message, and must not be read as the reason. */
const withoutQuoted = (message: string) => message.replace(/"(?:\\.|[^"\\])*"/g, '');

function withoutValues({ status, reason, details, message }: ApiError): string {
  const fields = (details?.causes ?? []).flatMap(({ field }) => field || []);
  const mistyped = /failed to create typed patch object \([^)]*\): (?:errors:\s+)?(\.[^\s:]+):/.exec(message)?.[1];
  const place = mistyped ?? fields.join(', ');
  const answer = `the API server refused it (${status}${reason && ` ${reason}`})${place && ` at ${place}`}`;
  return `${answer}; its message is hidden because the render read a Secret`;
}

function missingRule({ message, request }: ApiError, verbs: string[]): string | undefined {
  const [, verb = '', resource = '', group = ''] = RBAC_REFUSAL.exec(message) ?? [];
  if (!verb) return undefined;
  const account = /User "([^"]+)"/.exec(message)?.[1] ?? request.user;
  const namespace = /in the namespace "([^"]+)"/.exec(message)?.[1];
  return describeMissingRule({ account, verb, group, resource, namespace }, verbs);
}

export function describeMissingRule(
  {
    account,
    verb,
    group,
    resource,
    namespace,
  }: Record<'verb' | 'group' | 'resource', string> & { account?: string; namespace?: string },
  verbs: string[],
): string {
  const needed = verbs.includes(verb) ? verbs : [verb];
  const where = namespace ? `a ClusterRole, or a Role in namespace ${namespace},` : 'a ClusterRole';
  const rule = `{apiGroups: ["${group}"], resources: ["${resource}"], verbs: ${JSON.stringify(needed).replaceAll(',', ', ')}}`;
  return `forbidden: ${account} may not ${verb} ${resource}. Bind it to ${where} with the rule ${rule}`;
}
