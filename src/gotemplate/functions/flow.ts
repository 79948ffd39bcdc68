// Failing on purpose, and Helm's ways to render one template from another.
import { LimitExceeded } from '../compile/unit.ts';
import { FunctionError, TemplateError } from '../errors.ts';
import { NO_VALUE } from '../fmt/print.ts';
import type { Body, Run } from '../runtime/run.ts';
import { quote, quoteWithin } from '../strconv/quote.ts';
import { toBytes } from '../values/bytes.ts';
import { replaceAll } from '../values/strings.ts';
import { ANY, STRING } from '../values/types.ts';
import { BORROWS, define, type FunctionTable } from './define.ts';

/** Reports a nested template's error as the calling function's own. */
function wrappingErrors<Result>(run: Run, prefix: () => string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof TemplateError) || error instanceof LimitExceeded) throw error;
    run.step(500 + (error.message.length >> 1));
    throw new FunctionError(prefix() + toBytes(error.message), { cause: error });
  }
}

/** What parsing and compiling cost for each byte of actions, at worst. */
const COMPILED_BYTES_PER_BYTE = 300;
const STEPS_PER_BYTE = 30;

export const flowFunctions: FunctionTable = {
  fail: define([STRING], (message) => {
    throw new FunctionError(message);
  }),
  required: define(
    [STRING, ANY],
    (message, value) => {
      if (value === null || value === '') throw new FunctionError(message);
      return value;
    },
    BORROWS,
  ),
  include: define(
    [STRING, ANY],
    function (name, dot) {
      const run = this as Run;
      const body = run.library.find(name);
      if (!body)
        throw new FunctionError(
          `template: no template ${quoteWithin(name, run)} associated with template ${quote(run.library.name)}`,
        );
      return wrappingErrors(
        run,
        () => '',
        () => run.capture(body, dot ?? undefined),
      );
    },
    { structure: 'emits' },
  ),
  tpl: define(
    [STRING, ANY],
    function (source, dot) {
      const run = this as Run;
      const { library, noValue } = run;
      if (source.includes('{{')) {
        run.step(200 + source.length * STEPS_PER_BYTE);
        run.allocate(source.length * COMPILED_BYTES_PER_BYTE);
      }
      run.library = wrappingErrors(
        run,
        () => `cannot parse template ${quoteWithin(source, run)}: `,
        () => library.extendedWith(source),
      );
      const output = wrappingErrors(
        run,
        () => `error during tpl function execution for ${quoteWithin(source, run)}: `,
        () => run.capture(run.library.find('tpl') as Body, dot ?? undefined),
      );
      run.library = library;
      run.noValue = noValue;
      return replaceAll(output, NO_VALUE, '', run);
    },
    { changes: 'any' },
  ),
};
