import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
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

const dashboardAsRules = () => {
  const { panels } = JSON.parse(readFileSync('chart/files/dashboard.json', 'utf8'));
  const queries = panels.flatMap(({ targets }) => targets).map(({ expr }) => expr.replaceAll('$__rate_interval', '5m'));
  const rules = queries.map((expr, index) => ({ record: `query_${index}`, expr }));
  return JSON.stringify({ groups: [{ name: 'dashboard', rules }] });
};

test.for([
  ['the alert rules', () => readFileSync('chart/files/alerts.yaml')],
  ["the dashboard's queries", dashboardAsRules],
])('promtool accepts %s', ([, rules], { skip }) => {
  skip(Boolean(promtool(['--version']).error), 'needs promtool on PATH');
  const folder = mkdtempSync(join(tmpdir(), 'tenon-rules-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'rules.yaml'), rules());
  const { status, stdout, stderr } = promtool(['check', 'rules', join(folder, 'rules.yaml')]);
  expect(status, stdout + stderr).toBe(0);
});
