/**
 * What a template function throws where Go's returns an error or panics. The message is bytes, and is reported as
 * `error calling NAME: message`.
 */
export class FunctionError extends Error {}

export const NIL_DEREFERENCE = 'runtime error: invalid memory address or nil pointer dereference';

/** A budget ran out. Functions that swallow errors catch FunctionError only, so this always ends the render. */
export class LimitError extends Error {}

/** The render needs longer than `sliceMs`. Nothing is wrong with it: run it again where it may block. */
export class SliceExpired extends Error {
  override readonly name = 'SliceExpired';

  constructor() {
    super('the render needs more time than its slice');
  }
}

export interface TemplateErrorDetails {
  readonly phase: 'parse' | 'execute';
  /** From 1. */
  readonly line: number;
  /** Bytes from the start of the line, from 0. Go gives none for a parse error. */
  readonly column?: number;
  /** The function that failed, or is not defined. */
  readonly functionName?: string;
  /** Advice to show on a line after the message. */
  readonly hint?: string;
  /** The message with only the position and function, for a render that has read a secret. */
  readonly redacted: string;
}

/** A template that does not parse or execute. The message is Go's. */
export class TemplateError extends Error implements TemplateErrorDetails {
  override readonly name = 'TemplateError';
  readonly phase: 'parse' | 'execute';
  readonly line: number;
  readonly column: number | undefined;
  readonly functionName: string | undefined;
  readonly hint: string | undefined;
  readonly redacted: string;

  constructor(message: string, details: TemplateErrorDetails) {
    super(message);
    this.phase = details.phase;
    this.line = details.line;
    this.column = details.column;
    this.functionName = details.functionName;
    this.hint = details.hint;
    this.redacted = details.redacted;
  }
}
