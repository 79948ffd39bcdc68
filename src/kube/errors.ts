import { isRecord } from './objects.ts';

/** A request in RBAC's terms, so that a refusal can name the rule that is missing. */
export interface RequestInfo {
  verb: string;
  group: string;
  /** Empty for a path that is no resource, such as `/version`. */
  plural: string;
  subresource?: string;
  namespace?: string;
  name?: string;
  /** The impersonated user, if any. */
  user?: string;
}

export interface StatusDetails {
  name?: string;
  group?: string;
  kind?: string;
  uid?: string;
  retryAfterSeconds?: number;
  causes?: { field?: string; reason?: string; message?: string }[];
}

interface Failure {
  status: number;
  reason: string;
  request: RequestInfo;
  details?: StatusDetails;
  cause?: unknown;
}

export class ApiError extends Error {
  override readonly name = 'ApiError';
  /** The HTTP status, or 0 for no answer, in which case a write may or may not have happened. */
  readonly status: number;
  readonly reason: string;
  readonly details?: StatusDetails;
  readonly request: RequestInfo;

  constructor(message: string, { status, reason, request, details, cause }: Failure) {
    super(message, cause === undefined ? undefined : { cause });
    this.status = status;
    this.reason = reason;
    this.details = details;
    this.request = request;
  }
}

export function isStatus(error: unknown, ...codes: number[]): error is ApiError {
  return error instanceof ApiError && codes.includes(error.status);
}

export function toError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown));
}

const MAX_QUOTED_BODY = 300;

/** Reads a failure's body: a Status from the API server, or any text from something in between. */
export function errorFromResponse(status: number, body: string, request: RequestInfo): ApiError {
  const { message, reason, details } = parseStatus(body);
  const quoted = body.trim().slice(0, MAX_QUOTED_BODY);
  return new ApiError(typeof message === 'string' ? message : `the API server answered ${status}: ${quoted}`, {
    status,
    reason: typeof reason === 'string' ? reason : 'Unknown',
    details: isRecord(details) ? details : undefined,
    request,
  });
}

function parseStatus(body: string): Record<string, unknown> {
  try {
    const parsed: unknown = JSON.parse(body);
    return isRecord(parsed) ? parsed : {};
  } catch {
    return {};
  }
}

/** The API server has said that it does not serve this kind, so no object of it can be reached. */
export class UnknownKindError extends Error {
  override readonly name = 'UnknownKindError';
  readonly kind: string;

  /** `where` is an apiVersion or a group. */
  constructor(kind: string, where: string) {
    super(`the cluster has no kind ${kind} in ${where || 'the core group'}: check the spelling, or install its CRD`);
    this.kind = kind;
  }
}
