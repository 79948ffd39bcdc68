#!/usr/bin/env node
import { basename } from 'node:path';
import { messageOf } from '../engine/failure.ts';
import { formatProblems, InputError } from './problem.ts';
import { createProgram } from './program.ts';
import { painterFor } from './terminal.ts';

// A reader such as `head` may close the pipe once it has enough.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
});

const isPlugin = basename(process.argv[1] ?? '').startsWith('kubectl-');

createProgram(isPlugin ? 'kubectl tenon' : 'tenon')
  .parseAsync()
  .catch((error: unknown) => {
    const isBug = [TypeError, RangeError, ReferenceError].some((type) => error instanceof type);
    const message = isBug ? String((error as Error).stack) : messageOf(error);
    const problems = error instanceof InputError ? error.problems : [{ message }];
    process.stderr.write(formatProblems(problems, painterFor(process.stderr)));
    process.exitCode ||= 1;
  });
