import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Metrics } from '../../src/operator/metrics.ts';

const promtool = (args) => spawnSync('promtool', args, { encoding: 'utf8' });
const scrape = async () => (await new Metrics({}).scrape({ leading: true, webhooksReachable: true })).text;

test.each(['chart/files/alerts.yaml', 'chart/files/dashboard.json', 'docs/operations.md'])(
  '%s names only metrics that exist',
  async (file) => {
    const served = (await scrape()).match(/(?<=^# TYPE )\w+/gm);
    const named = readFileSync(file, 'utf8').match(/\b(tenon|process)_\w+/g);
    expect(served).toEqual(expect.arrayContaining(named.map((name) => name.replace(/_bucket$/, ''))));
  },
);

test('promtool accepts the alert rules', ({ skip }) => {
  skip(Boolean(promtool(['--version']).error), 'needs promtool on PATH');
  const { status, stdout, stderr } = promtool(['check', 'rules', 'chart/files/alerts.yaml']);
  expect(status, stdout + stderr).toBe(0);
});
