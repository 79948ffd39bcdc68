import { firstFew } from './conditions.ts';

/** Why a unit could not be brought to its desired state, in words fit for a condition. */
export class Failure extends Error {
  readonly reason: string;
  /** Whether to try again on a timer. Otherwise only a change to something that was read does. */
  readonly retry: boolean;

  constructor(reason: string, message: string, { retry = false, cause }: { retry?: boolean; cause?: Error } = {}) {
    super(message, { cause });
    this.reason = reason;
    this.retry = retry;
  }
}

/** The reasons that the engine itself gives. */
export const Reason = {
  /** RBAC refused; the message has the rule to add. */
  Forbidden: 'Forbidden',
  /** A trust rule refused. */
  Refused: 'Refused',
  UnknownKind: 'UnknownKind',
  /** The API server did not answer, or failed. */
  Unavailable: 'Unavailable',
  /** Another owner, or another namespace of this one, holds the object. */
  Conflict: 'Conflict',
  InvalidObject: 'InvalidObject',
  ApplyFailed: 'ApplyFailed',
} as const;

/** Whether the API server is at fault and not the owner, whatever reason an API has given it since. */
export function isUnavailable(failure: unknown): boolean {
  return failure instanceof Failure && (failure.reason === Reason.Unavailable || isUnavailable(failure.cause));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function combine(failures: readonly Failure[]): Failure | undefined {
  const [first] = failures;
  if (!first || failures.length === 1) return first;
  return new Failure(first.reason, firstFew(failures.map(({ message }) => message)), { retry: true });
}
