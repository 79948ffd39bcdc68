import { formatProblems, type Problem } from './problem.ts';

export interface CaseResult {
  name: string;
  seconds: number;
  problems: readonly Problem[];
}

export interface FileResult {
  file: string;
  cases: CaseResult[];
  /** It could not be read, and has one case that says why. */
  broken?: boolean;
}

const NOT_XML = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;
const escape = (text: string) =>
  text.replace(NOT_XML, '\ufffd').replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

function totals(results: readonly FileResult[]): string {
  const failed = (broken: boolean) =>
    results.flatMap((result) =>
      Boolean(result.broken) === broken ? result.cases.filter(({ problems }) => problems.length) : [],
    );
  return `tests="${results.flatMap(({ cases }) => cases).length}" failures="${failed(false).length}" errors="${failed(true).length}"`;
}

export function formatJunit(results: readonly FileResult[]): string {
  const suites = results.flatMap((result) => {
    const file = escape(result.file);
    const tag = result.broken ? 'error' : 'failure';
    const cases = result.cases.map(({ name, seconds, problems }) => {
      const details = escape(formatProblems(problems, (_style, text) => text));
      const body = problems[0]
        ? `<${tag} message="${escape(problems[0].message.split('\n')[0]!)}">${details}</${tag}>`
        : '';
      return `    <testcase classname="${file}" name="${escape(name)}" time="${seconds.toFixed(3)}">${body}</testcase>`;
    });
    return [`  <testsuite name="${file}" ${totals([result])}>`, ...cases, '  </testsuite>'];
  });
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${totals(results)}>`,
    ...suites,
    '</testsuites>',
    '',
  ].join('\n');
}
