import { printable, someOf, type Paint } from './terminal.ts';

/** A place in the user's files. */
export interface Place {
  file: string;
  /** Both count from 1. */
  line?: number;
  column?: number;
  /** The line to show, with the offset in it to point at. `label` stands in for the line's number. */
  excerpt?: { text: string; offset: number; label?: string };
}

export interface Problem {
  message: string;
  /** The owners that have it. */
  subjects?: string[];
  place?: Place;
  advice?: string;
  severity?: 'error' | 'warning';
  /** The lint rule that found it. */
  rule?: string;
}

/** The command cannot go on with what it was given. */
export class InputError extends Error {
  readonly problems: readonly Problem[];

  constructor(problems: readonly Problem[]) {
    super(problems.map(({ message }) => message).join('\n'));
    this.problems = problems;
  }
}

const LONGEST_EXCERPT = 160;

function formatPlace({ file, line, column }: Place): string {
  return [file, line, line && column].filter(Boolean).join(':');
}

function formatProblem(problem: Problem, paint: Paint): string {
  const { message, subjects = [], place, advice, severity = 'error', rule } = problem;
  const head = paint(['bold', severity === 'error' ? 'red' : 'yellow'], `${severity}${rule ? `[${rule}]` : ''}:`);
  const subject = subjects.length > 0 ? `${someOf(subjects)}: ` : '';
  const lines = [`${head} ${printable(subject + message).replaceAll('\n', '\n  ')}`];
  if (place) lines.push(`  ${paint('cyan', '-->')} ${printable(formatPlace(place))}`);
  if (place?.excerpt) {
    const { text, offset, label = String(place.line) } = place.excerpt;
    const start = Math.max(0, Math.min(offset - LONGEST_EXCERPT / 2, text.length - LONGEST_EXCERPT));
    const lead = printable(text.slice(start, offset)).replace(/[^\t]/gu, ' ');
    lines.push(
      `  ${paint('cyan', `${label} |`)} ${printable(text.slice(start, start + LONGEST_EXCERPT))}`,
      `  ${paint('cyan', `${' '.repeat(label.length)} |`)} ${lead}${paint('red', '^')}`,
    );
  }
  if (advice) lines.push(`  ${paint('cyan', 'help:')} ${printable(advice)}`);
  return `${lines.join('\n')}\n`;
}

export function formatProblems(problems: readonly Problem[], paint: Paint): string {
  return problems.map((problem) => formatProblem(problem, paint)).join('\n');
}
