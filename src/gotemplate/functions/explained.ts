import { FunctionError } from '../errors.ts';

/** Go's `fmt.Errorf("context: %w", err)`, for whatever error the work ends in. */
export function explained<Result>(context: string | (() => string), work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof FunctionError)) throw error;
    throw new FunctionError(`${typeof context === 'string' ? context : context()}: ${error.message}`);
  }
}

/** Go's `result, _ := attempt()`. */
export function orElse<Result>(attempt: () => Result, fallback: Result): Result {
  try {
    return attempt();
  } catch (error) {
    if (error instanceof FunctionError) return fallback;
    throw error;
  }
}
