/** Nesting is bounded by the JavaScript stack, here and in whatever walks the result. */
export const MAX_DEPTH = 1000;

/** `message` is Go's text and may quote the input; `problem` never does. */
export class YamlError extends Error {
  readonly problem: string;
  /** Counted from 1. */
  readonly line: number;

  constructor(problem: string, line: number, message = `yaml: ${problem}`) {
    super(message);
    this.name = 'YamlError';
    this.problem = problem;
    this.line = line;
  }
}

/** Go names no line for a fault on the first, and counts from 0 when the grammar is at fault rather than a token. */
export function syntaxError(problem: string, lineIndex: number, stage: 'token' | 'grammar'): YamlError {
  const place = lineIndex === 0 ? '' : `line ${stage === 'token' ? lineIndex + 1 : lineIndex}: `;
  return new YamlError(problem, lineIndex + 1, `yaml: ${place}${problem}`);
}

export function depthError(line: number): YamlError {
  return new YamlError(`exceeded max depth of ${MAX_DEPTH}`, line);
}
