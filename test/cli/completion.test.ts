import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { tenon } from './run.ts';

test('bash completes commands, options and their values', async () => {
  const { stdout: script } = await tenon(['completion', 'bash']);
  const complete = (...words) => {
    const ask = 'COMP_WORDS=(tenon "$@"); COMP_CWORD=$#; _tenon; echo -n "${COMPREPLY[*]}"';
    return execFileSync('bash', ['-c', script + ask, 'bash', ...words], { encoding: 'utf8' });
  };
  expect(complete('r')).toBe('render rbac run');
  expect(complete('test', '--u')).toBe('--update');
  expect(complete('render', '-o', '')).toBe('yaml json name');
  expect(complete('render', '')).toBe('');
});
