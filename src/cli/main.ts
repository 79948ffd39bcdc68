import { basename } from 'node:path';
import { messageOf } from '../engine/failure.ts';
import { formatProblems, InputError } from './problem.ts';
import { createProgram } from './program.ts';
import { painterFor } from './terminal.ts';

/** kubectl takes `-o=json`, which Commander would read as the value `=json`. */
function asKubectlReads(words: string[]): string[] {
  const end = words.includes('--') ? words.indexOf('--') : words.length;
  return words.flatMap((word, index) => (index < end ? (/^(-[a-z])=(.*)$/s.exec(word)?.slice(1) ?? word) : word));
}

const isPlugin = basename(process.argv[1] ?? '').startsWith('kubectl-');

// With nothing left to do, this spares Node taking its heap apart.
process.once('beforeExit', () => process.exit());

createProgram(isPlugin ? 'kubectl tenon' : 'tenon', process.argv[2])
  .parseAsync(asKubectlReads(process.argv))
  .catch((error: unknown) => {
    const isBug = [TypeError, RangeError, ReferenceError].some((type) => error instanceof type);
    const message = isBug ? String((error as Error).stack) : messageOf(error);
    const problems = error instanceof InputError ? error.problems : [{ message }];
    process.stderr.write(formatProblems(problems, painterFor(process.stderr)));
    process.exitCode ||= 1;
  });
